// Stream compaction: moving the first key of each run to the front of the array, in place. It works on the same tiles
// as the segmented reduction (segmented_reduce.cuh).
#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/reduce/hash_fold.cuh>
#include <psort/backends/gpu/reduce/kernels.hpp>

namespace psort::detail::gpu {
namespace {

// Moves those of this lane's keys for which `is_head(i, key)` holds to the front of its keys, and returns their marks.
template <class Word, class IsHead>
PSORT_DEVICE u32 keep_own_heads(const warp_tile<Word>& items, IsHead is_head) {
  Word* own = &items[items.own()];
  Word* front = own;
  u32 heads = 0;
  PSORT_UNROLL
  for (u32 i = 0; i < fold_rows<Word>; ++i) {
    const Word key = own[i];
    if (!is_head(i, key)) continue;
    heads |= 1U << i;
    *front++ = key;
  }
  return heads & ((1U << items.own_count()) - 1);
}

// This is the inverse of marks_of_lane. It gives lane r the marks of row r.
template <class Word>
PSORT_DEVICE lane_mask marks_of_row(u32 own_marks) {
  constexpr u32 rows = fold_rows<Word>;
  const u32 first = lane_index() * warp_size;
  mask_pair marks = 0;
  PSORT_UNROLL
  for (u32 k = 0; k * rows < warp_size + rows - 1; ++k)
    marks |= mask_pair{shuffle_from(own_marks, first / rows + k)} << k * rows;
  return static_cast<lane_mask>(marks >> first % rows);
}

template <class Word>
PSORT_KERNEL(fold_threads, up_to_blocks(6))
void keep_heads_kernel(run_marks marks, flat_view words, run_count runs, codec<code_for<Word>> coder,
                       bool finds_heads) {
  using code = code_for<Word>;
  await_previous_kernel();
  if (marks.skipped()) return;
  const u32 lane = lane_rank();
  with_tile<Word>(words, marks, [&](u32 tile, const warp_tile<Word>& items) {
    const auto keep_by = [&](auto encode) {
      // It is safe to read the key before this part, since an earlier tile can have overwritten it only with itself.
      const bool is_first = items.first + lane == 0;
      auto before = encode(lane > 0                       ? items[items.own() - 1]
                           : is_first || items.count == 0 ? Word{0}
                                                          : *items.address(items.first - 1));
      const u32 given = marks.starts != nullptr ? marks_of_lane<Word>(load_marks(marks, marks.starts, items.first))
                        : is_first              ? 1
                                                : 0;
      sync_warp();
      const u32 heads = keep_own_heads(items, [&](u32 i, Word key) {
        const bool differs = encode(key) != before;
        before = encode(key);
        return differs || (given >> i & 1) != 0;
      });
      const lane_mask row = marks_of_row<Word>(heads);
      if (lane * warp_size < items.count) marks.heads[items.first / warp_size + lane] = row;
      return heads;
    };
    u32 heads = 0;
    if (!finds_heads) {
      const u32 given = marks_of_lane<Word>(load_marks(marks, marks.heads, items.first));
      heads = keep_own_heads(items, [&](u32 i, Word /*key*/) { return (given >> i & 1) != 0; });
    } else if (coder.is_float()) {
      heads = keep_by([&](Word key) { return coder.encode_float(code{key} << 8 * (sizeof(code) - sizeof(Word))); });
    } else {
      heads = keep_by([](Word key) { return key; });
    }

    const auto kept = count_bits(heads);
    const u64 place = before_thread(group::words_for(kept), marks, tile, group::add_counts{}).pair(0);
    const u64 own = items.first + items.own();
    PSORT_ASSERT(kept == 0 || place <= own);
    if (any_lane(kept > 0 && (place != own || kept != items.own_count()))) items.store_fronts(kept, place);
    if (items.is_last && items.own_count() > 0 && items.own() + items.own_count() == items.count)
      runs.store(place + kept);
    if (marks.heads_before != nullptr) {
      const u32 in_row = count_bits(marks_of_row<Word>(heads));
      const u64 before = shuffle_from(place, 0) + warp_inclusive_sum(in_row) - in_row;
      if (lane * warp_size < items.count) marks.heads_before[items.first / warp_size + lane] = before;
    }
  });
}

}  // namespace

void keep_heads(const launcher& launch, const run_marks& marks, const integer_view& words, const run_count& count,
                const codec<u64>* coder) {
  const codec<u64> wide = coder != nullptr ? *coder : codec<u64>{};
  with_unsigned(words.bytes, [&]<class Word>(Word /*type*/) {
    const auto infinity = static_cast<code_for<Word>>(wide.infinity >> (64 - 8 * sizeof(code_for<Word>)));
    launch.chained(keep_heads_kernel<Word>, {fold_tiles(marks.length, sizeof(Word)), fold_threads}, marks, words.place,
                   count, {0, infinity, 0}, coder != nullptr);
  });
}

fold_kernels keys_only_kernels() { return {nullptr, nullptr, launch_fold_few<u8, absent>, true}; }

}  // namespace psort::detail::gpu
