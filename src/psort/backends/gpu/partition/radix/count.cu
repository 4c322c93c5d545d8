// The first step of the radix sort: count the values of each digit, and clear the statuses of the first pass.
#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/partition/radix/radix_sort.hpp>

namespace psort::detail::gpu::radix_sort {
namespace {

constexpr u32 threads = 512;
constexpr int batch = 16;  // Loads in flight.

// The key stands in the high bits.
template <class Key>
PSORT_DEVICE u32 key_at(const state& given, const Key* keys, u32 i) {
  if constexpr (std::is_same_v<Key, element>) {
    return keys[i].words[given.key_word];
  } else {
    return u32{keys[i]} << (32 - 8 * sizeof(Key));
  }
}

template <class Key, u32 Bits = 8>
PSORT_KERNEL(threads, up_to_blocks(3, threads))
void count_kernel(PSORT_GRID_CONSTANT state given) {
  await_previous_kernel();
  constexpr u32 values = 1 << Bits;
  constexpr u32 end_digit = digits * digit_values / values;
  PSORT_SHARED(counts, u32[digits * digit_values]);
  if (*given.skip != 0) return;
  for (u32 i = thread_rank(); i < digits * digit_values; i += threads) counts[i] = 0;
  for (u64 i = grid_rank(); i < u64{given.tiles} * values; i += grid_threads()) given.statuses[0][i] = 0;
  sync_block();

  constexpr u32 lowest_digit = digits - smaller(sizeof(Key), digits);
  const auto digit_of = [&](u32 code, u32 d) {
    return code >> (Bits * d + (Bits == 8 ? 0 : given.lowest_bit)) & (values - 1);
  };
  const prefix_map prefix = given.totals->prefix;
  // From the end, so that the first pass finds the start of the keys in L2.
  constexpr u32 share = batch * warp_size;
  const u32 shares = divide_up(given.count, share);
  for (auto s = static_cast<u32>(grid_rank() / warp_size); s < shares;
       s += static_cast<u32>(grid_threads() / warp_size)) {
    const u32 first = (shares - 1 - s) * share;
    const Key* keys = static_cast<const Key*>(given.input.keys) + first;
    if (given.count - first < share) {
      for (u32 i = lane_rank(); i < given.count - first; i += warp_size) {
        u32 code = key_at(given, keys, i);
        prefix.with_digits<sizeof(Key) >= 4 && Bits == 8>(given.coder, [&](auto digits_of) { code = digits_of(code); });
        for (u32 d = lowest_digit; d < end_digit; ++d) atomic_add(&counts[d * values + digit_of(code, d)], 1);
      }
      continue;
    }
    u32 codes[batch];
    PSORT_UNROLL
    for (int i = 0; i < batch; ++i) codes[i] = key_at(given, keys + lane_rank(), i * warp_size);
    prefix.with_digits<sizeof(Key) >= 4 && Bits == 8>(given.coder, [&](auto digits_of) {
      PSORT_UNROLL
      for (u32& code : codes) code = digits_of(code);
    });
    const u32 common = shuffle_from(codes[0], 0);
    u32 differences = 0;
    PSORT_UNROLL
    for (const u32 code : codes) differences |= code ^ common;
    PSORT_UNROLL
    for (u32 d = lowest_digit; d < end_digit; ++d) {
      if (any_lane(digit_of(differences, d) != 0)) {
        PSORT_UNROLL
        for (const u32 code : codes) atomic_add(&counts[d * values + digit_of(code, d)], 1);
      } else if (lane_rank() == 0) {
        atomic_add(&counts[d * values + digit_of(common, d)], share);
      }
    }
  }
  sync_block();
  for (u32 i = thread_rank(); i < digits * digit_values; i += threads) {
    if (const u32 count = counts[i]; count > 0) atomic_add(&given.totals->counts[i], count);
  }
}

}  // namespace

void count_digits(const launcher& launch, const state& given) {
  const auto kernel = given.has_elements      ? count_kernel<element>
                      : given.has_wide_digits ? count_kernel<u32, wide_bits>
                      : given.key_bytes == 4  ? count_kernel<u32>
                      : given.key_bytes == 2  ? count_kernel<u16>
                                              : count_kernel<u8>;
  launch.chained(kernel, {smaller(divide_up(given.count, threads * batch), 3 * launch.device->processors), threads},
                 given);
}

}  // namespace psort::detail::gpu::radix_sort
