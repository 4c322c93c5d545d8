// The operations before and after a sort, with their answers written out. These also pin `reference` down.
#include <doctest/doctest.h>

#include <algorithm>
#include <limits>
#include <psort/psort.hpp>
#include <string>

#include "support/key_forms.hpp"
#include "support/messages.hpp"

namespace {

using ints = std::vector<int>;
using strings = std::vector<std::string>;

// `validated` compares the host backend with the reference, so the answers hold for both.
constexpr auto both = psort::validated(psort::par);

TEST_CASE("listed segments, in any order and with gaps") {
  ints keys{9, 3, 1, 8, 7, 2, 2, 0};
  ints order(8, -1);
  psort::segmented_sort(both, psort::segments(ints{4, 2, 1}, ints{7, 2, 3}), keys, psort::order_into(order));
  CHECK(keys == ints{9, 1, 3, 8, 2, 2, 7, 0});
  CHECK(order == ints{-1, 2, 1, -1, 5, 6, 4, -1});

  strings names{"d", "c", "z", "b", "a"};
  ints places(5, -1);
  psort::segmented_sort(both, psort::segments(ints{3, 0}, ints{5, 2}), names, psort::inverse_into(places));
  CHECK(names == strings{"c", "d", "z", "a", "b"});
  CHECK(places == ints{1, 0, -1, 4, 3});
}

TEST_CASE("the order of each row, and the inverse of an order") {
  const ints matrix{5, 1, 3, 2, 2, 0};
  ints order(6);
  psort::argsort_rows(both, psort::host_span(matrix.data(), 2, 3), psort::host_span(order.data(), 2, 3));
  CHECK(order == ints{1, 2, 0, 2, 0, 1});

  ints bins{2, 0, 1, 0};
  ints starts(4);
  ints places(4);
  psort::bin_by_key(both, starts, bins, psort::inverse_into(places));
  CHECK(places == ints{3, 0, 2, 1});
}

TEST_CASE("the rows of a matrix, with their duplicates summed") {
  ints offsets{1, 4, 4, 7};
  ints columns{-1, 5, 2, 5, 5, 7, 5, -2};
  strings entries{"before", "a", "b", "c", "d", "e", "f", "after"};
  ints starts(9, -1);
  ints ids(8, -1);
  CHECK(psort::segmented_sort_reduce_by_key(both, offsets, columns, entries, psort::offsets_into(starts),
                                            psort::run_ids_into(ids)) == 4);
  CHECK(offsets == ints{1, 3, 3, 5});
  CHECK(ints(columns.begin(), columns.begin() + 5) == ints{-1, 2, 5, 5, 7});
  CHECK(strings(entries.begin(), entries.begin() + 5) == strings{"before", "b", "ac", "df", "e"});
  CHECK(entries.back() == "after");
  CHECK(starts == ints{-1, 1, 2, 4, 6, 7, -1, -1, -1});
  CHECK(ids == ints{-1, 2, 1, 2, 3, 4, 3, -1});
}

TEST_CASE("runs merge stably") {
  ints keys{9, 1, 4, 4, 0, 4, 2, -1};
  strings names{"x", "a", "b", "c", "d", "e", "f", "y"};
  psort::merge_runs(both, ints{1, 4, 4, 6, 7}, keys, names);
  CHECK(keys == ints{9, 0, 1, 2, 4, 4, 4, -1});
  CHECK(names == strings{"x", "d", "a", "f", "b", "c", "e", "y"});
}

TEST_CASE("searches and is_sorted have the order of sort") {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const std::vector<float> keys{3, 0, -0.0F, -1, nan};
  const std::vector<float> queries{4, 0, -nan, -2};
  ints positions(4);
  psort::lower_bound(both, psort::descending(keys), queries, positions);
  CHECK(positions == ints{0, 1, 4, 4});
  psort::upper_bound(both, psort::descending(keys), queries, positions);
  CHECK(positions == ints{0, 3, 5, 4});
  CHECK(psort::is_sorted(both, psort::descending(keys)));
  CHECK_FALSE(psort::is_sorted(both, keys));
  CHECK(psort::is_sorted(both, ints{}));
  CHECK(test::error_of([&] { psort::lower_bound(both, keys, queries, positions); }) ==
        "psort::lower_bound: the keys are not sorted: keys[1] precedes keys[0]");
}

TEST_CASE("queries are elements, their keys, or have a key of their own") {
  const std::vector<test::body> bodies{{0, 2, 0, 0, 0}, {0, 5, 0, 0, 0}, {0, 5, 0, 0, 0}};
  const auto by_cell = psort::keyed_by(bodies, &test::body::cell);
  ints positions(3);
  psort::upper_bound(both, by_cell, bodies, positions);
  CHECK(positions == ints{1, 3, 3});
  psort::lower_bound(both, by_cell, std::vector<test::u32>{6, 0, 3}, positions);
  CHECK(positions == ints{3, 0, 1});
  const auto third = [](int number) { return static_cast<test::u32>(number / 3); };
  psort::lower_bound(both, by_cell, psort::keyed_by(ints{8, 9, 18}, third), positions);
  CHECK(positions == ints{0, 1, 3});
}

TEST_CASE("the standard algorithms of the same names can be called beside them") {
  using namespace psort;  // NOLINT(google-build-using-namespace)
  const ints keys{3, 2, 2};
  CHECK(is_sorted(keys.begin(), keys.end(), std::greater<>{}));  // NOLINT(modernize-use-ranges)
  CHECK(lower_bound(keys.begin(), keys.end(), 2, std::greater<>{}) ==
        keys.begin() + 1);  // NOLINT(modernize-use-ranges)
}

TEST_CASE("an operation of several steps keeps to its cap and its scratch") {
  const ints original = test::make_keys<int>(test::distribution::random, 5000, 1);
  ints keys = original;
  ints places(keys.size());
  const auto call = [&](const auto& policy) { psort::sort_by_key(policy, keys, psort::inverse_into(places)); };
  const std::size_t bytes = psort::scratch_bytes(psort::par, call);
  psort::workspace small(bytes / 2);
  CHECK(test::error_of([&] { call(psort::par.with(small)); }).ends_with("capped at " + std::to_string(bytes / 2)));
  CHECK(keys == original);
  std::vector<std::byte> memory(bytes + 1);
  call(psort::par.with(psort::scratch{memory.data() + 1, bytes}));
  CHECK(keys[places[7]] == original[7]);
  // The same code may run in a kernel, where any scratch will do.
  keys = original;
  call(psort::seq.with(psort::scratch{memory.data(), 100}));
  CHECK(keys[places[9]] == original[9]);
}

}  // namespace

TEST_CASE("the rows of a graph, the best of each segment, and searches by rows") {
  std::vector offsets{1, 4, 4, 6};
  std::vector keys{9, 3, 1, 3, 2, 0, 9};
  std::vector best(6, -1);
  std::vector where(6, -1);
  psort::select_k(both, offsets, keys, psort::host_span(best.data(), 3, 2), psort::host_span(where.data(), 3, 2));
  CHECK((best == std::vector{1, 3, -1, -1, 0, 2} && where == std::vector{2, 1, -1, -1, 5, 4}));
  const auto select = [&](const std::vector<int>& given) {
    return test::error_of([&] {
      psort::select_k(psort::par, given, keys, psort::host_span(best.data(), 3, 2),
                      psort::host_span(where.data(), 3, 2));
    });
  };
  CHECK(select({0, 7}) == "psort::select_k: out_keys has 3 rows, but offsets has 1 segments");
  CHECK(select({0, 1, 2, 8}) == "psort::select_k: offsets[3] is 8, outside the 7 keys");

  CHECK(psort::segmented_sort_unique(both, offsets, keys) == 4);
  CHECK((offsets == std::vector{1, 3, 3, 5} && std::vector(&keys[0], &keys[5]) == std::vector{9, 1, 3, 0, 2}));

  const std::vector rows{1, 3, 3, 0, 2, 4};
  const std::vector queries{3, 0, 3, 4};
  std::vector places(4, -1);
  const auto in_rows = [](auto& all) { return psort::host_span(all.data(), 2, all.size() / 2); };
  psort::upper_bound(both, in_rows(rows), in_rows(queries), in_rows(places));
  CHECK(places == std::vector{3, 0, 2, 3});
  CHECK(test::error_of([&] { psort::lower_bound(both, in_rows(queries), in_rows(queries), in_rows(places)); }) ==
        "psort::lower_bound: row 0 of the keys is not sorted: column 1 precedes column 0");
}
