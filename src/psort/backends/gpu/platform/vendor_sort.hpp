// The radix sort of the platform's toolkit, on codes. It serves vendor(par_device), and long arrays of 1- and 2-byte
// keys, which it sorts in one or two passes.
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

}  // namespace psort::detail::gpu
