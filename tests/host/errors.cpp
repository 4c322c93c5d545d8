#include "conformance/memory.hpp"

#include <stdexcept>

using test::error_of;
using test::host_array;

TEST_CASE("bad calls on host data") {
  const auto make = [](const std::vector<int>& values) { return host_array{values}; };
  test::check_errors(psort::reference, make);
  test::check_errors(psort::par, make);
  test::check_errors(psort::seq, make);
}

TEST_CASE("bad spans") {
  int data[4] = {};
  CHECK(error_of([&] { psort::sort(psort::seq, psort::host_span(data, -1)); }) ==
        "psort::sort: keys has a negative length, -1");
  CHECK(error_of([] { psort::sort(psort::seq, psort::host_span<int>(nullptr, 2)); }) ==
        "psort::sort: keys is a null pointer with 2 elements");
  CHECK(error_of([&] { psort::sort(psort::seq, psort::host_span(data, 4, psort::stride{0})); }) ==
        "psort::sort: the strides of keys make its 4 elements overlap");
  CHECK(error_of([&] {
          psort::sort_rows(psort::seq, psort::host_span(data, 1, 2), psort::host_span(data + 2, 1, 1));
        }) == "psort::sort_rows: value 1 has extent(1) = 1, but keys has 2");
  CHECK(error_of([&] {
          psort::scatter(psort::seq, std::vector{0}, psort::host_span(data, 1, 1), psort::host_span(data + 2, 1, 2));
        }) == "psort::scatter: to has extent(1) = 2, but from has 1");
  // Refused before any element is read, so the lengths need no memory behind them.
  const std::size_t huge = (std::size_t{1} << 31) + 1;
  CHECK(error_of([&] { psort::argsort(psort::seq, psort::host_span(data, huge), psort::host_span(data, huge)); }) ==
        "psort::argsort: order has signed 32-bit elements, too narrow to hold 2147483648");
}

TEST_CASE("too little memory") {
  const std::vector<int> original = test::make_keys<int>(test::distribution::random, 10000, 1);
  std::vector<int> keys = original;
  std::vector<double> values(keys.size());
  const std::size_t bytes = psort::scratch_bytes(psort::par, keys, values);
  std::vector<std::byte> memory(bytes + 1);

  psort::workspace small(bytes - 1);
  CHECK(error_of([&] {
          psort::sort_by_key(psort::par.with(small), keys, values);
        }).ends_with("capped at " + std::to_string(bytes - 1)));
  CHECK(error_of([&] {
          psort::sort_by_key(psort::par.with(psort::scratch{memory.data(), 8}), keys, values);
        }).ends_with("scratch has 8"));
  CHECK(keys == original);

  psort::sort_by_key(psort::par.with(psort::scratch{memory.data() + 1, bytes}), keys, values);
  CHECK(std::ranges::is_sorted(keys));
  psort::workspace enough(bytes);
  psort::sort_by_key(psort::par.with(enough), keys, values);
  CHECK(enough.peak_bytes() == bytes);
}

TEST_CASE("a comparator that throws loses nothing") {
  const std::vector<int> original = test::random_permutation<int>(500, 1);
  std::vector<int> keys = original;
  const auto fails_late = [calls = 0](int a, int b) mutable {
    if (++calls == 2000) throw std::range_error("enough");
    return a < b;
  };
  CHECK_THROWS_AS(psort::sort(psort::par, psort::ordered_by(keys, fails_late)), std::range_error);
  CHECK(keys == original);
}

TEST_CASE("validated reports the first index that differs") {
  std::vector<std::string> keys{"0", "2", "1"};
  const auto cannot_decide = [&keys](const std::string& a, const std::string& b) {
    const bool on_the_copy = &a < keys.data() || &a >= keys.data() + keys.size();
    return on_the_copy && a < b;
  };
  CHECK(error_of([&] { psort::sort(psort::validated(psort::par), psort::ordered_by(keys, cannot_decide)); }) ==
        "psort::sort: the result differs from the reference at index 1");
}

TEST_CASE("the application's allocator on the host") {
  test::check_allocator(psort::par_host, [](const std::vector<int>& values) { return test::host_array{values}; });
}
