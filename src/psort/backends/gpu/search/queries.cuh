// What the two kernels of the searches share.
#pragma once

#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/runtime/launch.hpp>
#include <psort/base/flat_view.hpp>

namespace psort::detail::gpu {

struct search_task {
  flat_view keys;
  flat_view queries;
  key_format format;
  u64 rows;
  u64 length;  // Of a row of the keys.
  u64 count;   // Of the queries in a row.
  integer_view positions;
  bool upper;
  bool has_tree = false;  // It then serves the queries unless they are local.

  // A narrow key fills the high bits.
  template <class Word>
  PSORT_DEVICE Word word_at(const flat_view& array, u64 i) const {
    std::byte* place = array.data + static_cast<std::ptrdiff_t>(i) * array.stride;
    if (sizeof(Word) == sizeof(u64) || format.bytes == sizeof(u32)) return *in_global<const Word>(place);
    return format.bytes == sizeof(u16) ? Word{*in_global<const u16>(place)} << 16
                                       : Word{*in_global<const u8>(place)} << 24;
  }

  // Whether neighbouring queries mostly lie close together, as sorted ones do. All warps look at the same ones.
  template <class Word>
  PSORT_DEVICE bool are_local() const {
    constexpr u64 distance = 100;
    const auto code_at = [&](u64 i) { return codec<Word>::of(format).encode(word_at<Word>(queries, i)); };
    const u64 i = (count - smaller(count, distance + 1)) * lane_rank() / warp_size;
    const Word own = code_at(i);
    const Word other = code_at(smaller(i + distance, count - 1));
    bool is_crossed = false;
    for (u32 lane = 0; lane < warp_size; ++lane) {
      const Word sample = shuffle_from(own, lane);
      is_crossed |= smaller(own, other) < sample && sample < larger(own, other);
    }
    return count_bits(ballot(is_crossed)) <= warp_size / 4;
  }
};

void search_in_windows(const launcher& launch, const search_task& task);

}  // namespace psort::detail::gpu
