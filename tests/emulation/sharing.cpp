// A GPU that other work fills, so that only a few blocks of a launch are resident at a time, in any order.
#include "conformance/orderly.hpp"
#include "emulation/device.hpp"

using namespace test;

TEST_CASE("every operation ends and is right with 1, 2 and 3 resident blocks") {
  const emulated_device<false> small{SIZE_MAX};
  for (u64 seed = 0; seed < (quick() ? 3 : distributions + 2); ++seed) {
    CAPTURE(seed);
    gpu::emulated::most_resident = 1 + seed % 3;
    psort::detail::sampling_seed = seed;
    const auto kind = static_cast<distribution>(seed / 2 % distributions);
    const std::size_t n = (seed < 6 ? 61000 : 13000) + seed;
    const auto keys = array_of(make_keys<int>(kind, n, seed));
    agree(small, sort_all<>{}, keys, array<u32>({n}));
    agree(small, sort_all<>{}, array_of(make_keys<double>(kind, n, seed)));
    agree(small, sort_all<>{}, array_of(make_keys<float>(kind, 1100, seed)), array<u64>({1100}));
    agree(small, sort_segments{}, array_of(std::vector<int>{0, 9, 300, 1388, 3000, 12000}), keys, array<u32>({n}));
    agree(small, apply_order{}, array_of(random_permutation<int>(n, seed)), array<double, 2>({n, 3}));
    for (const std::size_t k : {20, 700}) agree(small, select_first{}, keys, array<int>({k}), array<int>({k}));
    for (const u64 distinct : {10, 5000}) {
      const auto few = array_of(random_below<int>(n, distinct, seed));
      fold_agrees(small, sort_and_sum{}, few, array<u64>({n}));
      fold_agrees(small, sort_and_compose{}, few, array<affine>({n}));
    }
    agree(small, sort_segments_by_digit{}, array_of(std::vector<int>{0, 9, 12000}),
          array_of(make_keys<u64>(kind, 12000, seed)), array<int>({12000}));
    agree(small, sort_pairs{}, keys, array_of(make_keys<short>(kind, n, seed)), array<int>({n}));
    const auto floats = array_of(make_keys<float>(kind, n, seed));
    const array<short> unused({n});
    merges_agree<falling>(small, floats, unused, array<int>({n}), seed);
    searches_agree<falling>(small, floats, unused, array_of(make_keys<float>(kind, 4000, seed + 1)),
                            array<short>({4000}), seed);
    short_rows_agree<int, double>(small, n, seed);
    runs_agree(small, sum_segments{}, {5, 9, 300, 1388, 3000, 12000}, seed, keys,
               array_of(random_below<double>(n, 9, seed)));
    const auto cells = make_orderly_keys<u32>(static_cast<disorder>(1 + seed % 5), n, n / 64, seed);
    agree(small, sort_into_bins{}, array<int>({n / 64 + 1}), array_of(cells), array<double, 2>({n, 3}));
  }
  gpu::emulated::most_resident = ~0U;
}

TEST_CASE("a merge in place overwrites no key that another tile has yet to read") {
  const emulated_device<false> small{SIZE_MAX};
  constexpr int n = 30000;
  array<short> unused({n});
  u64 seed = 0;
  for (const int middle : {3, 700, n / 2, n - 700}) {
    for (const distribution kind : {distribution::random, distribution::reversed, distribution::sorted}) {
      ++seed;
      CAPTURE(seed);
      gpu::emulated::most_resident = seed % 4 == 0 ? ~0U : seed % 4;
      psort::detail::sampling_seed = seed;
      const std::vector<int> offsets{2, middle, n - 1};
      auto keys = array_of(make_keys<float>(kind, n, seed));
      presort<falling>(offsets, keys, unused);
      agree(small, merge_all<falling>{}, array_of(offsets), keys, unused, array<int>({n}));
    }
  }
  gpu::emulated::most_resident = ~0U;
}
