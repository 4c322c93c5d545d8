// This file must not see segments.cuh: it would compile every kernel again.
#include <psort/backends/gpu/leaf/short/segments.hpp>

namespace psort::detail::gpu::sample_sort {
namespace {

template <class Word>
auto short_segments_launcher(const problem& given) {
  if (given.payload_bytes == sizeof(u64)) return launch_short_segments_of<item_kind<Word, u64, true>>;
  if (given.payload_bytes > 0) return launch_short_segments_of<item_kind<Word, Word, true>>;
  return given.format.exponent > 0 ? launch_short_segments_of<item_kind<Word, no_payload, true>>
                                   : launch_short_segments_of<item_kind<Word, no_payload, false>>;
}

}  // namespace

void launch_short_segments(const launcher& launch, const problem& given, const arrays& data) {
  const bool is_wide = given.format.bytes == sizeof(u64);
  (is_wide ? short_segments_launcher<u64>(given) : short_segments_launcher<u32>(given))(launch, given, data);
}

}  // namespace psort::detail::gpu::sample_sort
