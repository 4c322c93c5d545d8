// The operations, orders, policies and modifiers from host code: on host data, or with PSORT_TEST_ON_DEVICE on device
// data. One file of a program includes this.
#pragma once

#include <doctest/doctest.h>

#include <cstddef>
#include <functional>
#include <psort/psort.hpp>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#ifdef PSORT_TEST_ON_DEVICE
#include "support/gpu.hpp"
#else
#include "support/arrays.hpp"
#endif

using ints = std::vector<int>;
using psort::par;

#ifdef PSORT_TEST_ON_DEVICE
template <class T>
using array = test::device_array<T>;

template <class T, class... Shape>
auto shaped(const array<T>& elements, Shape... shape) {
  return psort::device_span(elements.span().data(), shape...);
}
#else
template <class T>
using array = test::host_array<T>;

template <class T, class... Shape>
auto shaped(const array<T>& elements, Shape... shape) {
  return psort::host_span(elements.span().data(), shape...);
}
#endif

template <class T>
std::vector<T> front(const array<T>& elements, std::size_t count) {
  std::vector<T> values = elements.read();
  values.resize(count);
  return values;
}

template <class Keys>
ints order_of(const Keys& keys, std::size_t count) {
  const array<int> order{ints(count)};
  psort::argsort(par, keys, order.span());
  return order.read();
}

template <class Policy>
bool sorts(const Policy& policy) {
  const array<int> keys{ints{3, -1, 3, 2}};
  const array<int> values{ints{0, 1, 2, 3}};
  psort::sort_by_key(policy, keys.span(), values.span());
  psort::wait(policy);
  return keys.read() == ints{-1, 2, 3, 3} && values.read() == ints{1, 3, 0, 2};
}

TEST_CASE("policies") {
  CHECK(sorts(par));
  CHECK(sorts(psort::seq));
  CHECK(sorts(psort::warp));
  CHECK(sorts(psort::warp_of<8>));
  CHECK(sorts(psort::block));
  CHECK(sorts(psort::block_of<8, 16>));
  CHECK(sorts(psort::vendor(par)));
  CHECK(sorts(psort::validated(par)));
}

TEST_CASE("sort, and the shapes of a span") {
  const array<int> keys{ints{6, 5, 4, 3, 2, 1}};
  CHECK(shaped(keys, 3).size() == 3);
  psort::sort(par, shaped(keys, 3, psort::stride{2}));
  CHECK(keys.read() == ints{2, 5, 4, 3, 6, 1});
  psort::sort_rows(par, shaped(keys, 2, 2, psort::pitch{4 * sizeof(int)}));
  CHECK(keys.read() == ints{2, 5, 4, 3, 1, 6});
}

TEST_CASE("copy_into, order_into and inverse_into") {
  const array<int> from{ints{7, 9, 5}};
  const array<int> to{ints(3)};
  const array<int> order{ints(3)};
  const array<int> places{ints(3)};
  psort::sort_by_key(par, psort::copy_into(from.span(), to.span()), psort::order_into(order.span()),
                     psort::inverse_into(places.span()));
  CHECK(from.read() == ints{7, 9, 5});
  CHECK(to.read() == ints{5, 7, 9});
  CHECK(order.read() == ints{2, 0, 1});
  CHECK(places.read() == ints{1, 2, 0});
}

TEST_CASE("orders") {
  struct item {
    int name;
    int cell;
  };
  const array<int> major{ints{1, 0, 1, 0}};
  const array<int> minor{ints{5, 7, 6, 7}};
  const array<item> items{std::vector<item>{{0, 6}, {1, 1}, {2, 4}}};
  const auto cells = psort::keyed_by(items.span(), &item::cell);
  CHECK(order_of(psort::at_most<4>(minor.span()), 4) == ints{0, 2, 1, 3});
  CHECK(order_of(psort::ordered_by(minor.span(), std::greater<>{}), 4) == ints{1, 3, 2, 0});
  CHECK(order_of(psort::lexicographic(major.span(), psort::descending(minor.span())), 4) == ints{1, 3, 2, 0});
  CHECK(order_of(cells, 3) == ints{1, 2, 0});
  CHECK(order_of(psort::key_bits(cells, 0, 2), 3) == ints{2, 1, 0});
}

TEST_CASE("permute, gather, scatter and view_list") {
  const array<int> order{ints{2, 0, 1}};
  const array<int> numbers{ints{10, 11, 12}};
  const array<int> matrix{ints{0, 1, 2, 3, 4, 5}};
  const array<int> to{ints(3)};
  psort::gather(par, order.span(), numbers.span(), to.span());
  CHECK(to.read() == ints{12, 10, 11});
  psort::scatter(par, order.span(), numbers.span(), to.span());
  CHECK(to.read() == ints{11, 12, 10});

  psort::view_list list(numbers.span());
  list.push_back(shaped(matrix, 3, 2));
  CHECK(list.size() == 2);
  psort::permute(par, order.span(), list);
  CHECK(numbers.read() == ints{12, 10, 11});
  CHECK(matrix.read() == ints{4, 5, 0, 1, 2, 3});
  list.clear();
  CHECK(list.empty());
}

TEST_CASE("segments, rows and bins") {
  const array<int> offsets{ints{1, 3, 3, 5}};
  const array<int> keys{ints{9, 5, 4, 3, 2, 0}};
  psort::segmented_sort(par, offsets.span(), keys.span());
  CHECK(keys.read() == ints{9, 4, 5, 2, 3, 0});

  const array<int> begins{ints{4, 0}};
  const array<int> ends{ints{6, 2}};
  psort::segmented_sort(par, psort::segments(begins.span(), ends.span()), keys.span());
  CHECK(keys.read() == ints{4, 9, 5, 2, 0, 3});

  const array<int> order{ints(6)};
  psort::argsort_rows(par, shaped(keys, 2, 3), shaped(order, 2, 3));
  CHECK(order.read() == ints{0, 2, 1, 1, 0, 2});
  psort::sort_rows(par, shaped(keys, 2, 3));
  CHECK(keys.read() == ints{4, 5, 9, 0, 2, 3});

  const array<int> bins{ints{2, 0, 2, 0, 0, 2}};
  psort::bin_by_key(par, offsets.span(), bins.span(), keys.span());
  CHECK(offsets.read() == ints{0, 3, 3, 6});
  CHECK(keys.read() == ints{5, 0, 2, 4, 9, 3});
}

TEST_CASE("the order of bins, and how they are arranged") {
  const array<int> offsets{ints(3)};
  const array<int> bins{ints{1, 1, -1, 0, 0, 1}};
  const array<int> order{ints(6)};
  psort::argsort_bins(par, offsets.span(), psort::interleaved(psort::outside_last(bins.span()), 2), order.span());
  CHECK(offsets.read() == ints{0, 2, 5});
  CHECK(order.read() == ints{3, 0, 4, 1, 5, 2});
  psort::sort(par, psort::within(bins.span(), 1, 4));
  CHECK(bins.read() == ints{1, -1, 0, 1, 0, 1});
  const array<int> ends{ints(2)};
  psort::rebin(par, offsets.span(), ends.span(), bins.span(), order.span());
  CHECK(bins.read() == ints{0, 0, 1, 1, 1, -1});
#ifndef PSORT_TEST_ON_DEVICE
  CHECK(order_of(psort::computed(4, [](int i) { return i % 2; }), 4) == ints{0, 2, 1, 3});
#endif
}

TEST_CASE("folds") {
  const array<int> keys{ints{4, 4, 1, 4, 1, 1}};
  const array<int> values{ints{1, 2, 4, 8, 16, 32}};
  SUBCASE("reduce_by_key") {
    CHECK(psort::reduce_by_key(par, keys.span(), values.span()) == 4);
    CHECK(front(keys, 4) == ints{4, 1, 4, 1});
    CHECK(front(values, 4) == ints{3, 4, 8, 48});
  }
  SUBCASE("sort_reduce_by_key, with every output") {
    const array<int> count{ints(1)};
    const array<int> starts{ints(7)};
    const array<int> ids{ints(6)};
    psort::sort_reduce_by_key(par, keys.span(), values.span(), std::plus<>{}, psort::count_into(count.span()),
                              psort::offsets_into(starts.span()), psort::run_ids_into(ids.span()));
    CHECK(count.read() == ints{2});
    CHECK(front(values, 2) == ints{52, 11});
    CHECK(front(starts, 3) == ints{0, 3, 6});
    CHECK(ids.read() == ints{1, 1, 0, 1, 0, 0});
  }
  SUBCASE("segmented_sort_reduce_by_key") {
    const array<int> offsets{ints{0, 3, 6}};
    CHECK(psort::segmented_sort_reduce_by_key(par, offsets.span(), keys.span(), values.span()) == 4);
    CHECK(offsets.read() == ints{0, 2, 4});
    CHECK(front(values, 4) == ints{4, 3, 48, 8});
  }
  SUBCASE("sort_unique") {
    CHECK(psort::sort_unique(par, keys.span()) == 2);
    CHECK(front(keys, 2) == ints{1, 4});
  }
}

TEST_CASE("select_k") {
  const array<int> keys{ints{4, 4, 1, 4, 1, 1}};
  const array<int> least{ints(4)};
  const array<int> where{ints(4)};
  psort::select_k(par, keys.span(), least.span(), where.span());
  CHECK(least.read() == ints{1, 1, 1, 4});
  CHECK(where.read() == ints{2, 4, 5, 0});
}

TEST_CASE("sorted keys") {
  const array<int> offsets{ints{0, 2, 5}};
  const array<int> keys{ints{3, 7, 1, 3, 9}};
  CHECK_FALSE(psort::is_sorted(par, keys.span()));
  psort::merge_runs(par, offsets.span(), keys.span());
  CHECK(keys.read() == ints{1, 3, 3, 7, 9});
  CHECK(psort::is_sorted(par, keys.span()));

  const array<int> queries{ints{3, 0, 9}};
  const array<int> positions{ints(3)};
  psort::lower_bound(par, keys.span(), queries.span(), positions.span());
  CHECK(positions.read() == ints{1, 0, 4});
  psort::upper_bound(par, keys.span(), queries.span(), positions.span());
  CHECK(positions.read() == ints{3, 0, 5});
}

TEST_CASE("error") {
  static_assert(std::is_base_of_v<std::runtime_error, psort::error>);
  const array<int> keys{ints{3, 2, 1, 0}};
  const array<int> too_short{ints(3)};
  CHECK_THROWS_WITH_AS(psort::sort_by_key(par, keys.span(), too_short.span()),
                       "psort::sort_by_key: value 1 has length 3, but keys has length 4", psort::error);
}

TEST_CASE("memory, and explain") {
  constexpr int count = 100000;
  ints shuffled(count);
  ints sorted(count);
  for (int i = 0; i < count; ++i) {
    shuffled[i] = i * 7919 % count;
    sorted[i] = i;
  }
  const array<int> keys{shuffled};
  const array<int> values{ints(count)};
  const auto sort = [&](const auto& policy) { psort::sort_by_key(policy, keys.span(), values.span()); };
  const std::size_t bytes = psort::scratch_bytes(par, keys.span(), values.span());
  const array<char> memory{std::vector<char>(bytes + 1)};
  CHECK(bytes > 0);
  CHECK(psort::scratch_bytes(par, sort) == bytes);
  CHECK(psort::explain(par, sort).find("sort_by_key") != std::string::npos);
  CHECK(keys.read() == shuffled);

  SUBCASE("workspace") {
    psort::workspace capped(bytes);
    sort(par.with(capped));
    CHECK(capped.cap() == bytes);
    CHECK(capped.peak_bytes() > 0);
    CHECK(capped.peak_bytes() <= bytes);
    CHECK(psort::workspace().peak_bytes() == 0);
  }
  SUBCASE("scratch") { sort(par.with(psort::scratch{memory.span().data() + 1, bytes})); }
  SUBCASE("allocator") {
    int taken = 0;
    int given_back = 0;
    std::vector<array<char>> blocks;
    psort::allocator pool(
        [&](std::size_t size, auto /*stream*/) -> void* {
          ++taken;
          return blocks.emplace_back(array<char>{std::vector<char>(size)}).span().data();
        },
        [&](void* /*block*/, std::size_t /*size*/, auto /*stream*/) { ++given_back; });
    sort(par.with(pool));
    CHECK(taken == 1);
    CHECK(given_back == 1);
  }
  SUBCASE("release_memory") {
    psort::release_memory();
    sort(par);
  }
  CHECK(keys.read() == sorted);
}
