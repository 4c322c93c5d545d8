#include <psort/backends/gpu/leaf/short/segments.cuh>

namespace psort::detail::gpu::sample_sort {

template void launch_short_segments_of<item_kind<u32, no_payload, true>>(const launcher&, const problem&,
                                                                         const arrays&);

}  // namespace psort::detail::gpu::sample_sort
