// The radix sort's kernel for keys of 4 bytes or fewer.
#include <psort/backends/gpu/partition/radix/passes.cuh>

namespace psort::detail::gpu::radix_sort {

template void run<u32>(const launcher&, const state&);

}  // namespace psort::detail::gpu::radix_sort
