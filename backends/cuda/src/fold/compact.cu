#include <psort/backends/cuda/fold_few.cuh>

#include "fold/compact.hpp"
#include "intrinsics.cuh"

namespace psort::detail::cuda {
namespace {

template <class Word>
using code_for = std::conditional_t<sizeof(Word) == sizeof(u64), u64, u32>;

template <class Word>
__global__ __launch_bounds__(fold_threads, 4) void keep_heads_kernel(run_marks marks, line words, run_count runs,
                                                                     codec<code_for<Word>> coder, bool finds_heads) {
  using code = code_for<Word>;
  constexpr u32 rows = fold_rows<Word>;
  if (marks.skipped()) return;
  const u32 lane = threadIdx.x % warp_size;
  const auto at = [&](u64 i) {
    return reinterpret_cast<Word*>(words.data + static_cast<std::ptrdiff_t>(i) * words.stride);
  };
  const auto encode = [&](Word key) {
    return coder.is_float() ? coder.encode_float(code{key} << 8 * (sizeof(code) - sizeof(Word))) : code{key};
  };

  for_each_round<rows>(marks.length, [&](u64 round, u64 first) {
    const auto count = static_cast<u32>(smaller(marks.length - smaller(first, marks.length), rows * warp_size));
    Word items[rows] = {};
    PSORT_UNROLL
    for (u32 r = 0; r < rows; ++r) {
      if (r * warp_size + lane < count) items[r] = *at(first + r * warp_size + lane);
    }
    u32 own_marks = 0;
    if (!finds_heads) {
      own_marks = lane < rows ? load_marks(marks, first) : 0;
    } else if (count > 0) {
      // An earlier round never writes the key before this one's: it could only be its own place.
      code above = first > 0 ? encode(*at(first - 1)) : 0;
      PSORT_UNROLL
      for (u32 r = 0; r < rows; ++r) {
        const code own = encode(items[r]);
        const code before = __shfl_sync(~0U, lane == warp_size - 1 ? above : own, lane - 1);
        const u32 row = __ballot_sync(~0U, r * warp_size + lane < count && before != own);
        if (lane == r) own_marks = row;
        above = own;
      }
      if (first + lane == 0) own_marks |= 1;
      if (lane * warp_size < count) marks.heads[first / warp_size + lane] = own_marks;
    }

    const auto heads = group::words_for(warp_sum(static_cast<u32>(__popc(own_marks))));
    u64 place = before_warp(heads, marks.totals, round, group::add_counts{}).pair(0);
    const bool in_place = place == first;
    PSORT_UNROLL
    for (u32 r = 0; r < rows; ++r) {
      const u32 row = __shfl_sync(~0U, own_marks, r);
      const u64 target = place + __popc(row & lanes_up_to_own()) - 1;
      if ((row >> lane & 1) != 0 && !(in_place && target == first + r * warp_size + lane)) *at(target) = items[r];
      place += __popc(row);
    }
    if (lane == 0 && count > 0 && first + count == marks.length) runs.store(place);
  });
}

template <class Word>
void keep_words(const launcher& launch, const run_marks& marks, const line& words, const run_count& count,
                const codec<u64>* coder) {
  using code = code_for<Word>;
  constexpr int unused = 64 - 8 * sizeof(code);
  const codec<u64> wide = coder != nullptr ? *coder : codec<u64>{};
  const auto kernel = keep_heads_kernel<Word>;
  launch(kernel, launch.together(kernel, divide_up(marks.length, fold_threads * fold_rows<Word>), fold_threads), marks,
         words, count, {0, static_cast<code>(wide.infinity >> unused), 0}, coder != nullptr);
}

}  // namespace

void keep_heads(const launcher& launch, const run_marks& marks, const integer_line& words, const run_count& count,
                const codec<u64>* coder) {
  const auto keep = words.bytes == 8   ? keep_words<u64>
                    : words.bytes == 4 ? keep_words<u32>
                    : words.bytes == 2 ? keep_words<u16>
                                       : keep_words<u8>;
  keep(launch, marks, words.place, count, coder);
}

folder keys_only_folder() { return {nullptr, nullptr, launch_fold_few<u8, absent>}; }

}  // namespace psort::detail::cuda
