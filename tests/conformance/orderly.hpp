// The conformance of the sorts on keys that are nearly in order.
#pragma once

#include "conformance/copies.hpp"
#include "conformance/key_forms.hpp"
#include "support/orderly_inputs.hpp"

namespace test {

template <class Backend>
void check_orderly_keys(const Backend& backend, std::size_t least) {
  for (u64 seed = 0; seed < 2 * disorders; ++seed) {
    const auto kind = static_cast<disorder>(seed % disorders);
    const std::size_t n = least + mix(seed) % least;
    const u64 cells = seed < disorders ? n / 64 : 4 * n;
    CAPTURE(seed);
    psort::detail::sampling_seed = seed;
    const auto keys = [&]<class Key>(Key /*type*/) { return array_of(make_orderly_keys<Key>(kind, n, cells, seed)); };
    agree(backend, sort_all<>{}, keys(u32{}), array<u32>({n}));
    agree(backend, sort_all<>{}, keys(double{}));
    agree(backend, find_order{}, keys(std::int64_t{}), array<int>({n}, layout_for(seed)));
    agree(backend, sort_with_order{}, keys(float{}), array<std::int64_t>({n}),
          array<float, 3>({n, 2, seed % 4}, layout_for(seed)), array<three_bytes>({n}));
    if (kind == disorder::one_high_key) continue;
    agree(backend, bin_copies{}, array<u32>({cells + 1}), keys(u32{}), array<u32>({n}),
          array<float, 2>({n, 1 + seed % 3 * 5}, layout_for(seed)),
          array<float, 2>({n, 1 + seed % 3 * 5}, layout_for(seed + 1)));
    agree(backend, sort_into_bins{}, array<int>({cells + 1}), keys(u32{}),
          array<double, 2>({n, seed % 5 == 1 ? 20U : 3U}, layout_for(seed + 1)));
  }
}

// A GPU moves such structures through its radix passes, of which the ranges of the cells ask for 0 to 4. With
// `only_spread`, the cells are only those that may go by a prefix.
template <class Backend>
void check_whole_structures(const Backend& backend, std::size_t n, bool only_spread = false) {
  const auto copy_items = [](const auto& policy, auto from, auto to) {
    psort::sort(policy, by_cell::keys(psort::copy_into(from, to)));
  };
  u64 seed = 0;
  const auto check = [&](const std::vector<u32>& cells, u64 bins) {
    if (only_spread && bins < u64{1} << 30) return;
    ++seed;
    CAPTURE(seed);
    std::vector<body> items = make_items<body>(static_cast<distribution>(seed % distributions), n, seed);
    for (std::size_t i = 0; i < n; ++i) items[i].cell = cells[i];
    agree(backend, sort_form<by_cell>{}, array_of(items));
    agree(backend, sort_form<by_falling_mass>{}, array_of(items));
    agree(backend, copy_items, array_of(items), array<body>({n}));
    if (bins < n && seed % 2 == 0) agree(backend, bin_form<by_cell>{}, array<int>({bins + 1}), array_of(items));
    if (bins < n && seed % 2 == 1)
      agree(backend, bin_form<by_cell>{}, array<int>({bins + 1}), array_of(items), array<body>({n}));
  };
  for (const int bits : {0, 5, 5, 12, 20, 32}) check(random_below<u32>(n, u64{1} << bits, seed), u64{1} << bits);
  // The keys of one prefix are too many for a leaf, but too few for a sample to show it.
  std::vector<u32> clustered = random_below<u32>(n, u64{1} << 32, seed);
  for (std::size_t i = 0; i < std::max<std::size_t>(n / 300, 700); ++i) clustered[i] = 1000000 + mix(i) % 99;
  check(clustered, u64{1} << 32);
  for (const disorder kind : {disorder::none, disorder::time_step, disorder::time_step, disorder::interleaved})
    check(make_orderly_keys<u32>(kind, n, n / 64, seed), n / 64);
}

// The radix sort of an H100 takes 17 or 18 bits in two passes.
template <class Backend>
void check_wide_digits(const Backend& backend, std::size_t n) {
  u64 seed = 0;
  for (const u32 varying : {~0U, 0x1ffU << 5, 0x1ffU << 14, 0x4020U, 0U}) {
    CAPTURE(varying);
    std::vector<int> keys = make_keys<int>(distribution::random, n, ++seed);
    for (int& key : keys) key = static_cast<int>(key & (varying | 0x8000001fU));
    seed % 2 == 1 ? agree(backend, sort_form<by_middle_bits>{}, array_of(keys), array<u32>({n}))
                  : agree(backend, copy_form<by_middle_bits>{}, array_of(keys), array<int>({n}), array<u32>({n}),
                          array<u32>({n}));
  }
  const auto by_top_bits = [](const auto& policy, auto keys, auto values) {
    psort::sort_by_key(policy, psort::descending(psort::key_bits(keys, 15, 32)), values);
  };
  agree(backend, by_top_bits, array_of(make_keys<int>(distribution::random, n, 0)), array<u32>({n}));
}

}  // namespace test
