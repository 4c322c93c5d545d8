// Inputs for methods of a whole GPU that the conformance suite's inputs seldom reach.
#pragma once

#include <limits>

#include "conformance/time_steps.hpp"

namespace test {

// Bells at every scale, beside 0 and around it. Some have zeros of both signs, a cluster, an infinity or a NaN.
template <class Key, class Backend>
void check_floats_by_value(const Backend& backend) {
  using limits = std::numeric_limits<Key>;
  const auto offsets = array_of(std::vector<int>{0, 129, 429, 1500, 5800, 14000});
  u64 seed = 0;
  for (const Key scale :
       {Key{1}, Key{-3e7}, limits::max() / 20, limits::max() / 2, limits::min() * Key{1e13}, limits::min()}) {
    for (const Key rare : {Key{0}, -Key{0}, scale * Key{1e-9}, limits::infinity(), limits::quiet_NaN()}) {
      CAPTURE(++seed);
      std::vector<Key> keys(14000);
      for (std::size_t i = 0; i < keys.size(); ++i) {
        const u64 random = mix(mix(seed) + i);
        const double bell =
            static_cast<double>((random & 0xffffff) + (random >> 40)) / 0x1p24 - static_cast<double>(seed % 2);
        keys[i] = random % (seed % 3 == 0 ? 5 : 900) == 0 ? rare * static_cast<Key>(1 + i % 7)
                                                          : static_cast<Key>(bell * scale);
      }
      seed % 4 < 2
          ? agree(backend, sort_segments{}, offsets, array_of(keys), array<u32>({keys.size()}))
          : agree(
                backend, [](const auto& p, auto o, auto k) { psort::segmented_sort(p, o, psort::descending(k)); },
                offsets, array_of(keys));
    }
  }
}

// The leaves write them directly, in either width.
template <class Backend>
void check_orders_of_rows(const Backend& backend) {
  const auto order_rows = [](const auto& p, auto keys, auto order) {
    psort::sort_rows(p, keys, psort::order_into(order));
  };
  for (const std::size_t length : {7, 256, 257, 1089, 4352, 4353}) {
    for (const std::size_t rows : {1, 2, 30}) {
      CAPTURE(length);
      CAPTURE(rows);
      const auto keys = array<int, 2>({rows, length}).holding(random_below<int>(rows * length, 500, length));
      agree(backend, order_rows, keys, array<std::int64_t, 2>({rows, length}));
      agree(backend, order_rows, keys, array<int, 2>({rows, length}, rows == 2 ? layout::right : layout::left));
    }
  }
}

// The longest run is the last but one, or there is none.
template <class Backend>
void check_many_runs(const Backend& backend, std::size_t n) {
  const auto merge = [](const auto& p, auto offsets, auto k, auto v) { psort::merge_runs(p, offsets, k, v); };
  constexpr std::size_t most = psort::detail::gpu::tuning::most_merged_runs;
  for (const std::size_t runs : {most / 2 + 1, most, most + 1}) {
    for (const std::size_t spread : {n, n / 100}) {
      std::vector<int> offsets = sorted_copy(random_below<int>(runs + 1, spread, runs));
      offsets[0] = 0, offsets[runs - 1] = static_cast<int>(n - 1), offsets[runs] = static_cast<int>(n);
      std::vector<int> keys = random_below<int>(n, n / 4, 3);
      psort::segmented_sort(psort::reference, offsets, keys);
      agree(backend, merge, array_of(offsets), array_of(keys), array<double>({n}));
    }
  }
}

// In place by a member, with few movers, with many, and shuffled.
template <class Backend>
void check_saved_structures(const Backend& backend, std::size_t n) {
  struct wide_body {
    float before[3];
    int cell;
    float after[5];
  };
  const auto living = [](const auto& p, auto s, auto items) {
    psort::bin_by_key(p, s, psort::outside_last(psort::keyed_by(items, &wide_body::cell)));
  };
  for (const int reach : {0, 1, 6, 900}) {
    const time_step step{n, static_cast<int>(std::cbrt(static_cast<double>(n) / 10)), reach, reach % 4};
    std::vector<wide_body> items;
    for (const int cell : step.keys(reach))
      items.push_back({{static_cast<float>(items.size())}, cell, {1, 2, 3, 4, 5}});
    agree(backend, living, array<int>({step.cells() + 1}), array_of(items));
  }
}

// The highest keys of the tail are in order with all before it.
template <class Backend>
void check_sparse_tail(const Backend& backend, std::size_t n) {
  const std::size_t tail = n - n / 6;
  std::vector<u32> keys(n);
  for (std::size_t i = 0; i < n; ++i) keys[i] = static_cast<u32>(i < tail ? i * 3000 / tail : mix(i) % 3000);
  agree(backend, sort_all<>{}, array_of(keys), array<double>({n}), array<u32>({n}));
}

// Sorted queries see windows that fit in a warp's stage and others that do not. Shuffled ones get the tree.
template <class Key, class Backend>
void check_many_queries(const Backend& backend, std::size_t count) {
  const auto search = [](const auto& p, auto keys, auto queries, auto lower, auto upper) {
    psort::lower_bound(p, keys, queries, lower);
    psort::upper_bound(p, keys, queries, upper);
  };
  const std::vector<Key> shuffled = random_below<Key>(count, 4 * count, 1);
  const auto sorted = array_of(sorted_copy(shuffled));
  for (const std::size_t n : {count / 100, count, 3 * count}) {
    CAPTURE(n);
    const auto keys = array_of(sorted_copy(random_below<Key>(n, 4 * count, 2)));
    agree(backend, search, keys, n == count / 100 ? array_of(shuffled) : sorted, array<int>({count}),
          array<u64>({count}));
  }
}

}  // namespace test
