// Sorts and selections of up to 2^26 keys. Where the reference would take minutes, CUB says what is right.
#define PSORT_NO_VENDOR_IN_KERNELS
#include <doctest/doctest.h>

#include <psort/backends/gpu/plan/tuning.hpp>
#include <psort/psort.hpp>

#include <psort/backends/gpu/partition/sample/planning.hpp>
#include <psort/backends/gpu/select/planning.hpp>
#include "device/cub_oracle.cuh"

namespace {

// Two cases build inputs that mislead psort's samples.
using psort::detail::gpu::sample_position;
using psort::detail::gpu::sample_sort::high_half_weight;
using psort::detail::gpu::sample_sort::scrambled;
constexpr test::u32 threshold_samples = psort::detail::gpu::tuning{}.most_selecting_threads * 8;

using test::cub_order;
using test::device_array;
using test::direction;
using test::distribution;
using test::failures_of;
using test::filled;
using test::misplaced;
using test::u32;
using test::u64;

// Keys from all over the type, each about `copies` times. Some have a twin that differs in its last bit, or in a bit
// that neither a bin nor a surrogate need show, and a few stand alone.
template <class Key>
__global__ void fill_with_copies(Key* keys, u64 count, u64 copies) {
  for (u64 i = u64{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += u64{gridDim.x} * blockDim.x) {
    const u64 random = test::mix(i + copies);
    const u64 value = random % (count / copies + 1);
    const u64 twin = value % 64 < 2 ? random >> 63 << value % 64 * 7 : 0;
    const u64 bits = i % 100003 == 0 ? random : test::mix(value) ^ twin;
    memcpy(keys + i, &bits, sizeof(Key));
  }
}

template <class Check>
void for_par_and_vendor(const Check& check) {
  {
    INFO("par");
    check(psort::par);
  }
  INFO("vendor(par)");
  check(psort::vendor(psort::par));
}

}  // namespace

TEST_CASE_TEMPLATE("the oracle orders zeros, infinities and NaNs as the contract says", Key, float, double) {
  const Key nan = std::numeric_limits<Key>::quiet_NaN();
  const Key infinity = std::numeric_limits<Key>::infinity();
  const device_array keys(std::vector<Key>{nan, 0.0, infinity, -nan, -0.0, -2, 0.0, -infinity, -1, nan});
  CHECK(cub_order(keys).read() == std::vector<u32>{7, 5, 8, 1, 4, 6, 2, 0, 3, 9});
  CHECK(cub_order<direction::descending>(keys).read() == std::vector<u32>{2, 1, 4, 6, 8, 5, 7, 0, 3, 9});
}

TEST_CASE_TEMPLATE("large: every distribution agrees with CUB", Key, int, float, u64, double) {
  for (const u64 count : {u64{60000}, u64{1} << 21, u64{9999991}, (u64{1} << 26) + 3}) {
    const filled<Key> given(count, distribution::equal, 0);
    const filled<Key> keys(count, distribution::equal, 0);
    const filled<u32> given_values(count, distribution::random, 0);
    const filled<u32> values(count, distribution::random, 0);
    for (int kind = 0; kind < test::distributions; ++kind) {
      CAPTURE(count);
      CAPTURE(kind);
      const auto refill = [&](const filled<Key>& target) { target.refill(static_cast<distribution>(kind), count); };
      refill(given);
      const auto ascending = cub_order(given);
      const auto descending = cub_order<direction::descending>(given);
      for_par_and_vendor([&](const auto& policy) {
        refill(keys);
        psort::argsort(policy, keys.span(), values.span());
        CHECK(values.differences(ascending) == 0);
        psort::argsort(policy, psort::descending(keys.span()), values.span());
        CHECK(values.differences(descending) == 0);

        values.refill(distribution::random, 0);
        psort::sort_by_key(policy, keys.span(), values.span());
        CHECK(misplaced(keys, given, ascending) == 0);
        CHECK(misplaced(values, given_values, ascending) == 0);

        refill(keys);
        psort::sort(policy, keys.span());
        CHECK(misplaced(keys, given, ascending) == 0);
        psort::sort(policy, psort::descending(keys.span()));  // The first sort left the ties in their given order.
        CHECK(misplaced(keys, given, descending) == 0);
      });
    }
  }
}

TEST_CASE_TEMPLATE("large: copies of wide keys agree with CUB", Key, int, float, u64) {
  for (const u64 count : {u64{70001}, u64{2500003}, u64{1} << 24}) {
    if (test::quick() && count != 70001 && (count != 2500003 || !std::is_same_v<Key, int>)) continue;
    const device_array<Key> given(count);
    const device_array<Key> keys(count);
    const filled<u32> order(count, distribution::equal, 0);
    for (u64 copies = 2; copies < count; copies = copies * (test::quick() ? 7 : 3) / 2) {
      CAPTURE(count);
      CAPTURE(copies);
      fill_with_copies<<<2048, 256>>>(given.data(), count, copies);
      const auto expected = cub_order(given);
      for_par_and_vendor([&](const auto& policy) {
        fill_with_copies<<<2048, 256>>>(keys.data(), count, copies);
        order.refill(distribution::equal, 0);
        psort::argsort(policy, keys.span(), order.span());
        CHECK(order.differences(expected) == 0);
        psort::sort(policy, keys.span());
        CHECK(misplaced(keys, given, expected) == 0);
      });
    }
  }
}

TEST_CASE("large: distinct keys that the sample's hash takes for copies") {
  std::vector<u64> given = test::random_permutation<u64>(300000, 1);
  for (u64& key : given) key = key << 32 | (high_half_weight * (0U - static_cast<u32>(key)));
  REQUIRE(scrambled(given[0]) == scrambled(given[1]));
  CHECK_NOTHROW(
      psort::sort_by_key(psort::validated(psort::par), device_array(given).span(), device_array(given).span()));
}

TEST_CASE_TEMPLATE("large: copies of wide keys in segments of every class", Key, int, double) {
  const u64 count = 40000;
  const device_array offsets(std::vector<int>{0, 300, 1388, 3000, 7352, 16056, 25000, 40000});
  const filled<Key> keys(count, distribution::equal, 0);
  const filled<u64> values(count, distribution::random, 0);
  for (u64 copies = 2; copies < count; copies *= test::quick() ? 5 : 2) {
    CAPTURE(copies);
    fill_with_copies<<<64, 256>>>(keys.data(), count, copies);
    CHECK_NOTHROW(psort::segmented_sort(psort::validated(psort::par), offsets.span(), keys.span(), values.span()));
  }
}

TEST_CASE_TEMPLATE("large: selection gives the front of CUB's order", Key, short, float, u64) {
  const u64 count = test::quick() ? 2100001 : 9999991;
  const filled<Key> keys(count, distribution::equal, 0);
  const filled<Key> out_keys(count, distribution::equal, 0);
  const filled<u32> indices(count, distribution::equal, 0);
  const auto check_fronts = [&] {
    const auto order = cub_order(keys);
    for_par_and_vendor([&](const auto& policy) {
      for (const u64 k : {u64{1}, u64{32}, u64{33}, u64{5000}, count / 2, count}) {
        CAPTURE(k);
        out_keys.refill(distribution::random, 1);
        indices.refill(distribution::equal, 0);
        psort::select_k(policy, keys.span(), psort::device_span(out_keys.data(), k),
                        psort::device_span(indices.data(), k));
        CHECK(failures_of(k, test::same_bits<u32>{indices.data(), order.data()}) == 0);
        CHECK(failures_of(k, test::taken_from<Key>{out_keys.data(), keys.data(), order.data()}) == 0);
      }
    });
  };
  for (int kind = 0; kind < (test::quick() ? 1 : test::distributions); ++kind) {
    CAPTURE(kind);
    keys.refill(static_cast<distribution>(kind), count);
    check_fronts();
  }
  // Samples that are all below the other keys, and all above them.
  for (const int sampled : {1, 20000}) {
    std::vector<Key> misleading = test::random_below<Key>(count, 999, 1);
    for (Key& key : misleading) key += 2;
    for (u32 drawn = threshold_samples; drawn >= threshold_samples / 8; drawn /= 2) {
      for (u32 s = 0; s < drawn; ++s) misleading[sample_position(s, drawn, count)] = static_cast<Key>(sampled);
    }
    keys.write(misleading);
    if (!test::quick()) check_fronts();
  }
}
