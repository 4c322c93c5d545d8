// Arrays of 2^31 elements and more. Arithmetic says what is right.
#define PSORT_NO_VENDOR_IN_KERNELS
#include <doctest/doctest.h>

#include <psort/psort.hpp>

#include "device/arrays.cuh"
#include "support/messages.hpp"
#include "support/skip.hpp"

namespace {

using test::device_array;
using test::distribution;
using test::failures_of;
using test::filled;
using test::u32;
using test::u64;

// Strictly increasing in (key, index), with every key from where its index says: so a permutation, sorted and stable.
template <class Key>
struct stably_sorted {
  const Key* keys;
  const u64* order;
  u64 count;
  distribution kind;
  __device__ bool operator()(u64 i) const {
    if (order[i] >= count || keys[i] != static_cast<Key>(test::key_bits(kind, order[i], count, sizeof(Key) * 8, 0, 1)))
      return false;
    return i == 0 || keys[i - 1] < keys[i] || (keys[i - 1] == keys[i] && order[i - 1] < order[i]);
  }
};

struct ascends {
  const signed char* keys;
  __device__ bool operator()(u64 i) const { return keys[i] <= keys[i + 1]; }
};

__global__ void eight_keys(test::u8* keys, u32* ones, u64 count, bool mixed) {
  for (u64 i = u64{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += u64{gridDim.x} * blockDim.x) {
    keys[i] = static_cast<test::u8>(mixed ? i % 8 : i >> 28);
    ones[i] = 1;
  }
}

struct has_an_eighth {
  const test::u8* keys;
  const u32* counts;
  __device__ bool operator()(u64 i) const { return keys[i] == i && counts[i] == 1U << 28; }
};

// Row i of the values holds the key of row i, seven times.
struct rows_follow_keys {
  const int* keys;
  double* values;
  bool fills;
  __device__ bool operator()(u64 i) const {
    bool follows = fills || i == 0 || keys[i - 1] <= keys[i];
    for (u64 c = 0; c < 7; ++c) {
      if (fills) values[7 * i + c] = keys[i];
      follows &= values[7 * i + c] == keys[i];
    }
    return follows;
  }
};

std::size_t free_bytes() {
  psort::release_memory();
  return test::free_device_bytes();
}

constexpr u64 huge = (u64{1} << 32) + 5;

}  // namespace

TEST_CASE("huge: a fold and a selection of 2^31 items with 8 keys") {
  const u64 count = u64{1} << 31;
  if (free_bytes() < 28 * count) return test::skip("too little free memory on the GPU");
  const device_array<test::u8> keys(count);
  const device_array<u32> ones(count);
  for (const bool sorts : {true, false}) {
    eight_keys<<<2048, 256>>>(keys.data(), ones.data(), count, sorts);
    const device_array<u32> indices(2);
    psort::select_k(psort::par, psort::descending(keys.span()), device_array<test::u8>(2).span(), indices.span());
    CHECK(indices.read() == (sorts ? std::vector<u32>{7, 15} : std::vector<u32>{7U << 28, (7U << 28) + 1}));
    CHECK((sorts ? psort::sort_reduce_by_key(psort::par, keys.span(), ones.span())
                 : psort::reduce_by_key(psort::par, keys.span(), ones.span())) == 8);
    CHECK(failures_of(8, has_an_eighth{keys.data(), ones.data()}) == 0);
  }
}

TEST_CASE("huge: one-byte keys past 2^32, and a failed allocation") {
  if (free_bytes() < 14 * huge) return test::skip("too little free memory on the GPU");
  const filled<signed char> keys(huge, distribution::random, 1);
  const filled<signed char> expected(huge, distribution::random, 1);
  const device_array offsets(std::vector<u64>{0, huge});
  {
    const device_array<std::byte> nearly_all(free_bytes() - huge);
    CHECK(
        test::error_of([&] { psort::sort(psort::par, keys.span()); }).starts_with("psort::sort: out of device memory"));
    CHECK(keys.differences(expected) == 0);
    CHECK(test::free_device_bytes() > huge - huge / 8);
  }
  psort::sort(psort::par, keys.span());
  CHECK(failures_of(huge - 1, ascends{keys.data()}) == 0);
  psort::segmented_sort(psort::par, offsets.span(),
                        expected.span());  // By psort's own kernels, where the first is CUB's.
  CHECK(keys.differences(expected) == 0);
}

TEST_CASE("huge: the order of 2^31 + 5 keys") {
  const u64 count = huge / 2 + 3;
  if (free_bytes() < 28 * count) return test::skip("too little free memory on the GPU");
  const filled<u32> keys(count, distribution::bell, 1);
  const device_array<u64> order(count);
  psort::sort_by_key(psort::par, keys.span(), psort::order_into(order.span()));
  CHECK(failures_of(count, stably_sorted<u32>{keys.data(), order.data(), count, distribution::bell}) == 0);
}

TEST_CASE("huge: an int and 7 doubles that fill 70% of the GPU") {
  const std::size_t before = free_bytes();
  const u64 count = before / 10 * 7 / 60;
  const filled<int> keys(count, distribution::random, 1);
  const device_array<double> values(7 * count);
  CHECK(failures_of(count, rows_follow_keys{keys.data(), values.data(), true}) == 0);
  psort::sort_by_key(psort::par, keys.span(), psort::device_span(values.data(), count, 7));
  CHECK(failures_of(count, rows_follow_keys{keys.data(), values.data(), false}) == 0);
}
