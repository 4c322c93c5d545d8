// Calls inside Kokkos kernels, on the device and on host teams.
#include <atomic>

#include "kokkos/support.hpp"
#include "support/messages.hpp"

namespace test {

// Rows of many lengths, and what the reference makes of them.
template <class Space>
struct matrix {
  using teams = Kokkos::TeamPolicy<Space>;
  using member = typename teams::member_type;
  template <class T>
  using scratch_view = Kokkos::View<T*, typename Space::scratch_memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  int rows;
  Kokkos::View<int*, Space> offsets;
  Kokkos::View<int*, Space> columns;
  Kokkos::View<double*, Space> values;

  explicit matrix(const std::vector<std::size_t>& lengths)
      : rows(static_cast<int>(lengths.size())), offsets("offsets", rows + 1) {
    const auto starts = Kokkos::create_mirror_view(offsets);
    for (int r = 0; r < rows; ++r) starts(r + 1) = starts(r) + static_cast<int>(lengths[r]);
    Kokkos::deep_copy(offsets, starts);
    columns = randomized(Kokkos::View<int*, Space>("columns", starts(rows)), 200, 1);
    values = randomized(Kokkos::View<double*, Space>("values", starts(rows)), 9999, 2);
  }

  template <class Policy>
  KOKKOS_FUNCTION void sort_row(const Policy& policy, int r) const {
    const Kokkos::pair<int, int> row{offsets(r), offsets(r + 1)};
    psort::sort_by_key(policy, Kokkos::subview(columns, row), Kokkos::subview(values, row));
  }

  template <class Policy, class Body>
  void check(const Policy& policy, const Body& body) const {
    const auto expected_columns = host_copy(columns);
    const auto expected_values = host_copy(values);
    psort::segmented_sort(psort::reference, host_copy(offsets), expected_columns, expected_values);
    Kokkos::parallel_for(policy, body);
    CHECK(same_bits(columns, expected_columns));
    CHECK(same_bits(values, expected_values));
  }
};

template <class Space>
struct by_team : matrix<Space> {
  KOKKOS_FUNCTION void operator()(const typename matrix<Space>::member& team) const {
    this->sort_row(psort::block.on(team), team.league_rank());
  }
};

template <class Space>
struct by_vector_lanes : matrix<Space> {
  KOKKOS_FUNCTION void operator()(const typename matrix<Space>::member& team) const {
    const int r = team.league_rank() * team.team_size() + team.team_rank();
    if (r < this->rows) this->sort_row(psort::warp.on(team), r);
  }
};

template <class Space>
struct in_team_scratch : matrix<Space> {
  static constexpr int longest = 1100;
  static constexpr std::size_t bytes = psort::scratch_bytes(psort::block, longest);

  KOKKOS_FUNCTION void operator()(const typename matrix<Space>::member& team) const {
    const Kokkos::pair<int, int> row{this->offsets(team.league_rank()), this->offsets(team.league_rank() + 1)};
    const typename matrix<Space>::template scratch_view<int> order(team.team_scratch(0), row.second - row.first);
    const auto policy =
        psort::block.on(team).with(psort::scratch{team.team_scratch(0).get_shmem(std::size_t{bytes}), bytes});
    psort::argsort(policy, Kokkos::subview(this->columns, row), order);
    psort::permute(policy, order, Kokkos::subview(this->columns, row), Kokkos::subview(this->values, row));
  }
};

// The recipe of docs/kernels.md.
template <class Space>
struct with_long_scratch : matrix<Space> {
  static constexpr int longest = 5100;
  static constexpr std::size_t bytes = psort::scratch_bytes(psort::block, longest);

  KOKKOS_FUNCTION void operator()(const typename matrix<Space>::member& team) const {
    const psort::scratch memory{team.team_scratch(1).get_shmem(std::size_t{bytes}), bytes};
    this->sort_row(psort::block.on(team).with(memory), team.league_rank());
  }
};

template <class Space>
struct in_team_registers : matrix<Space> {
  KOKKOS_FUNCTION void operator()(const typename matrix<Space>::member& team) const {
    const int first = this->offsets(team.league_rank()) + 2 * team.team_rank();
    int own_columns[2] = {this->columns(first), this->columns(first + 1)};
    double own_values[2] = {this->values(first), this->values(first + 1)};
    psort::sort_by_key(psort::block.on(team), psort::registers(own_columns), psort::registers(own_values));
    for (int i = 0; i < 2; ++i) {
      this->columns(first + i) = own_columns[i];
      this->values(first + i) = own_values[i];
    }
  }
};

// Keeps the last value of each column, finds the highest column, and has every member report the count.
template <class Space>
void check_folding_teams(int team_size, int lanes) {
  using member = typename matrix<Space>::member;
  const matrix<Space> data(std::vector<std::size_t>(3, 700));
  const auto columns = host_copy(data.columns);
  const auto values = host_copy(data.values);
  const Kokkos::View<int**, Space> counts("counts", data.rows, team_size);
  const Kokkos::View<int**, Kokkos::LayoutRight, Space> highest("highest", data.rows, 2);
  Kokkos::parallel_for(
      Kokkos::TeamPolicy<Space>(data.rows, team_size, lanes), KOKKOS_LAMBDA(const member& team) {
        const int r = team.league_rank();
        const auto part = [&](const auto& view, int count) {
          return Kokkos::subview(view, Kokkos::pair<int, int>{data.offsets(r), data.offsets(r) + count});
        };
        const auto count =
            static_cast<int>(psort::sort_reduce_by_key(psort::block.on(team), part(data.columns, 700),
                                                       part(data.values, 700), [](double, double b) { return b; }));
        counts(r, team.team_rank()) = count;
        if (team.team_rank() > 0) return;
        psort::select_k(psort::warp.on(team), psort::descending(part(data.columns, count)),
                        Kokkos::subview(highest, r, Kokkos::pair<int, int>{0, 1}),
                        Kokkos::subview(highest, r, Kokkos::pair<int, int>{1, 2}));
      });
  for (int r = 0; r < data.rows; ++r) {
    const auto count = static_cast<int>(
        psort::sort_reduce_by_key(psort::reference, psort::host_span(&columns(700 * r), 700),
                                  psort::host_span(&values(700 * r), 700), [](double, double b) { return b; }));
    CHECK(std::equal(&values(700 * r), &values(700 * r + count), &host_copy(data.values)(700 * r)));
    CHECK(host_copy(counts)(r, team_size - 1) == count);
    CHECK(host_copy(highest)(r, 0) == columns(700 * r + count - 1));
    CHECK(host_copy(highest)(r, 1) == count - 1);
  }
}

template <class Space>
void check_each_thread_alone() {
  const matrix<Space> data(lengths_up_to(300));
  data.check(
      Kokkos::RangePolicy<Space>(0, data.rows), KOKKOS_LAMBDA(int r) {
        const Kokkos::pair<int, int> row{data.offsets(r), data.offsets(r + 1)};
        const auto less = [](int a, int b) { return a < b; };
        psort::sort_by_key(psort::seq, psort::ordered_by(Kokkos::subview(data.columns, row), less),
                           Kokkos::subview(data.values, row));
      });
}

#ifdef KOKKOS_ENABLE_OPENMP
// Returns how many of a team's two threads were refused.
template <class Call>
int refusals_in_team(const Call& call) {
  using teams = Kokkos::TeamPolicy<Kokkos::OpenMP>;
  std::atomic<int> refused = 0;
  Kokkos::parallel_for(teams(1, 2),
                       [&](const teams::member_type& /*team*/) { refused += error_of(call) != "no error" ? 1 : 0; });
  return refused;
}
#endif

// A host team can have no more threads than the space.
template <class Space>
int possible(int team_size) {
  return std::min(team_size, static_cast<int>(Space{}.concurrency()));
}

}  // namespace test

TEST_CASE_TEMPLATE("teams", Space, test::device_space, test::host_space) {
  using teams = Kokkos::TeamPolicy<Space>;
  const std::vector<std::size_t> lengths = test::lengths_up_to(5000);
  const auto rows = static_cast<int>(lengths.size());
  const auto fresh = [&] { return test::matrix<Space>(lengths); };
  const auto check = [](const auto& body, const teams& policy) { body.check(policy, body); };

  check(test::by_team<Space>{fresh()}, teams(rows, Kokkos::AUTO));
  check(test::by_team<Space>{fresh()}, teams(rows, Kokkos::AUTO, 4));
  check(test::by_team<Space>{fresh()}, teams(rows, test::possible<Space>(100)));
  for (const int lanes : {1, 4, 32})
    check(test::by_vector_lanes<Space>{fresh()}, teams(rows, test::possible<Space>(3), lanes));

  using staged = test::in_team_scratch<Space>;
  const staged short_rows{test::matrix<Space>(test::lengths_up_to(staged::longest))};
  const std::size_t bytes = staged::bytes + staged::template scratch_view<int>::shmem_size(staged::longest);
  check(short_rows, teams(short_rows.rows, test::possible<Space>(8)).set_scratch_size(0, Kokkos::PerTeam(bytes)));

  using long_rows = test::with_long_scratch<Space>;
  check(long_rows{test::matrix<Space>(std::vector<std::size_t>(3, long_rows::longest))},
        teams(3, Kokkos::AUTO).set_scratch_size(1, Kokkos::PerTeam(std::size_t{long_rows::bytes})));

  const int size = test::possible<Space>(50);
  check(test::in_team_registers<Space>{test::matrix<Space>(std::vector<std::size_t>(3, std::size_t{2} * size))},
        teams(3, size));
  test::check_folding_teams<Space>(test::possible<Space>(25), 4);
  test::check_each_thread_alone<Space>();
}

TEST_CASE("an instance in a kernel on the host") {
  using test::host_space;
  const auto rows = test::randomized(Kokkos::View<int**, Kokkos::LayoutRight, host_space>("rows", 6, 20000), 999, 1);
  const auto expected = test::host_copy(rows);
  psort::sort_rows(psort::reference, expected);
  const host_space instance;
  Kokkos::parallel_for(Kokkos::RangePolicy<host_space>(0, 6),
                       [&](int r) { psort::sort(instance, psort::host_span(&rows(r, 0), 20000)); });
  CHECK(test::same_bits(rows, expected));
}

#ifdef KOKKOS_ENABLE_OPENMP
TEST_CASE("calls that the threads of a host team cannot make" * doctest::skip(omp_get_max_threads() < 2)) {
  std::vector keys{3, 1, 2};
  CHECK(test::refusals_in_team([&] { psort::sort(psort::block, keys); }) == 2);
  CHECK(test::refusals_in_team([&] { psort::sort(psort::warp, keys); }) == 2);
  CHECK(test::refusals_in_team([&, space = Kokkos::OpenMP{}] { psort::sort(psort::portable(space), keys); }) == 2);
  CHECK(keys == std::vector{3, 1, 2});
}
#endif
