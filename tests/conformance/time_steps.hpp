// Particles after a time step, under the wrappers that only calls from host code take, nested with each other and with
// the orders.
#pragma once

#include <cmath>
#include "conformance/copies.hpp"
#include "support/key_forms.hpp"

namespace test {

// Particles that were in order in a periodic grid, after a step of up to `reach` tenths of a cell along each axis.
struct time_step {
  std::size_t count;
  int side;
  int reach;
  int removed = 0;   // In a hundred. They get a cell outside.
  int appended = 0;  // In a hundred. They follow the others, in any cells.
  int flow = 0;      // In planes of cells.
  bool is_uneven = false;

  std::size_t cells() const { return std::size_t{1} * side * side * side; }

  template <class T = int>
  std::vector<T> keys(u64 seed) const {
    std::vector<T> made(count);
    const std::size_t kept = count - count * appended / 100;
    for (std::size_t i = 0; i < count; ++i) {
      u64 random = mix(mix(seed) + i);
      const double share = static_cast<double>(i) / static_cast<double>(kept);
      auto own =
          i < kept ? static_cast<std::size_t>((is_uneven ? share * share * share : share) * cells()) : random % cells();
      std::int64_t cell = 0;
      for (std::int64_t axis = 0, weight = 1; axis < 3; ++axis, own /= side, weight *= side) {
        random = mix(random);
        const u64 tenths = 10 * (own % side + (axis == 2 ? flow : 0) + u64{100} * side) + random % 10 +
                           (random >> 8) % (2 * reach + 1) - reach;
        cell += weight * static_cast<std::int64_t>(tenths / 10 % side);
      }
      const bool is_removed = static_cast<int>(mix(random) % 100) < removed;
      made[i] = static_cast<T>(!is_removed ? cell : i % 3 == 0 ? static_cast<std::int64_t>(cells() + i % 2) : -1);
    }
    return made;
  }

  // Keys of 64 bits that hardly repeat.
  std::vector<u64> codes(u64 seed) const {
    std::vector<u64> made = keys<u64>(seed);
    for (std::size_t i = 0; i < count; ++i) made[i] = made[i] << 40 | mix(i + seed) >> 24;
    return made;
  }
};

template <class T>
struct key_in {
  const T* keys;
  std::ptrdiff_t stride;

  PSORT_FUNCTION T operator()(std::size_t i) const { return keys[static_cast<std::ptrdiff_t>(i) * stride]; }
};

template <class T, space Where>
auto computed_from(view<T, 1, Where> keys) {
  return psort::computed(keys.elements.size(), key_in<T>{keys.data(), keys.elements.stride[0]});
}

struct cell_of_body {
  PSORT_FUNCTION std::int64_t operator()(const body& item) const { return item.id; }
};

template <class Backend>
void step_agrees(const Backend& backend, const time_step& step, u64 seed, u64 way) {
  using psort::interleaved, psort::outside_last, psort::within;
  CAPTURE(way);
  const std::size_t n = step.count;
  const auto group = static_cast<std::ptrdiff_t>(1 + (mix(seed) % 1500 >> mix(seed + 1) % 10));
  const auto begin = static_cast<std::ptrdiff_t>(seed % 3 == 0 ? 0 : mix(seed) % (n / 9 + 1));
  const auto end = static_cast<std::ptrdiff_t>(n - mix(~seed) % (n / 9 + 1));
  time_step alive = step;
  alive.removed = 0;
  const array<int> starts({step.cells() + 1}, layout_for(seed));
  const auto cells = array_of(step.keys(seed), seed % 4 == 0 ? layout::strided : layout::right);
  const array<int> order({n});
  const array<double, 2> values({n, 3}, layout::left);
  const auto bodies = [&] {
    std::vector<body> made = make_items<body>(distribution::random, n, seed);
    for (std::size_t i = 0; const int cell : step.keys(seed)) made[i++].id = cell;
    return array_of(made);
  };
  switch (way) {
    case 0:
      return agree(
          backend, [](const auto& p, auto s, auto c, auto o) { psort::argsort_bins(p, s, c, o); }, starts,
          array_of(alive.keys(seed)), order);
    case 1:
      return agree(
          backend, [](const auto& p, auto s, auto c, auto v) { psort::bin_by_key(p, s, outside_last(c), v); }, starts,
          cells, values);
    case 2:
      return agree(backend, bin_copies{}, starts, array_of(alive.keys(seed)), order, values, values);
    case 3:
      return agree(
          backend,
          [&](const auto& p, auto s, auto c, auto o) {
            psort::argsort_bins(p, s, interleaved(outside_last(within(c, begin, end)), group), o);
          },
          starts, array_of(step.keys<std::int64_t>(seed)), array<std::int64_t>({n}, layout_for(seed)));
    case 4:
      return agree(
          backend,
          [&](const auto& p, auto s, auto items, auto v, auto places) {
            psort::bin_by_key(p, s,
                              interleaved(psort::keyed_by(outside_last(within(items, begin, end)), &body::id), group),
                              psort::view_list(v), psort::inverse_into(places));
          },
          starts, bodies(), array<float>({static_cast<std::size_t>(end)}), order);
    case 5:
      return agree(
          backend,
          [&](const auto& p, auto s, auto c, auto v) {
            psort::bin_by_key(p, s, within(outside_last(computed_from(c)), begin, end), c, v);
          },
          starts, cells, values);
    case 6:
      return agree(
          backend,
          [&](const auto& p, auto c, auto d, auto o) {
            psort::argsort(p, within(psort::lexicographic(psort::descending(computed_from(c)), d), begin, end), o);
          },
          cells, array_of(random_below<u16>(n, 3, seed)), order);
    case 7:
      return agree(backend, sort_all<>{}, array_of(alive.codes(seed)), values);
    case 8:
      return agree(
          backend,
          [&](const auto& p, auto c, auto to, auto v, auto o) {
            psort::sort_by_key(p, psort::descending(within(psort::copy_into(c, to), begin, end)), v,
                               psort::order_into(o));
          },
          array_of([&] {
            auto keys = alive.keys(seed);
            for (int& key : keys) key = 99 - key;
            return keys;
          }()),
          order, values, order);
    case 9:
      return agree(
          backend,
          [](const auto& p, auto s, auto items, auto to) {
            psort::bin_by_key(p, s, outside_last(psort::keyed_by(psort::copy_into(items, to), cell_of_body{})));
          },
          starts, bodies(), array<body>({n}));
    default:
      return agree(
          backend, [](const auto& p, auto s, auto c, auto v) { psort::bin_by_key(p, s, outside_last(c), v); }, starts,
          array_of(step.keys<signed char>(seed)), array<u32>({n}));
  }
}

inline constexpr u64 ways_of_a_step = 11;

template <class Backend>
void check_time_steps(const Backend& backend) {
  const std::size_t n = backend.longest;
  const auto side = [&](double each) { return static_cast<int>(std::cbrt(static_cast<double>(n) / each)) + 1; };
  const time_step steps[] = {{n, side(8), 4, 1, 1},
                             {n - 7, side(60), 15},
                             {n / 2, side(30), 1, 30, 0, 2},
                             {n, side(9), 3, 1, 20},
                             {n, side(8), 3, 0, 0, 0, true},
                             {n / 3, side(1), 90},
                             {n, 2, 5, 50},
                             {333, 5, 5, 100},
                             {1, 1, 0},
                             {0, 3, 0}};
  u64 seed = n;
  for (const time_step& step : steps) {
    for (u64 way = 0; way < ways_of_a_step; ++way) {
      psort::detail::sampling_seed = ++seed;
      CAPTURE(seed);
      CAPTURE(&step - steps);
      if (!quick() || mix(seed) % 3 == 0) step_agrees(backend, step, seed, way);
    }
  }
  const auto keys = array_of(steps[0].keys(1));
  const auto only_reads = [](const auto& p, auto c, auto least, auto where, auto answer) {
    psort::select_k(p, computed_from(c), least, where);
    psort::is_sorted(p, computed_from(least), psort::count_into(answer));
    psort::upper_bound(p, least, computed_from(c.first(9)), where);
  };
  agree(backend, only_reads, keys, array<int>({9}), array<int>({9}), array<int>({1}));
}

}  // namespace test
