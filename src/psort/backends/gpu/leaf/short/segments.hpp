// The sort of short segments (segments.cuh). Its networks take long to compile, so each kind of item has a file.
#pragma once

#include <psort/backends/gpu/partition/sample/sample_sort.hpp>

namespace psort::detail::gpu::sample_sort {

template <class Word, bool HasPayload>
void launch_short_segments_of(const launcher& launch, const problem& given, const arrays& data);

inline void launch_short_segments(const launcher& launch, const problem& given, const arrays& data) {
  const bool is_wide = given.format.bytes == sizeof(u64);
  const auto chosen = given.payload_bytes > 0
                          ? (is_wide ? launch_short_segments_of<u64, true> : launch_short_segments_of<u32, true>)
                          : (is_wide ? launch_short_segments_of<u64, false> : launch_short_segments_of<u32, false>);
  chosen(launch, given, data);
}

}  // namespace psort::detail::gpu::sample_sort
