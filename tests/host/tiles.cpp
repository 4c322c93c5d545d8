#include "conformance/tiles.hpp"

#include <stdexcept>

#include "host/backend.hpp"
#include "support/messages.hpp"

using namespace test;
using ints = std::vector<int>;
using psort::host_span, psort::tiles;

TEST_CASE("tiles on the host") {
  for (const int threads : {1, 5}) check_tiles(on_host(with_threads(threads), 70000 * threads));
}

TEST_CASE("tiles have the manual's layout") {
  // Each tile has two keys, two components of two elements, and a gap.
  const ints given{4, 1, 40, 10, 41, 11, -1, 3, 0, 30, 0, 31, 1, -1, 2, -1, 20, -1, 21, -1};
  const ints sorted{0, 1, 0, 10, 1, 11, -1, 2, 3, 20, 30, 21, 31, -1, 4, -1, 40, -1, 41, -1};
  ints all = given;
  const host_span keys(all.data(), 5, tiles{2, 7});
  psort::sort_by_key(psort::reference, keys, host_span(&all[2], 5, 2, tiles{2, 7}));
  CHECK(all == sorted);

  // Keys that are a component of a value move once.
  std::ranges::copy(given, all.begin());
  psort::sort_by_key(psort::validated(psort::par), keys, host_span(all.data(), 5, 3, tiles{2, 7}));
  CHECK(all == sorted);
  CHECK(psort::is_sorted(psort::seq, host_span(sorted.data(), 5, tiles{2, 7})));

  ints rows{3, 2, 1, 0, -1, 9, 0, 4, 0};
  psort::sort_rows(psort::seq, host_span(rows.data(), 3, 2, tiles{2, 5}));
  CHECK(rows == ints{1, 0, 3, 2, -1, 4, 0, 9, 0});
}

TEST_CASE("a fold takes tiles") {
  ints all{7, 5, 1, 2, 7, 5, 4, 8};
  CHECK(psort::sort_reduce_by_key(psort::seq, host_span(all.data(), 4, tiles{2, 4}),
                                  host_span(&all[2], 4, tiles{2, 4})) == 2);
  CHECK(ints(all.begin(), all.begin() + 4) == ints{5, 7, 10, 5});
}

TEST_CASE("keys in tiles stay with their values if a comparator throws") {
  ints keys{2, 1, 0, 9, 9};
  ints values{20, 10, 90, 90};
  const auto fails = [](int a, int b) { return a == 9 ? throw std::range_error("nine") : a < b; };
  const auto compared = psort::ordered_by(host_span(keys.data(), 4, tiles{2, 3}), fails);
  CHECK_THROWS_AS(psort::segmented_sort(psort::seq, ints{0, 2, 4}, compared, values), std::range_error);
  CHECK((keys == ints{1, 2, 0, 9, 9} && values == ints{10, 20, 90, 90}));
}

TEST_CASE("bad tiles change nothing") {
  const ints given = random_permutation<int>(40, 1);
  ints all = given;
  int* const data = all.data();
  const host_span keys(data, 9, tiles{4, 12});
  const auto sort = [&](const auto& value) { return error_of([&] { psort::sort_by_key(psort::seq, keys, value); }); };
  CHECK(error_of([&] { host_span(data, 9, tiles{0, 4}); }) == "psort::tiles: the length 0 is not in 1 .. 4194303");
  CHECK(error_of([&] { host_span(data, 9, 2, tiles{4, 7}); }).ends_with("are 7 elements apart, but one holds 8"));
  CHECK(
      sort(host_span(data + 3, 9, tiles{4, 12})).ends_with("keys (9 elements) and value 1 (9 elements) share memory"));
  CHECK(sort(host_span(data + 16, 9)).ends_with("share memory"));
  CHECK(sort(host_span(data + 4, 8, tiles{4, 12})).ends_with("value 1 has length 8, but keys has length 9"));
  CHECK(error_of([&] {
          psort::sort(psort::seq, host_span(static_cast<int*>(nullptr), 9, tiles{4, 12}));
        }).ends_with("keys is a null pointer with 9 elements"));
  ints matrix(18);
  const psort::view_list listed(host_span(data, 9, 2, tiles{4, 12}));
  CHECK(error_of([&] { psort::sort_rows(psort::seq, host_span(matrix.data(), 9, 2), listed); }).find("lies in tiles") !=
        std::string::npos);
  CHECK(all == given);

  // The unused places of the last tile are free for another array.
  CHECK(sort(host_span(data + 25, 9)) == "no error");
}
