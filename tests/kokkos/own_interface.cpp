// <psort/kokkos_sort.hpp>, against the standard library.
#include <psort/kokkos_sort.hpp>
//
#include <Kokkos_DynamicView.hpp>
#include <algorithm>
#include <numeric>
#include <ranges>
#include <vector>

#include "kokkos/portable.hpp"

namespace port = psort::kokkos;
using test::device_space;
using test::host_copy;
using test::randomized;

using int_view = Kokkos::View<int*, device_space>;

template <class View>
std::vector<long> listed(const View& view) {
  const auto copy = host_copy(view);
  return {copy.data(), copy.data() + copy.size()};
}

int_view some_keys(std::size_t n, int seed) { return randomized(int_view("keys", n), 300, seed); }

struct by_last_digit {
  KOKKOS_FUNCTION bool operator()(long a, long b) const { return a % 10 < b % 10; }
};

TEST_CASE("Kokkos' sort, whole and of a range") {
  const int_view keys = some_keys(3000, 1);
  std::vector<long> expected = listed(keys);
  port::sort(keys, 100, 900);
  std::sort(expected.begin() + 100, expected.begin() + 900);
  CHECK(listed(keys) == expected);
  port::sort(device_space{}, keys, by_last_digit{});
  std::stable_sort(expected.begin(), expected.end(), by_last_digit{});
  CHECK(listed(keys) == expected);
  port::sort(keys);
  std::sort(expected.begin(), expected.end());
  CHECK(listed(keys) == expected);
  CHECK_THROWS_WITH_AS(port::sort(keys, 5, 3001),
                       "psort::sort: the range from 5 to 3001 does not lie in a view of length 3000", psort::error);
}

TEST_CASE("Kokkos' sort_by_key, with a DynamicView") {
  using chunked = Kokkos::Experimental::DynamicView<int*, device_space>;
  const std::size_t n = 3000;
  const int_view keys = some_keys(n, 2);
  const int_view found("found", n);
  chunked values("values", 128, 2 * n);
  values.resize_serial(n);
  const Kokkos::RangePolicy<device_space> all(0, n);
  Kokkos::parallel_for(all, psort::detail::copy_range<int_view, chunked>{keys, 0, values, 0});
  port::Experimental::sort_by_key(device_space{}, keys, values);
  Kokkos::parallel_for(all, psort::detail::copy_range<chunked, int_view>{values, 0, found, 0});
  CHECK(std::ranges::is_sorted(listed(keys)));
  CHECK(listed(found) == listed(keys));
}

TEST_CASE("BinSort of a range") {
  constexpr int n = 5000;
  constexpr int begin = 700;
  constexpr int end = 4000;
  for (const bool within : {false, true}) {
    const int_view keys = some_keys(n, 3);
    const std::vector<long> given = listed(keys);
    const port::BinOp1D<int_view> binning(30, 0, 300);
    port::BinSort<int_view, port::BinOp1D<int_view>> sorter(keys, begin, end, binning, within);
    sorter.create_permute_vector();

    const auto bin_of = [&](long i) { return static_cast<long>(binning.mul_ * static_cast<double>(given[i])); };
    std::vector<long> order(end - begin);
    std::iota(order.begin(), order.end(), begin);
    std::ranges::stable_sort(order, {}, [&](long i) { return within ? given[i] : bin_of(i); });
    std::vector<long> counts(31), offsets(31);
    for (const long i : order) ++counts[bin_of(i)];
    std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), 0L);
    CHECK(listed(sorter.get_permute_vector()) == order);
    CHECK(listed(sorter.get_bin_offsets()) == offsets);
    const int_view counted("counted", 31);
    Kokkos::deep_copy(counted, sorter.get_bin_count());
    CHECK(listed(counted) == counts);

    for (const int first : {begin, 0}) {
      const int_view values = some_keys(n, 4);
      const std::vector<long> before = listed(values);
      std::vector<long> expected = before;
      for (int i = 0; i < end - begin; ++i) expected[begin + i] = before[order[i] - begin + first];
      first == 0 ? sorter.sort(values) : sorter.sort(values, begin, end);
      CHECK(listed(values) == expected);
    }
    CHECK_THROWS_AS(sorter.sort(keys, 0, 5), psort::error);
  }
}

TEST_CASE("BinSort refuses a key outside its bins") {
  const int_view keys = some_keys(100, 5);
  port::BinSort<int_view, port::BinOp1D<int_view>> sorter(keys, port::BinOp1D<int_view>(4, 0, 100), true);
  CHECK_THROWS_AS(sorter.create_permute_vector(), psort::error);
  CHECK_THROWS_AS(sorter.sort(keys), psort::error);
  CHECK(listed(keys) == listed(some_keys(100, 5)));
}

struct sort_own_rows {
  Kokkos::View<int**, Kokkos::LayoutRight, device_space> keys;
  Kokkos::View<int**, Kokkos::LayoutRight, device_space> values;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<device_space>::member_type& team) const {
    const auto row = [&](const auto& all, int r) { return Kokkos::subview(all, r, Kokkos::ALL()); };
    port::sort_team(team, row(keys, 0));
    port::sort_by_key_team(team, row(keys, 1), row(values, 1), by_last_digit{});
    if (team.team_rank() != 0) return;
    port::sort_thread(team, row(keys, 2), by_last_digit{});
    port::sort_by_key_thread(team, row(keys, 3), row(values, 3));
  }
};

TEST_CASE("Kokkos' sorts for teams and threads") {
  constexpr int n = 100;
  using rows = decltype(sort_own_rows::keys);
  const sort_own_rows work{randomized(rows("keys", 4, n), 300, 6), randomized(rows("values", 4, n), 300, 6)};
  std::vector<long> expected = listed(work.keys);
  Kokkos::parallel_for(Kokkos::TeamPolicy<device_space>(1, Kokkos::AUTO), work);
  for (const long r : {0, 1, 2, 3})
    std::ranges::stable_sort(std::span(expected).subspan(r * n, n), {}, [&](long k) { return r % 3 ? k % 10 : k; });
  CHECK(listed(work.keys) == expected);
  const std::vector<long> values = listed(work.values);
  for (const long r : {1, 3}) CHECK(std::equal(&values[r * n], &values[r * n] + n, &expected[r * n]));
}

TEST_CASE("Kokkos::Array keys") {
  using key = Kokkos::Array<int, 2>;
  std::vector<key> keys{key{{2, -1}}, key{{1, 5}}, key{{2, -3}}};
  std::vector<int> order(3);
  psort::argsort(psort::seq, keys, order);
  CHECK(order == std::vector{1, 2, 0});
}

struct cell_of_key {
  int_view keys;

  KOKKOS_FUNCTION int operator()(std::size_t i) const { return keys(i) / 10; }
};

TEST_CASE("psort's own calls give what Kokkos' steps do") {
  constexpr std::size_t n = 3000;
  const device_space exec;
  const int_view keys = some_keys(n, 7);
  const int_view wanted = some_keys(n, 8);
  port::BinSort<int_view, port::BinOp1D<int_view>> sorter(exec, keys, port::BinOp1D<int_view>(32, 0, 320));
  sorter.create_permute_vector(exec);
  sorter.sort(exec, wanted);

  const int_view offsets("offsets", 33);
  const int_view order("order", n);
  psort::argsort_bins(exec, offsets, psort::computed(n, cell_of_key{keys}), order);
  CHECK(listed(order) == listed(sorter.get_permute_vector()));
  CHECK(listed(offsets) == listed(sorter.get_bin_offsets()));

  const int_view values = some_keys(n, 8);
  psort::bin_by_key(exec, offsets, psort::computed(n, cell_of_key{keys}), values);
  CHECK(listed(values) == listed(wanted));

  const int_view twin = some_keys(n, 7);
  const int_view other_twin = some_keys(n, 7);
  psort::sort_by_key(exec, keys, twin, other_twin);
  CHECK((std::ranges::is_sorted(listed(keys)) && listed(twin) == listed(keys) && listed(other_twin) == listed(keys)));
}

TEST_CASE("a matrix with a const row map is sorted, and merged") {
  using ints = std::vector<int>;
  using memory = test::kokkos_array<device_space, int>;
  const device_space exec;
  const memory starts({0, 3, 3, 5});
  const Kokkos::View<const int*, device_space> row_map = starts.items;
  const memory entries({4, 1, 4, 2, 0});
  const memory values({1, 2, 4, 8, 16});
  psort::segmented_sort(exec, row_map, entries.items, values.items);
  CHECK(values.read() == ints{2, 1, 4, 16, 8});

  const memory merged(ints(4));
  const memory too_short(ints(3));
  const auto merge = [&](const memory& to) {
    return psort::segmented_sort_reduce_by_key(exec, psort::copy_into(row_map, to.items), entries.items, values.items);
  };
  CHECK_THROWS_WITH_AS(
      merge(too_short),
      "psort::segmented_sort_reduce_by_key: the source of offsets has length 4, but offsets has length 3",
      psort::error);
  CHECK(merge(merged) == 4);
  CHECK((merged.read() == ints{0, 2, 2, 4} && starts.read() == ints{0, 3, 3, 5}));
  CHECK(std::ranges::equal(values.read() | std::views::take(4), ints{2, 5, 16, 8}));
}

TEST_CASE("the manual's BinSort takes a key at the end of its range") {
  const device_space exec;
  const test::kokkos_array<device_space, double> mass({1.0, 0.0, 0.5});
  using view = std::remove_const_t<decltype(mass.items)>;
  port::BinSort<view, Kokkos::BinOp1D<view>> sorter(exec, mass.items, Kokkos::BinOp1D<view>(4, 0.0, 1.0));
  sorter.create_permute_vector(exec);
  CHECK(listed(sorter.get_permute_vector()) == std::vector<long>{1, 2, 0});
}
