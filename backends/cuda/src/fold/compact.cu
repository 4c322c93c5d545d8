#include <cooperative_groups.h>

#include <psort/backends/cuda/fold_few.cuh>

#include "fold/compact.hpp"
#include "intrinsics.cuh"

namespace psort::detail::cuda {
namespace {

template <class Word>
using code_for = std::conditional_t<sizeof(Word) == sizeof(u64), u64, u32>;

template <class Word>
__global__ __launch_bounds__(fold_threads,
                             up_to_blocks(5)) void keep_heads_kernel(run_marks marks, line words, run_count runs,
                                                                     codec<code_for<Word>> coder, bool finds_heads) {
  using code = code_for<Word>;
  constexpr u32 rows = fold_rows<Word>;
  if (marks.skipped()) return;
  if (grid_rank() == 0) *marks.barrier = 0;
  const u32 lane = threadIdx.x % warp_size;
  for_each_round<Word>(words, marks.length, [&](u64 round, const warp_stretch<Word>& items) {
    u32 own_marks = 0;
    const auto mark_by = [&](auto encode) {
      // An earlier round writes the key before this one's only with itself.
      const Word above = items.first > 0 ? *items.address(items.first - 1) : 0;
#pragma unroll 4
      for (u32 r = 0; r < rows; ++r) {
        const u32 i = r * warp_size + lane;
        const bool differs = i < items.count && encode(items[i]) != encode(i > 0 ? items[i - 1] : above);
        const u32 row = __ballot_sync(all_lanes, differs);
        if (lane == r) own_marks = row;
      }
      if (items.first + lane == 0) own_marks |= 1;
      if (lane * warp_size < items.count) marks.heads[items.first / warp_size + lane] = own_marks;
    };
    if (!finds_heads) {
      own_marks = lane < rows ? load_marks(marks, items.first) : 0;
    } else if (items.count > 0 && coder.is_float()) {
      mark_by([&](Word key) { return coder.encode_float(code{key} << 8 * (sizeof(code) - sizeof(Word))); });
    } else if (items.count > 0) {
      mark_by([](Word key) { return key; });
    }

    const u32 heads = warp_sum(static_cast<u32>(__popc(own_marks)));
    const auto before = before_thread(group::words_for(lane + 1 == warp_size ? heads : 0), marks.totals, round,
                                      group::add_counts{}, [] { cooperative_groups::this_grid().sync(); });
    const u64 place = before.pair(0);
    if (place != items.first || heads != items.count) items.store_marked(own_marks, place);
    if (lane == 0 && items.count > 0 && items.first + items.count == marks.length) runs.store(place + heads);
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

folder keys_only_folder() { return {nullptr, nullptr, launch_fold_few<u8, absent>, true}; }

}  // namespace psort::detail::cuda
