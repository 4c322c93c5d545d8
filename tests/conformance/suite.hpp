// The conformance suite: a backend must give the bits that `reference` gives. A backend has
//
//   longest, longest_permute      the longest arrays to try
//   thorough                      whether to try every key type; each costs a kernel where sorts are templates
//   run(operation, arrays...)     calls operation(policy, views...), and leaves the results in the arrays
//
// and PSORT_CONFORMANCE("name", backend) instantiates the suite for it.
#pragma once

#include <doctest/doctest.h>

#include <cstdint>

#include "conformance/known_answers.hpp"
#include "conformance/operations.hpp"
#include "support/inputs.hpp"

#ifdef PSORT_TEST_HALF_TYPES
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace test {

enum class colour : std::int16_t {};

struct particle {
  double fields[12];
};

struct three_bytes {
  char bytes[3];
};

template <class Backend, class Operation, class... Arrays>
void agree(const Backend& backend, Operation operation, Arrays... actual) {
  [&](Arrays... expected) {
    operation(psort::reference, expected.on_host()...);
    backend.run(operation, actual...);
    int argument = 0;
    const auto compare = [&](const auto& found, const auto& wanted) {
      CAPTURE(argument);
      const auto first_wrong_byte = std::ranges::mismatch(found.storage, wanted.storage).in1 - found.storage.begin();
      REQUIRE(first_wrong_byte == std::ssize(found.storage));
      ++argument;
    };
    (compare(actual, expected), ...);
  }(actual...);
}

// Calls `visit(length, distribution, seed)`: every length with random and special keys, and with two more in turn.
template <class Visit>
void for_each_input(std::size_t longest, Visit visit) {
  u64 seed = longest;
  for (const std::size_t length : lengths_up_to(longest)) {
    for (int k = quick() || length > 20000 ? 2 : 0; k < 4; ++k) {
      ++seed;
      const auto kind = static_cast<distribution>(k < 2 ? k : mix(seed) % distributions);
      CAPTURE(length);
      CAPTURE(kind);
      CAPTURE(seed);
      visit(length, kind, seed);
    }
  }
}

inline layout layout_for(u64 seed) { return static_cast<layout>(mix(seed + 99) % 4); }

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
    key_types_agree<__half, __nv_bfloat16>(backend);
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

// Segments of every length in turn, with empty ones among them and elements outside at both ends.
template <class Offset>
std::vector<Offset> make_offsets(std::size_t longest, u64 seed) {
  std::vector<Offset> offsets{static_cast<Offset>(seed % 3)};
  const std::vector<std::size_t> lengths = lengths_up_to(longest);
  for (const std::size_t i : random_permutation<std::size_t>(lengths.size(), seed)) {
    const std::size_t repeats = lengths[i] < 300 && longest > 5000 ? mix(seed + i) % 40 + 1 : 1;
    for (std::size_t r = 0; r < repeats; ++r) offsets.push_back(offsets.back() + static_cast<Offset>(lengths[i]));
  }
  return offsets;
}

// Segments of one length side by side, which psort sorts together, for every length that lanes of a warp sort.
inline std::vector<int> alike_offsets() {
  std::vector<int> offsets{0};
  for (int length = 1; length <= 257; length += quick() ? 19 : 1) {
    for (int copy = 0; copy < (length <= 64 ? 64 : 5); ++copy) offsets.push_back(offsets.back() + length);
  }
  return offsets;
}

// Calls `visit(offsets, length, distribution, seed)`.
template <class Offset, class Backend, class Visit>
void for_each_segmentation(const Backend& backend, Visit visit) {
  const std::size_t longest = std::min<std::size_t>(backend.longest / 4, 100000);
  for (u64 seed = 0; seed < (quick() ? 2 : Backend::thorough ? distributions : 3); ++seed) {
    CAPTURE(seed);
    const std::vector<Offset> offsets = make_offsets<Offset>(longest, seed);
    visit(array_of(offsets, layout_for(seed)), offsets.back() + seed % 2, static_cast<distribution>(seed), seed);
  }
  if constexpr (Backend::thorough && std::is_same_v<Offset, int>) {
    for (const distribution kind : {distribution::plain_numbers, distribution::special}) {
      visit(array_of(alike_offsets()), alike_offsets().back(), kind, 4);
    }
  }
  for (const std::vector<Offset>& none : {std::vector<Offset>{}, {2}, {3, 3, 3}})
    visit(array_of(none), 5, distribution::random, 0);
  visit(array_of(std::vector<Offset>{0, 0}), 0, distribution::random, 0);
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
  });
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
  });
  for_each_segmentation<u64>(backend, [&](const array<u64>& offsets, std::size_t n, distribution kind, u64 seed) {
    agree(backend, sort_segments_by_digit{}, offsets, array_of(make_keys<u64>(kind, n, seed)),
          array<std::int64_t>({n}));
  });
}

}  // namespace test

// Built-in keys, which on the device need no nvcc.
#define PSORT_CONFORMANCE_BUILT_IN(name, ...)                                   \
  TEST_CASE(name ": known answers") { test::check_known_answers(__VA_ARGS__); } \
  TEST_CASE(name ": key types") { test::check_key_types(__VA_ARGS__); }         \
  TEST_CASE(name ": values") { test::check_values(__VA_ARGS__); }               \
  TEST_CASE(name ": at_most") { test::check_bounds(__VA_ARGS__); }              \
  TEST_CASE(name ": segments") { test::check_segments(__VA_ARGS__); }           \
  TEST_CASE(name ": rows") { test::check_rows(__VA_ARGS__); }                   \
  TEST_CASE(name ": bins") { test::check_bins(__VA_ARGS__); }                   \
  TEST_CASE(name ": permute and gather") { test::check_moves(__VA_ARGS__); }

#define PSORT_CONFORMANCE_COMPARED(name, ...) \
  TEST_CASE(name ": comparators") { test::check_comparators(__VA_ARGS__); }

#define PSORT_CONFORMANCE(name, ...)            \
  PSORT_CONFORMANCE_BUILT_IN(name, __VA_ARGS__) \
  PSORT_CONFORMANCE_COMPARED(name, __VA_ARGS__)
