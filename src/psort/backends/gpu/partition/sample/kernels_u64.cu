// The sample sort's kernels for keys of 8 bytes.
#include <psort/backends/gpu/partition/sample/partition.cuh>

namespace psort::detail::gpu::sample_sort {

template kernel_set kernels_for<u64, no_payload, false>();
template kernel_set kernels_for<u64, no_payload, true>();
template kernel_set kernels_for<u64, u32, true>();
template kernel_set kernels_for<u64, u64, true>();

}  // namespace psort::detail::gpu::sample_sort
