// Arrays of structures of arrays, as keys, as values and as other operands. All members lie in one array of words.
#pragma once

#include "conformance/time_steps.hpp"

namespace test {

// A tile has three positions of 8 bytes, a cell, a tag of 4 bytes, and then two unused words.
struct tile_layout {
  std::size_t count;
  std::size_t length;

  std::size_t words() const { return 4 * length + 2; }
  array<u64> storage() const { return array<u64>({(count / length + 1) * words()}); }

  template <class T, space Where, class... Components>
  auto member(view<u64, 1, Where> all, std::size_t offset, Components... components) const {
    T* first = reinterpret_cast<T*>(all.data()) + offset * length;
    const psort::tiles layout{length, words() * sizeof(u64) / sizeof(T)};
    if constexpr (Where == space::host) {
      return psort::host_span(first, count, components..., layout);
    } else {
      return psort::device_span(first, count, components..., layout);
    }
  }
  auto positions(auto all) const { return member<u64>(all, 0, 3); }
  auto cells(auto all) const { return member<int>(all, 6); }
  auto tags(auto all) const { return member<u32>(all, 7); }

  array<u64> holding(const std::vector<int>& given) const {
    array<u64> made = storage();
    auto* ints = reinterpret_cast<std::byte*>(made.on_host().data());
    for (std::size_t i = 0; i < count; ++i)
      std::memcpy(ints + (i / length * 2 * words() + 6 * length + i % length) * sizeof(int), &given[i], sizeof(int));
    return made;
  }
};

template <class Backend>
void tiles_agree(const Backend& backend, const time_step& step, std::size_t length, u64 seed, u64 way) {
  using psort::copy_into;
  CAPTURE(way);
  const std::size_t n = step.count;
  const tile_layout own{n, length};
  const tile_layout other{n, seed % 2 == 0 ? length : 8};
  const auto begin = static_cast<std::ptrdiff_t>(mix(seed) % (n / 9 + 1));
  const auto end = static_cast<std::ptrdiff_t>(n - mix(~seed) % (n / 9 + 1));
  const array<u64> particles = own.holding(step.keys(seed));
  const array<int> starts({step.cells() + 1});
  switch (way) {
    case 0:
      return agree(
          backend,
          [&](const auto& p, auto s, auto a) {
            psort::bin_by_key(p, s, psort::within(own.cells(a), begin, end), own.positions(a), own.tags(a));
          },
          starts, particles);
    case 1:
      return agree(
          backend,
          [&](const auto& p, auto s, auto a, auto b) {
            const psort::view_list all(copy_into(own.positions(a), other.positions(b)),
                                       copy_into(own.cells(a), other.cells(b)), copy_into(own.tags(a), other.tags(b)));
            psort::bin_by_key(p, s, own.cells(a), all);
          },
          starts, particles, other.storage());
    case 2: {
      const auto cut = [&](std::size_t tenths) { return static_cast<int>(n * tenths / 10); };
      return agree(
          backend,
          [&](const auto& p, auto offsets, auto a, auto b, auto v) {
            psort::segmented_sort(p, offsets, psort::descending(copy_into(own.cells(a), other.cells(b))),
                                  copy_into(own.positions(a), v), psort::order_into(other.tags(b)));
          },
          array_of(std::vector{cut(1), cut(2), cut(2), cut(9)}), particles, other.storage(),
          array<u64, 2>({n, 3}, layout_for(seed)));
    }
    case 3:
      return agree(
          backend,
          [&](const auto& p, auto o, auto a, auto b) {
            psort::permute(p, o, own.positions(a), copy_into(own.tags(a), other.tags(b)));
            psort::gather(p, o, own.cells(a), other.cells(b));
          },
          array_of(random_permutation<int>(n, seed)), particles, other.storage());
    default:
      return agree(
          backend,
          [&](const auto& p, auto runs, auto a) {
            psort::segmented_sort(p, runs, own.cells(a), own.positions(a));
            psort::merge_runs(p, runs, own.cells(a), own.positions(a));
          },
          array_of(std::vector{0, static_cast<int>(n / 20), static_cast<int>(n)}), particles);
  }
}

template <class Backend>
void check_tiles(const Backend& backend) {
  const std::size_t n = backend.longest;
  const int side = static_cast<int>(std::cbrt(static_cast<double>(n) / 20)) + 1;
  const std::pair<time_step, std::size_t> cases[] = {
      {{n, side, 0, 0, 1}, 32}, {{n - 5, side, 6}, 16}, {{n / 2, side, 90}, 4}, {{n / 3, side, 0, 0, 1}, 24},
      {{700, 4, 5}, 1},         {{9, 2, 5}, 16},        {{0, 2, 0}, 8}};
  u64 seed = n;
  for (const auto& [step, length] : cases) {
    for (u64 way = 0; way < 5; ++way) {
      psort::detail::sampling_seed = ++seed;
      CAPTURE(seed);
      tiles_agree(backend, step, length, seed, way);
    }
  }
}

}  // namespace test
