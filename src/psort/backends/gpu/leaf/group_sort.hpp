// The policies seq, warp and block, called from host code with built-in keys.
#pragma once

#include <psort/backends/gpu/merge/order_task.hpp>
#include <psort/base/key_type.hpp>

namespace psort::detail::gpu {

// Reads every built-in key as a 64-bit code, so that one kernel serves them all.
struct coded_keys {
  using item = u64;
  static constexpr bool coded = true;
  static constexpr bool built_in = true;

  integer_view keys;
  codec<u64> coder;

  PSORT_DEVICE u64 load(u64 i) const { return coder.encode(keys.load(i) << (64 - 8 * keys.bytes)); }
  PSORT_DEVICE bool less(u64 a, u64 b) const { return a < b; }
};

void find_with_group(const coded_keys& keys, const order_task& task);
void find_with_vendor_group(const coded_keys& keys, const order_task& task);

}  // namespace psort::detail::gpu
