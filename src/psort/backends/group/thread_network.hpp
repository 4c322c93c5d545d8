// Sorting networks on one thread's registers, after Batcher, "Sorting Networks and Their Applications" (1968). Every
// index is a compile-time constant, since the compiler would otherwise put the array in memory.
#pragma once

#include <psort/base/arithmetic.hpp>
#include <utility>

namespace psort::detail::group {

// The odd-even network for N items. It sorts them if Split is 0, and otherwise merges [0, Split) with [Split, N). It is
// the network for a power of two, without the comparators that would touch infinite padding at either end.
template <int N, int Split>
struct wiring {
  static constexpr int capacity = 16 * N;
  int low[capacity] = {};
  int high[capacity] = {};
  int count = 0;

  constexpr wiring() {
    const int half = power_of_two_at_least(larger(Split, N - Split));
    const int lead = Split > 0 ? half - Split : 0;
    for (int run = Split > 0 ? half : 1; run < N + lead; run *= 2) {
      for (int gap = run; gap >= 1; gap /= 2) {
        for (int i = lead; i + gap < N + lead; ++i) {
          const bool leads = i / gap % 2 == (gap == run ? 0 : 1);
          if (leads && i / (2 * run) == (i + gap) / (2 * run)) {
            low[count] = i - lead;
            high[count++] = i + gap - lead;
          }
        }
      }
    }
  }
};

template <int N, int Split>
inline constexpr wiring<N, Split> wires{};
template <int N, int Split>
inline constexpr int wire_count = wires<N, Split>.count;
template <int N, int Split, int I>
inline constexpr int low_wire = wires<N, Split>.low[I];
template <int N, int Split, int I>
inline constexpr int high_wire = wires<N, Split>.high[I];

template <int Split, class T, int N, class Ranking, int... I>
PSORT_DEVICE void run_wires([[maybe_unused]] T (&items)[N], [[maybe_unused]] const Ranking& ranking,
                            std::integer_sequence<int, I...> /*wires*/) {
  [[maybe_unused]] const int in_sequence[] = {
      0, (ranking.order(items[low_wire<N, Split, I>], items[high_wire<N, Split, I>]), 0)...};
}

// `ranking.order(a, b)` leaves the earlier item in a.
template <class T, int N, class Ranking>
PSORT_DEVICE void sort_registers(T (&items)[N], const Ranking& ranking) {
  run_wires<0>(items, ranking, std::make_integer_sequence<int, wire_count<N, 0>>{});
}

template <int Split, class T, int N, class Ranking>
PSORT_DEVICE void merge_registers(T (&items)[N], const Ranking& ranking) {
  run_wires<Split>(items, ranking, std::make_integer_sequence<int, wire_count<N, Split>>{});
}

// Sorts items that rise and then fall, or a rotation of such.
template <int Gap = 0, class T, int N, class Ranking>
PSORT_DEVICE void sort_bitonic_registers(T (&items)[N], const Ranking& ranking) {
  if constexpr (!is_power_of_two(N)) {
    sort_registers(items, ranking);
  } else if constexpr (N > 1) {
    constexpr int gap = Gap > 0 ? Gap : N / 2;
    PSORT_UNROLL
    for (int i = 0; i < N; ++i) {
      if ((i & gap) == 0) ranking.order(items[i], items[i | gap]);
    }
    if constexpr (gap > 1) sort_bitonic_registers<gap / 2>(items, ranking);
  }
}

}  // namespace psort::detail::group
