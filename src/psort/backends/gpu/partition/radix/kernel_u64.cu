// The radix sort's kernel for keys of 8 bytes.
#include <psort/backends/gpu/partition/radix/passes.cuh>

namespace psort::detail::gpu::radix_sort {

template void run<u64>(const launcher&, const state&);

}  // namespace psort::detail::gpu::radix_sort
