// Sorts on a GPU under a cap of a tenth of their data.
#pragma once

#include "conformance/time_steps.hpp"

namespace test {

// Runs each call under that cap, or `least` bytes if that is more.
template <class Backend>
struct capped_backend {
  Backend inner;
  std::size_t least;

  template <class Operation, class... Arrays>
  void run(Operation operation, Arrays&... arrays) const {
    const auto bytes_of = []<class T, int Rank>(const array<T, Rank>& given) {
      return given.extent[0] * (Rank > 1 ? given.extent[Rank - 1] : 1) * sizeof(T);
    };
    psort::workspace capped(std::max((bytes_of(arrays) + ...) / 10, least));
    inner.run([&](const auto& policy, auto... views) { operation(policy.with(capped), views...); }, arrays...);
  }
};

struct by_units {
  PSORT_FUNCTION bool operator()(u64 a, u64 b) const { return a % 10 < b % 10; }
};

template <class Backend>
void lean_sort_agrees(const Backend& backend, std::size_t n, distribution kind, u64 seed, u64 way) {
  CAPTURE(way);
  CAPTURE(n);
  CAPTURE(kind);
  const time_step step{n, 1 + static_cast<int>(mix(seed) % 20), 30, way == 4 ? 9 : 0, 20};
  const array<int> starts({step.cells() + 1});
  std::vector<body> bodies = make_items<body>(kind, way >= 4 ? n : 0, seed);
  for (std::size_t i = 0; const int cell : way >= 4 ? step.keys(seed) : std::vector<int>{}) bodies[i++].id = cell;
  switch (way) {
    case 0:
      return agree(backend, sort_all<>{}, array_of(make_keys<u64>(kind, n, seed)), array<u64>({n}));
    case 1:
      return agree(
          backend,
          [](const auto& p, auto k, auto v, auto o) {
            psort::sort_by_key(p, psort::descending(k), v, psort::order_into(o));
          },
          array_of(make_keys<float>(kind, n, seed), layout_for(seed)),
          array<three_bytes, 2>({n, 3}, layout_for(seed + 1)), array<int>({n}, layout_for(seed + 2)));
    case 2:
      return agree(
          backend, [](const auto& p, auto k, auto v) { psort::sort_by_key(p, psort::ordered_by(k, by_units{}), v); },
          array_of(make_keys<u64>(kind, n, seed)), array<double>({n}));
    case 3:
      return agree(backend, bin_copies{}, starts, array_of(step.keys(seed)), array<int>({n}), array<double, 2>({n, 3}),
                   array<double, 2>({n, 3}, layout::left));
    case 4:
      return agree(
          backend,
          [](const auto& p, auto s, auto items) {
            psort::bin_by_key(p, s, psort::outside_last(psort::keyed_by(items, cell_of_body{})));
          },
          starts, array_of(bodies));
    case 5:
      return agree(
          backend,
          [](const auto& p, auto k, auto items) {
            psort::sort(p, psort::lexicographic(k, psort::keyed_by(items, &body::id)));
          },
          array_of(make_keys<short>(kind, n, seed)), array_of(bodies));
    default:
      return agree(backend, sort_all<>{}, array_of(make_keys<u8>(kind, n, seed)));
  }
}

inline constexpr u64 ways_of_a_lean_sort = 7;

}  // namespace test
