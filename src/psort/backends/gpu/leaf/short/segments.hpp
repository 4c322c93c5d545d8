// The sort of short segments (segments.cuh). Its networks take long to compile, so each kind of item has a file.
#pragma once

#include <psort/backends/gpu/partition/sample/sample_sort.hpp>

namespace psort::detail::gpu::sample_sort {

template <class Kind>
void launch_short_segments_of(const launcher& launch, const problem& given, const arrays& data);

void launch_short_segments(const launcher& launch, const problem& given, const arrays& data);

}  // namespace psort::detail::gpu::sample_sort
