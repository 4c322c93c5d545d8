// The conformance of the sorts, of permute and of gather.
#pragma once

#include "conformance/agree.hpp"

#if defined(PSORT_TEST_HALF_TYPES) && defined(PSORT_HAS_HIP)
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#elif defined(PSORT_TEST_HALF_TYPES)
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace test {

template <class Key, bool Descending = false, class... Values, class Backend>
void keys_agree(const Backend& backend, std::size_t longest) {
  INFO(sizeof(Key), "-byte keys, ", sizeof...(Values), " values, descending: ", Descending);
  for_each_input(std::min(longest, backend.longest), [&](std::size_t n, distribution kind, u64 seed) {
    agree(backend, sort_all<Descending>{}, array_of(make_keys<Key>(kind, n, seed), layout_for(seed)),
          array<Values>({n})...);
  });
}

template <class... Keys, class Backend>
void key_types_agree(const Backend& backend) {
  (keys_agree<Keys>(backend, 131073), ...);
  (keys_agree<Keys, true, u32>(backend, 131073), ...);
}

template <class Backend>
void check_key_types(const Backend& backend) {
  keys_agree<int>(backend, SIZE_MAX);
  keys_agree<float, true>(backend, SIZE_MAX);
  keys_agree<std::int64_t, true>(backend, SIZE_MAX);
  keys_agree<u32, false, u32>(backend, SIZE_MAX);
  keys_agree<double, false, double>(backend, SIZE_MAX);
  if constexpr (Backend::thorough) {
    key_types_agree<bool, signed char, u8, short, u16, colour, u64, double>(backend);
    keys_agree<float, false, double>(backend, SIZE_MAX);
#ifdef PSORT_TEST_HALF_TYPES
    key_types_agree<psort::detail::vendor_half, psort::detail::vendor_bfloat16>(backend);
#endif
  }
}

template <class Backend>
void check_values(const Backend& backend) {
  for_each_input(std::min<std::size_t>(backend.longest, 100000), [&](std::size_t n, distribution kind, u64 seed) {
    agree(backend, sort_with_order{}, array_of(make_keys<short>(kind, n, seed), layout_for(seed)),
          array<std::int64_t>({n}, layout_for(seed + 1)), array<float, 3>({n, 2, seed % 4}, layout_for(seed + 2)),
          array<three_bytes>({n}));
    agree(backend, find_order{}, array_of(make_keys<float>(kind, n, seed), layout_for(seed)),
          array<int>({n}, layout_for(seed + 1)));
    if constexpr (Backend::thorough) {
      agree(backend, sort_all<>{}, array_of(make_keys<u32>(kind, n, seed)), array<particle>({n}),
            array<u16, 2>({n, seed % 80}, layout_for(seed)));
    }
  });
}

template <class Backend>
void check_bounds(const Backend& backend) {
  for_each_input(256, [&](std::size_t n, distribution kind, u64 seed) {
    const auto keys = array_of(make_keys<u32>(kind, n, seed), layout_for(seed));
    agree(backend, sort_bounded<256>{}, keys);
    if (n <= 27) agree(backend, sort_bounded<27>{}, keys, array<float>({n}));
  });
}

template <class Backend>
void check_segments(const Backend& backend) {
  for_each_segmentation<int>(backend, [&](const array<int>& offsets, std::size_t n, distribution kind, u64 seed) {
    agree(backend, sort_segments_with_order{}, offsets, array_of(make_keys<float>(kind, n, seed), layout_for(seed)),
          array<u32>({n}));
    if constexpr (Backend::thorough) {
      agree(backend, sort_segments{}, offsets, array_of(make_keys<int>(kind, n, seed)));
      agree(backend, sort_segments{}, offsets, array_of(make_keys<float>(kind, n, seed)));
      agree(backend, sort_segments{}, offsets, array_of(make_keys<u64>(kind, n, seed)));
      agree(backend, sort_segments{}, offsets, array_of(make_keys<double>(kind, n, seed)));
      agree(backend, sort_segments{}, offsets, array_of(make_keys<int>(kind, n, seed)), array<double>({n}));
      agree(backend, sort_segments{}, offsets, array_of(make_keys<u64>(kind, n, seed)), array<float>({n}));
      agree(backend, sort_segments{}, offsets, array_of(make_keys<double>(kind, n, seed)), array<u64>({n}));
      agree(backend, sort_segments{}, offsets, array_of(make_keys<signed char>(kind, n, seed)),
            array<float, 2>({n, 3}));
    }
  });
}

template <class Backend>
void check_rows(const Backend& backend) {
  for_each_input(std::min<std::size_t>(backend.longest / 4, 20000), [&](std::size_t n, distribution kind, u64 seed) {
    const std::size_t rows = mix(seed) % (Backend::thorough && n < 300 ? 70 : 4);
    agree(backend, sort_each_row{},
          array<int, 2>({rows, n}, layout_for(seed)).holding(make_keys<int>(kind, rows * n, seed)),
          array<u32, 2>({rows, n}, layout_for(seed + 1)), array<short, 3>({rows, n, 2}, layout_for(seed + 2)));
  });
}

template <class Backend>
void check_bins(const Backend& backend) {
  for_each_input(std::min<std::size_t>(backend.longest, 300001), [&](std::size_t n, distribution /*kind*/, u64 seed) {
    const std::size_t bins = 1 + (mix(seed) % (3 * n + 1) >> seed % 8);
    agree(backend, sort_into_bins{}, array<u64>({bins + 1}, layout_for(seed)),
          array_of(random_below<int>(n, bins, seed)), array<float>({n}));
    if (n % 3 == 0) {
      agree(backend, order_living{static_cast<int>(n / 5), static_cast<int>(n - n / 7)}, array<int>({bins / 2 + 1}),
            array_of(random_below<int>(n, bins, seed)), array<int>({n}));
    }
  });
}

template <class Backend>
void check_wide_rows(const Backend& backend, std::size_t columns) {
  for (const layout order : {layout::right, layout::left, layout::strided}) {
    agree(backend, apply_order{}, array_of(random_permutation<int>(37, 1)), array<double, 2>({37, columns}, order),
          array<three_bytes, 3>({37, 90, 3}, order));
    agree(backend, sort_segments{}, array_of(std::vector<int>{2, 30, 36}), array_of(random_below<int>(37, 9, 2)),
          array<float, 2>({37, 700}, order));
  }
}

template <class Backend>
void check_moves(const Backend& backend) {
  for_each_input(std::min<std::size_t>(backend.longest, 100000), [&](std::size_t n, distribution /*kind*/, u64 seed) {
    if (n <= backend.longest_permute) {
      agree(backend, apply_order{}, array_of(random_permutation<int>(n, seed), layout_for(seed)),
            array<double, 2>({n, 5}, layout_for(seed + 1)), array<three_bytes>({n}));
    }
    const std::size_t sources = n / 2 + 1;
    agree(backend, copy_by_order{}, array_of(random_below<u64>(n, sources, seed)),
          array<short, 3>({sources, 2, 3}, layout_for(seed)), array<short, 3>({n, 2, 3}, layout_for(seed + 1)));
    std::vector<int> places = random_permutation<int>(n, seed);
    places.resize(std::min(n, sources));
    agree(backend, copy_to_order{}, array_of(places, layout_for(seed)),
          array<short, 3>({places.size(), 2, 3}, layout_for(seed)), array<short, 3>({n, 2, 3}, layout_for(seed + 1)));
  });
}

template <class Backend>
void check_comparators(const Backend& backend) {
  for_each_input(std::min<std::size_t>(backend.longest, 300001), [&](std::size_t n, distribution kind, u64 seed) {
    const std::vector<int> ranks = make_keys<int>(kind, n, seed);
    agree(backend, sort_by_lookup{}, array_of(random_permutation<u32>(n, seed), layout_for(seed)), array_of(ranks),
          array<float>({n}));
    std::vector<record> records(n);
    for (std::size_t i = 0; i < n; ++i) records[i] = {ranks[i], {static_cast<int>(i)}};
    agree(backend, sort_all<true>{}, array_of(records));
    agree(backend, sort_by_digit_then{}, array_of(make_keys<u64>(kind, n, seed)),
          array_of(make_keys<float>(distribution::special, n, seed), layout_for(seed)), array<u16>({n}));
  });
  for_each_segmentation<u64>(backend, [&](const array<u64>& offsets, std::size_t n, distribution kind, u64 seed) {
    agree(backend, sort_segments_by_digit{}, offsets, array_of(make_keys<u64>(kind, n, seed)),
          array<std::int64_t>({n}));
  });
}

template <class Backend>
void check_tuples(const Backend& backend) {
  for_each_input(std::min<std::size_t>(backend.longest, 300001), [&](std::size_t n, distribution kind, u64 seed) {
    const auto ties =
        array_of(make_keys<short>(seed % 2 == 0 ? kind : distribution::special, n, seed), layout_for(seed));
    agree(backend, sort_pairs{}, ties, array_of(make_keys<float>(kind, n, seed + 1)), array<int>({n}));
    agree(backend, find_pair_order{}, ties, array_of(make_keys<double>(kind, n, seed + 1)), array<u64>({n}));
    if constexpr (Backend::thorough) {
      agree(backend, sort_pairs{}, ties, array_of(make_keys<int>(kind, n, seed + 1)), array<int>({n}));
      agree(backend, sort_pairs{}, array_of(make_keys<bool>(kind, n, seed)), ties);
      const std::size_t rows = n / 100;
      const auto in_rows = [&]<class T>(T, u64 salt) {
        return array<T, 2>({rows, 100}, layout_for(seed + salt)).holding(make_keys<T>(kind, rows * 100, seed + salt));
      };
      agree(backend, sort_pair_rows{}, in_rows(u8{}, 0), in_rows(int{}, 1), in_rows(int{}, 2));
      agree(backend, sort_pair_rows{}, in_rows(u8{}, 0), in_rows(u64{}, 1), in_rows(int{}, 2));
    }
  });
  for_each_segmentation<u32>(backend, [&](const array<u32>& offsets, std::size_t n, distribution kind, u64 seed) {
    const auto ties = array_of(make_keys<double>(distribution::special, n, seed), layout_for(seed));
    const auto small = array_of(random_below<u8>(n, 3, seed + 1));
    agree(backend, sort_tuple_segments{}, offsets, array<int>({n}), ties, small,
          array_of(make_keys<int>(kind, n, seed)));
    if constexpr (Backend::thorough) {
      agree(backend, sort_tuple_segments{}, offsets, array<int>({n}), small, array_of(make_keys<int>(kind, n, seed)));
    }
  });
}

}  // namespace test
