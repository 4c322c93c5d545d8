// The conformance of select_k.
#pragma once

#include "conformance/agree.hpp"

namespace test {

// From 0 to n, at every scale, and on both sides of the lanes of a warp.
inline std::size_t k_for(std::size_t n, u64 seed) {
  const std::size_t choices[] = {1, 32, 33, n, mix(seed) % 32, mix(seed) % (n + 1), mix(seed) % (n + 1) >> seed % 12};
  return std::min(choices[seed % 7], n);
}

template <class Key, class Backend, class Operation>
void selection_agrees(const Backend& backend, Operation operation, std::size_t n, distribution kind, u64 seed) {
  const std::size_t k = k_for(n, seed);
  CAPTURE(k);
  agree(backend, operation, array_of(make_keys<Key>(kind, n, seed), layout_for(seed)),
        array<Key>({k}, layout_for(seed + 1)), array<int>({k}, layout_for(seed + 2)));
}

template <class Backend>
void check_selection(const Backend& backend) {
  for_each_input(backend.longest, [&](std::size_t n, distribution kind, u64 seed) {
    selection_agrees<float>(backend, select_first{}, n, kind, seed);
    if constexpr (Backend::thorough) {
      selection_agrees<double>(backend, select_last{}, n, kind, seed + 1);
      selection_agrees<short>(backend, select_last{}, n, kind, seed + 2);
      selection_agrees<u8>(backend, select_first{}, n, kind, seed + 3);
      selection_agrees<u64>(backend, select_first{}, n, kind, seed + 4);
    }
    const std::size_t k = k_for(n, seed + 5);
    CAPTURE(k);
    agree(backend, select_pairs{}, array_of(random_below<u8>(n, 2, seed)), array_of(make_keys<int>(kind, n, seed)),
          array<u8>({k}), array<int>({k}), array<u64>({k}));
    if (n > 20000) return;
    const std::size_t rows = mix(seed) % (Backend::thorough && n < 300 ? 70 : 4);
    agree(backend, select_last{},
          array<int, 2>({rows, n}, layout_for(seed)).holding(make_keys<int>(kind, rows * n, seed)),
          array<int, 2>({rows, k}, layout_for(seed + 1)), array<u32, 2>({rows, k}, layout_for(seed + 2)));
  });
  for_each_segmentation<int>(backend, [&](const auto& offsets, std::size_t n, distribution kind, u64 seed) {
    const std::array extents{std::max<std::size_t>(offsets.extent[0], 1) - 1, k_for(100, seed + 2)};
    agree(backend, select_in_segments{}, offsets, array_of(make_keys<int>(kind, n, seed), layout_for(seed)),
          array<int, 2>(extents, layout_for(seed + 1)), array<u32, 2>(extents, layout_for(seed + 2)));
  });
}

template <class Backend>
void check_compared_selection(const Backend& backend) {
  for_each_input(std::min<std::size_t>(backend.longest, 300001), [&](std::size_t n, distribution kind, u64 seed) {
    const std::size_t k = k_for(n, seed);
    CAPTURE(k);
    agree(backend, select_by_lookup{}, array_of(random_permutation<u32>(n, seed), layout_for(seed)),
          array_of(make_keys<int>(kind, n, seed)), array<u32>({k}), array<int>({k}));
  });
}

}  // namespace test
