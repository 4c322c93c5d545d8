// The radix sort of the platform's toolkit, on codes. It serves vendor(par_device).
#pragma once

#include <cstddef>
#include <psort/backends/gpu/runtime/launch.hpp>
#include <psort/base/flat_view.hpp>

namespace psort::detail::gpu {

// Each view is contiguous, and has a spare array of the same size. The indices have 0 bytes if there are none.
struct vendor_buffers {
  integer_view codes;
  std::byte* spare_codes;
  integer_view indices;
  std::byte* spare_indices;
  std::byte* temporary;
  std::size_t temporary_bytes;
};

// If `temporary` is null, this only sets `temporary_bytes`. Otherwise it sorts, and points the views at the results.
void vendor_sort(const launcher& launch, vendor_buffers& buffers, u64 count);

inline void sort_into_first_buffers(const launcher& launch, const vendor_buffers& first, u64 count) {
  if (launch.counted != nullptr) return void(++*launch.counted);
  vendor_buffers sorted = first;
  vendor_sort(launch, sorted, count);
  for (const auto& [from, to] : {std::pair(sorted.codes, first.codes), std::pair(sorted.indices, first.indices)}) {
    if (from.bytes > 0 && from.place.data != to.place.data)
      platform::copy(launch.operation, to.place.data, from.place.data, count * from.bytes, launch.stream);
  }
}

}  // namespace psort::detail::gpu
