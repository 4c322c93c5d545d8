// For the kernels that take only contiguous scalars of 4 or 8 bytes, and leave other keys to a general way.
#pragma once

#include <psort/base/flat_view.hpp>
#include <psort/base/key_type.hpp>

#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/base/raw_array.hpp>

namespace psort::detail::gpu {

inline bool is_array_of_words(const raw_array& array) {
  const flat_view place = flat_view_of(array, false);
  return array.elements() == array.extent[0] && array.element_bytes >= sizeof(u32) &&
         place.unit(array.element_bytes) == array.element_bytes && place.is_contiguous(array.element_bytes);
}

// Calls `work(encode)`, which is compiled once for integers and once for floats.
template <class Word, class Work>
PSORT_DEVICE void with_encoder(const codec<Word>& coder, const Work& work) {
  if (coder.is_float()) return work([&](Word key) { return coder.encode_float(key); });
  work([&](Word key) { return key ^ coder.flip; });
}

}  // namespace psort::detail::gpu
