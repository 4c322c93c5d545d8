// The conformance of the folds. Floating-point values are whole numbers, whose sums are exact in any order.
#pragma once

#include "conformance/agree.hpp"

namespace test {

// Runs of equal keys, of lengths up to about `longest`, in no order.
template <class Key>
std::vector<Key> make_runs(distribution kind, std::size_t n, u64 longest, u64 seed) {
  std::vector<Key> keys = make_keys<Key>(kind, n, seed);
  for (std::size_t i = 1; i < n; ++i) {
    if (mix(seed + i) % longest != 0) keys[i] = keys[i - 1];
  }
  return keys;
}

inline u64 run_length_for(u64 seed) { return u64{1} << 3 * (mix(seed) % 7); }

template <class Backend>
void check_folds(const Backend& backend) {
  for_each_input(backend.longest, [&](std::size_t n, distribution kind, u64 seed) {
    const layout order = layout_for(seed);
    const auto whole_numbers = [&](std::size_t count) { return random_below<double>(count, 1000, seed); };
    fold_agrees(backend, sort_and_sum{}, array_of(make_keys<int>(kind, n, seed), order),
                array<int>({n}, layout_for(seed + 1)));
    fold_agrees<u64>(backend, sum_runs{}, array_of(make_runs<float>(kind, n, run_length_for(seed), seed), order),
                     array<double, 2>({n, 2}, layout_for(seed + 1)).holding(whole_numbers(2 * n)));
    fold_agrees(backend, keep_distinct{}, array_of(make_keys<double>(kind, n, seed), order));
    const auto few = array_of(random_below<short>(n, 3, seed), order);
    fold_agrees(backend, sum_tuples{}, array_of(whole_numbers(n)), array_of(make_keys<int>(kind, n, seed)), few);
    if constexpr (Backend::thorough) {
      fold_agrees(backend, keep_distinct{}, array_of(make_keys<signed char>(kind, n, seed), order));
      fold_agrees(backend, sort_and_sum{}, array_of(make_keys<u64>(kind, n, seed)), array<u8>({n}));
      fold_agrees(backend, sort_and_sum{}, array_of(make_keys<short>(kind, n, seed)),
                  array_of(random_below<float>(n, 3, seed)));
      fold_agrees(backend, sum_tuples{}, array<short>({n}), few, array_of(make_keys<double>(kind, n, seed)));
    }
  });
}

template <class Backend>
void check_fold_operators(const Backend& backend) {
  for_each_input(backend.longest, [&](std::size_t n, distribution kind, u64 seed) {
    fold_agrees(backend, sort_and_compose{}, array_of(make_keys<int>(kind, n, seed)),
                array<affine>({n}, layout_for(seed)));
    fold_agrees(backend, keep_last_by_digit{}, array<record>({n}),
                array_of(make_runs<u64>(kind, n, run_length_for(seed), seed)),
                array_of(make_runs<u8>(kind, n, 50, seed + 1), layout_for(seed)));
  });
}

}  // namespace test
