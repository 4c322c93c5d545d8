#include <cstdlib>
#include <numeric>

#include "conformance/high_ranks.hpp"
#include "mpi/suite.hpp"
#include "support/messages.hpp"
#include "support/skip.hpp"

namespace {

template <class Local>
auto with_local(Local local) {
  return [local](const auto& call, auto&... arrays) { call(local, arrays.on_host()...); };
}

}  // namespace

TEST_CASE("host data") { test::check_distributed(MPI_COMM_WORLD, with_local(psort::par)); }

TEST_CASE("copy_into sets the count of each rank") { test::check_rebalancing(MPI_COMM_WORLD, with_local(psort::par)); }

TEST_CASE("keys that are nearly in order") { test::check_time_steps(MPI_COMM_WORLD, with_local(psort::par)); }

TEST_CASE("members, bits and long keys") { test::check_key_forms(MPI_COMM_WORLD, with_local(psort::par)); }

TEST_CASE("rounds are few, although the ranks' keys are alike") {
  std::vector<test::u64> keys(1 << 16);
  const test::u64 first = test::rank_in(MPI_COMM_WORLD) * keys.size();
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = test::mix(first + i);
  psort::detail::mpi::report times;
  auto policy = psort::distributed(MPI_COMM_WORLD, psort::seq);
  policy.context.times = &times;
  psort::sort(policy, keys);
  CHECK(std::ranges::is_sorted(keys));
  CHECK(times.rounds <= 7);
}

TEST_CASE("values in tiles") {
  const auto own = static_cast<int>(test::rank_in(MPI_COMM_WORLD));
  const auto ranks = static_cast<int>(test::size_of(MPI_COMM_WORLD));
  constexpr int count = 11;
  const auto at = [](int i, int component) { return i / 4 * 9 + component * 4 + i % 4; };
  std::vector<int> keys(count);
  std::vector<int> values(27, -1);
  std::vector<int> wanted = values;
  for (int i = 0; i < count; ++i) {
    keys[i] = (count - 1 - i) * ranks + own;
    for (const int c : {0, 1}) {
      values[at(i, c)] = 2 * keys[i] + c;
      wanted[at(i, c)] = 2 * (own * count + i) + c;
    }
  }
  psort::sort_by_key(psort::distributed(MPI_COMM_WORLD, psort::par), keys,
                     psort::host_span(values.data(), count, 2, psort::tiles{4, 9}));
  CHECK(values == wanted);
}

TEST_CASE("values of rank 5 are divided alike on ranks of any length") {
  namespace high = test::high;
  const std::size_t rank = test::rank_in(MPI_COMM_WORLD);
  const std::size_t ranks = test::size_of(MPI_COMM_WORLD);
  const auto start = [](std::size_t r) { return r * r / 2; };  // Rank 0 has no element, and rank 1 has two.
  const std::size_t last = start(ranks) - 1;
  const high::shape extents{start(rank + 1) - start(rank), 2, 2, 3, 2};
  const auto name = [](std::size_t key, high::shape i) {
    return key * 10000 + i[1] * 1000 + i[2] * 100 + i[3] * 10 + i[4];
  };
  for (const test::layout order : high::layouts) {
    high::tensor<test::u64> values(extents, order);
    std::vector<std::size_t> keys(extents[0]);
    high::for_each_index(
        extents, [&](high::shape i) { high::element(values, i) = name(keys[i[0]] = last - start(rank) - i[0], i); });
    psort::sort_by_key(psort::distributed(MPI_COMM_WORLD, psort::par), keys, values.on_host());
    high::for_each_index(extents,
                         [&](high::shape i) { CHECK(high::element(values, i) == name(start(rank) + i[0], i)); });
  }
}

TEST_CASE("only the elements that change their rank are sent") {
  constexpr std::size_t n = 5000;
  const std::size_t rank = test::rank_in(MPI_COMM_WORLD);
  const std::size_t ranks = test::size_of(MPI_COMM_WORLD);
  std::vector<int> keys(n);
  std::iota(keys.begin(), keys.end(), rank * n);
  const std::vector<int> sorted = keys;
  for (const std::size_t i : {7, 2000, 4999}) keys[i] = static_cast<int>((rank + 1) % ranks * n + i);
  psort::detail::mpi::report phases;
  auto policy = psort::distributed(MPI_COMM_WORLD, psort::par);
  policy.context.times = &phases;
  psort::sort(policy, keys);
  CHECK(keys == sorted);
  CHECK(phases.sent == (ranks > 1 ? 3 : 0));
}

TEST_CASE("the scratch of the local sort is enough, also where a rank gives elements away") {
  const bool is_first = test::rank_in(MPI_COMM_WORLD) == 0;
  const std::size_t others = test::size_of(MPI_COMM_WORLD) - 1;
  const std::vector<int> given = test::random_permutation<int>(9000, test::rank_in(MPI_COMM_WORLD));
  std::vector<int> keys(is_first ? 9000 - 1000 * others : 10000);
  const auto all = psort::distributed(MPI_COMM_WORLD, psort::par);
  std::vector<std::byte> memory(psort::scratch_bytes(all, psort::copy_into(given, keys)));
  CHECK(memory.size() == psort::scratch_bytes(psort::par, std::vector(given)));
  psort::sort(all.with(psort::scratch{memory.data(), memory.size()}), psort::copy_into(given, keys));
  CHECK(std::ranges::is_sorted(keys));
  if (is_first) CHECK(keys.back() == static_cast<int>((keys.size() - 1) / (others + 1)));
}

TEST_CASE("ranks that differ in types or order all throw, with their data unchanged") {
  if (test::size_of(MPI_COMM_WORLD) == 1) return;
  const bool is_odd_one = test::rank_in(MPI_COMM_WORLD) == 1;
  const std::vector<int> original = test::random_permutation<int>(500, test::rank_in(MPI_COMM_WORLD));
  std::vector<int> keys = original;
  std::vector<int> values = original;
  std::vector<test::u32> unsigned_values(original.begin(), original.end());
  const auto refused = [&](const auto& usual, const auto& odd, const char* what, const char* how) {
    const std::string message = test::error_of([&] { is_odd_one ? odd() : usual(); });
    CAPTURE(message);
    CHECK((message.find(std::string(": the ") + what) != std::string::npos && message.ends_with(how)));
    CHECK((keys == original && values == original &&
           std::ranges::equal(unsigned_values, original, std::equal_to<int>{})));
  };
  const auto all = psort::distributed(MPI_COMM_WORLD, psort::par);
  const auto sort = [&](auto&&... arrays) { return [&] { psort::sort_by_key(all, arrays...); }; };
  refused(sort(keys), sort(psort::descending(keys)), "keys", "in their order");
  refused(sort(keys), sort(unsigned_values), "keys", "in number, type or shape");
  refused(sort(keys, values), sort(keys, unsigned_values), "values", "in number, type or shape");
  refused(sort(keys, values), sort(keys, psort::order_into(values)), "values", "in number, type or shape");

  // Only one rank has to ask whether its parts are one array.
  std::vector<test::body> items(500);
  refused(sort(keys), sort(test::by_three_members::keys(psort::host_span<test::body>(items.data(), items.size()))),
          "keys", "in number, type or shape");

  // The same order in other words is no difference, and neither is a view_list.
  CHECK(test::error_of([&] {
          is_odd_one ? sort(psort::ordered_by(keys, std::less<>{}), psort::view_list(values))() : sort(keys, values)();
        }) == "no error");
}

TEST_CASE("sub-communicators, and other local policies") {
  test::check_sub_communicators(with_local(psort::par));
  test::check_sub_communicators(with_local(psort::reference));
}

TEST_CASE("a message of the caller's that is under way is left alone") {
  int received = 0;
  MPI_Request pending = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &pending);
  psort::sort(psort::distributed(MPI_COMM_WORLD, psort::par), test::random_permutation<int>(99, 1));
  const int sent = 42;
  MPI_Send(&sent, 1, MPI_INT, static_cast<int>(test::rank_in(MPI_COMM_WORLD)), 0, MPI_COMM_WORLD);
  MPI_Wait(&pending, MPI_STATUS_IGNORE);
  CHECK(received == sent);
}

TEST_CASE("huge: two ranks swap more than 2^31 bytes") {
  if (std::getenv("PSORT_TEST_HUGE") == nullptr) return test::skip("PSORT_TEST_HUGE is not set");
  const std::size_t n = (std::size_t{1} << 28) + 5;
  const std::size_t rank = test::rank_in(MPI_COMM_WORLD);
  std::vector<test::u64> keys(n);
  std::iota(keys.begin(), keys.end(), (1 - rank) * n);
  psort::sort(psort::distributed(MPI_COMM_WORLD, psort::par), keys);
  CHECK(keys[0] == rank * n);
  CHECK(std::ranges::adjacent_find(keys, [](test::u64 a, test::u64 b) { return a + 1 != b; }) == keys.end());
}
