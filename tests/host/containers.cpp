// Containers and element types on the host.
#include <doctest/doctest.h>
#include <sys/mman.h>

#include <array>
#include <cmath>
#include <memory>
#include <psort/psort.hpp>
#include <span>
#include <string>
#include <vector>

#include "conformance/high_ranks.hpp"
#include "host/backend.hpp"
#include "support/bare_vector.hpp"
#include "support/mdspan.hpp"
#include "support/messages.hpp"

using ints = std::vector<int>;
using strings = std::vector<std::string>;

TEST_CASE_TEMPLATE("host types", Policy, std::remove_const_t<decltype(psort::reference)>,
                   std::remove_const_t<decltype(psort::par)>) {
  const Policy policy;

  SUBCASE("strings as keys, and values that can only be moved") {
    strings keys{"pear", "a name that is too long to be stored inline", "fig", "pear"};
    std::vector<std::unique_ptr<int>> values(4);
    for (int i = 0; i < 4; ++i) values[i] = std::make_unique<int>(i);
    psort::sort_by_key(policy, psort::descending(keys), values);
    CHECK(keys == strings{"pear", "pear", "fig", "a name that is too long to be stored inline"});
    CHECK(ints{*values[0], *values[1], *values[2], *values[3]} == ints{0, 3, 2, 1});
  }

  SUBCASE("long double") {
    const std::vector<long double> keys{1, NAN, -0.0L, 0, -2, -NAN};
    ints order(keys.size());
    psort::argsort(policy, keys, order);
    CHECK(order == ints{4, 2, 3, 0, 1, 5});
    psort::argsort(policy, psort::descending(keys), order);
    CHECK(order == ints{0, 2, 3, 4, 1, 5});
  }

  SUBCASE("std::span, std::array, and a negative stride") {
    ints keys{9, 3, 1, 2, 0};
    std::array<char, 3> values{'c', 'a', 'b'};
    psort::sort_by_key(policy, std::span(keys).subspan(1, 3), values);
    CHECK(keys == ints{9, 1, 2, 3, 0});
    CHECK(values == std::array{'a', 'b', 'c'});
    psort::sort(policy, psort::host_span(&keys.back(), 5, psort::stride{-1}));
    CHECK(keys == ints{9, 3, 2, 1, 0});
  }

  SUBCASE("two columns of one matrix") {
    ints matrix{3, 30, 7, 1, 10, 8, 2, 20, 9};
    psort::sort_by_key(policy, psort::host_span(matrix.data(), 3, psort::stride{3}),
                       psort::host_span(&matrix[1], 3, psort::stride{3}));
    CHECK(matrix == ints{1, 10, 7, 2, 20, 8, 3, 30, 9});
  }

  SUBCASE("orders nest in any sequence") {
    ints keys{11, 2, 21, 3};
    const auto by_digit = [](int a, int b) { return a % 10 < b % 10; };
    psort::sort(policy, psort::ordered_by(psort::at_most<4>(psort::descending(keys)), by_digit));
    CHECK(keys == ints{3, 2, 11, 21});
    psort::sort(policy, psort::descending(psort::descending(keys)));
    CHECK(keys == ints{2, 3, 11, 21});
  }

  SUBCASE("each operation, with a view_list") {
    ints keys{1, 0, 1, 0};
    ints numbers{0, 1, 2, 3};
    ints offsets(4);
    const psort::view_list values(numbers);
    psort::bin_by_key(psort::validated(policy), offsets, keys, values);
    CHECK(offsets == ints{0, 2, 4, 4});
    CHECK(numbers == ints{1, 3, 0, 2});
    psort::permute(psort::validated(policy), ints{3, 0, 1, 2}, values, keys);
    CHECK(numbers == ints{2, 1, 3, 0});
    psort::segmented_sort(psort::validated(policy), ints{1, 1, 4}, psort::descending(keys), values);
    CHECK(numbers == ints{2, 0, 1, 3});
    psort::sort_rows(policy, psort::descending(psort::host_span(numbers.data(), 2, 2)),
                     psort::order_into(psort::host_span(keys.data(), 2, 2)));
    CHECK(keys == ints{0, 1, 1, 0});
    strings copied(3);
    psort::gather(psort::validated(policy), ints{1, 1, 0}, strings{"a", "b"}, copied);
    CHECK(copied == strings{"b", "b", "a"});
  }
}

TEST_CASE("the registers of a host thread") {
  int keys[3] = {3, 1, 2};
  long order[3] = {};
  psort::sort_by_key(psort::seq, psort::registers(keys), psort::order_into(psort::registers(order)));
  CHECK(ints(keys, keys + 3) == ints{1, 2, 3});
  CHECK(ints(order, order + 3) == ints{1, 2, 0});
}

TEST_CASE("a container with an allocator of its own is sorted only if the host can read it") {
  ints readable{3, 1, 2};
  psort::sort(psort::par, test::bare_vector{readable.data(), 3});
  CHECK(readable == ints{1, 2, 3});

  // To the host, device memory is a range of addresses that it may not access.
  void* const reserved = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(reserved != MAP_FAILED);
  const test::bare_vector closed{static_cast<int*>(reserved), 3};
  CHECK(test::error_of([&] { psort::sort(psort::par, closed); }) ==
        "psort::sort: the host cannot read the memory of keys; if it is on the device, pass "
        "psort::device_span(container.data(), container.size())");
  const test::bare_vector long_one{static_cast<int*>(reserved), 5000};
  CHECK(test::error_of([&] { psort::sort(psort::par, psort::within(long_one, 4000, 5000)); }) ==
        test::error_of([&] { psort::sort(psort::par, closed); }));
  const auto blames = [&](const char* name, const auto& call) {
    return test::error_of(call).find(std::string("cannot read the memory of ") + name) != std::string::npos;
  };
  CHECK(blames("value 1",
               [&] { psort::sort_by_key(psort::seq, psort::descending(readable), psort::view_list(closed)); }));
  CHECK(blames("the source of keys", [&] { psort::sort(psort::par, psort::copy_into(closed, readable)); }));
  CHECK(readable == ints{1, 2, 3});
  CHECK_NOTHROW(psort::sort(psort::par, test::bare_vector{closed.first, 0}));
  munmap(reserved, 4096);
}

TEST_CASE("an mdspan as keys, values, offsets and outputs") {
  ints memory{-1, 2, -1, 0, -1, 2, -1, 1, -1};
  const test::mdspan<int, 1> keys{memory.data(), {4}, {2}, 1};
  ints columns{0, 1, 2, 3, -1, 10, 11, 12, 13, -1};
  const test::mdspan<int, 2> padded_left{columns.data(), {4, 2}, {1, 5}};
  ints starts(4);
  psort::bin_by_key(psort::par, test::mdspan<int, 1>{starts.data(), {4}, {1}}, keys, padded_left);
  CHECK(memory == ints{-1, 0, -1, 1, -1, 2, -1, 2, -1});
  CHECK(columns == ints{1, 3, 0, 2, -1, 11, 13, 10, 12, -1});
  CHECK(starts == ints{0, 1, 2, 4});

  int count = 0;
  ints sums(8);
  psort::reduce_by_key(psort::par, psort::host_span(keys),
                       psort::copy_into(padded_left, test::mdspan<int, 2>{sums.data(), {4, 2}, {2, 1}}),
                       psort::count_into(test::mdspan<int, 0>{&count, {}, {}}));
  CHECK(count == 3);
  CHECK(ints(sums.begin(), sums.begin() + 6) == ints{1, 11, 3, 13, 2, 22});
}

TEST_CASE("an mdspan that names no side is sorted only if the host can read it") {
  void* const reserved = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(reserved != MAP_FAILED);
  const test::mdspan<int, 1> closed{static_cast<int*>(reserved), {3}, {1}};
  CHECK(
      test::error_of([&] { psort::sort(psort::par, closed); }) ==
      "psort::sort: the host cannot read the memory of keys; if it is on the device, pass psort::device_span(mdspan)");
  munmap(reserved, 4096);
}

TEST_CASE("rows with a pitch") {
  const psort::pitch pitch{4 * sizeof(int)};
  ints memory{3, 1, 2, -1, 6, 5, 4, -2};
  const psort::host_span rows(memory.data(), 2, 3, pitch);
  psort::sort_rows(psort::par, rows);
  CHECK(memory == ints{1, 2, 3, -1, 4, 5, 6, -2});
  psort::sort_by_key(psort::par, ints{1, 0}, rows);
  CHECK(memory == ints{4, 5, 6, -1, 1, 2, 3, -2});
  ints out(8, -3);
  psort::select_k(psort::par, psort::descending(rows), psort::host_span(out.data(), 2, 1, pitch),
                  psort::host_span(&out[2], 2, 1, pitch));
  CHECK(out == ints{6, -3, 2, -3, 3, -3, 2, -3});

  const auto error_with = [&](int bytes) {
    return test::error_of([&] { return psort::host_span(memory.data(), 2, 3, psort::pitch{bytes}); });
  };
  CHECK(error_with(4) == "psort::pitch: the rows are 4 bytes apart, but the bytes of one row are 12");
  CHECK(error_with(14) == "psort::pitch: the rows are 14 bytes apart, which is no multiple of the element's size, 4");
}

TEST_CASE("values of rank 5 on the host") {
  test::high::check_all(test::on_host(psort::validated(test::with_threads(3)), 0), 1100);
}

TEST_CASE("values of a high rank: segments, lists, strings and bad calls") {
  using test::high::tensor;
  tensor<int> value({4, 2, 2, 3, 2}, test::layout::strided);
  const auto expected = test::high::gathered(value, value, {0, 3, 2, 1});
  const psort::view_list list(value.on_host());
  CHECK(list.size() == 1);
  psort::segmented_sort(psort::validated(psort::par), ints{1, 4}, ints{9, 3, 2, 1}, list);
  CHECK(value.storage == expected.storage);

  strings names{"a", "b", "c", "d", "e", "f", "g", "h"};
  psort::sort_by_key(psort::par, ints{1, 0}, test::mdspan<std::string, 4>{names.data(), {2, 1, 2, 2}, {1, 2, 2, 4}});
  CHECK(names == strings{"b", "a", "d", "c", "f", "e", "h", "g"});

  tensor<int> other({4, 2, 2, 2, 3});
  const ints order{3, 2, 1, 0};
  CHECK(test::error_of([&] {
          psort::permute(psort::par, order, psort::copy_into(other.on_host(), value.on_host()));
        }) == "psort::permute: the source of value 1 differs from its target in extent(3)");
  CHECK(test::error_of([&] { psort::gather(psort::par, order, other.on_host(), value.on_host()); }) ==
        "psort::gather: to has extent(3) = 3, but from has 2");
  const psort::host_span last(&test::high::element(value, {0, 1, 1, 2, 1}), 4, psort::stride{value.stride[0]});
  CHECK(test::error_of([&] { psort::sort_by_key(psort::par, last, value.on_host()); }).ends_with("share memory"));
  CHECK(value.storage == expected.storage);
}

TEST_CASE("a row-major or column-major array of any rank is one piece") {
  const auto pieces_in = [](test::layout order, psort::detail::sequence wanted) {
    const auto array = test::high::tensor<int>({4, 2, 2, 3, 5}, order).on_host().elements;
    return psort::detail::pieces(array, array, wanted).count();
  };
  CHECK(pieces_in(test::layout::right, psort::detail::sequence::any) == 1);
  CHECK(pieces_in(test::layout::left, psort::detail::sequence::any) == 1);
  CHECK(pieces_in(test::layout::left, psort::detail::sequence::row_major) == 6);
}
