#include "conformance/time_steps.hpp"

#include "host/backend.hpp"
#include "support/messages.hpp"

using namespace test;
using ints = std::vector<int>;

TEST_CASE("time steps on the host") {
  for (const int threads : {1, 5}) check_time_steps(on_host(with_threads(threads), 40000 * threads));
}

TEST_CASE("the reference has the manual's answers for bins") {
  const ints cells{2, -1, 0, 2, 1, 0, 7, 2, 3};
  ints starts(5);
  ints order(cells.size(), -9);
  psort::argsort_bins(psort::reference, starts, psort::outside_last(cells), order);
  CHECK((starts == ints{0, 2, 3, 6, 7} && order == ints{2, 5, 4, 0, 3, 7, 8, 1, 6}));
  psort::argsort_bins(psort::reference, starts, psort::interleaved(psort::outside_last(cells), 3), order);
  CHECK((starts == ints{0, 2, 3, 6, 7} && order == ints{2, 4, 0, 5, 3, 7, 8, 1, 6}));
  order.assign(6, -9);
  psort::argsort_bins(psort::reference, starts, psort::within(cells, 2, 6), order);
  CHECK((starts == ints{2, 4, 5, 6, 6} && order == ints{-9, -9, 2, 5, 4, 3}));
}

TEST_CASE("a function sees the values as they were, also when validated") {
  ints values{3, 1, 2};
  psort::sort_by_key(psort::validated(psort::seq), psort::computed(3, [&](int i) { return -values[i]; }), values);
  CHECK(values == ints{3, 2, 1});
}

TEST_CASE("bad ranges, groups and lengths change nothing") {
  const ints given{1, 0, 5, 0};
  ints cells = given;
  ints starts(3, 9);
  ints few(2);
  const auto bin = [&](const auto& bins, auto&... values) { psort::bin_by_key(psort::par, starts, bins, values...); };
  CHECK(error_of([&] { bin(psort::within(cells, 1, 5)); }) ==
        "psort::bin_by_key: an array has length 4 but within ends at 5");
  CHECK(error_of([&] { bin(psort::within(cells, 0, 3), few); }).ends_with("length 2 but within ends at 3"));
  CHECK(error_of([&] { bin(psort::within(cells, 3, 1)); }) == "psort::within: the begin 3 is not in 0 .. 1");
  CHECK(error_of([&] { bin(psort::within(cells, 1, 4)); }).ends_with("bins[2] is 5, but offsets has room for 2 bins"));
  CHECK(
      error_of([&] { bin(psort::interleaved(cells, 2)); }).ends_with("bins[2] is 5, but offsets has room for 2 bins"));
  CHECK(error_of([&] { bin(psort::interleaved(cells, 0)); }).ends_with("the group has 0 bins, but needs at least 1"));
  const auto zero = [](std::size_t) { return 0; };
  CHECK(error_of([&] { bin(psort::computed(3, zero), cells); }).ends_with("has length 4, but bins has length 3"));
  CHECK(error_of([&] { bin(psort::computed(-1, zero)); }).ends_with("bins has a negative length, -1"));
  CHECK((cells == given && starts == ints(3, 9)));

  ints many(5000);
  many[4000] = -1;
  ints order(many.size(), 9);
  CHECK(error_of([&] { psort::argsort_bins(psort::par, starts, many, order); }).find("bins[4000] is -1") !=
        std::string::npos);
  CHECK((order == ints(many.size(), 9) && starts == ints(3, 9)));
}
