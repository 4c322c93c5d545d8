// The rank sort, for a short array. The time of such a sort is set by latency and not by bandwidth, so it pays to let
// the whole GPU make far more comparisons than are necessary.
//
// 1. The array is cut into chunks, and a block sorts each in shared memory. A key counts the keys before it in its row,
//    which has one key for each lane of a warp. Runs are then merged in pairs, by a binary search for each key.
// 2. In a second launch, each key finds by binary search how many keys of every other chunk go before it. Together with
//    its rank in its own chunk, that gives its place in the result. A block takes a row, and its warps share the
//    chunks. The outliers of the split sort are listed roughly in order, so a row of them searches only the few chunks
//    whose range overlaps its own.
//
// Of two equal keys the earlier goes first, so the ranks are a permutation and the sort is stable. A lone chunk needs
// no second step, and no temporary memory. For comparison counting and for merging by ranks, see Knuth, The Art of
// Computer Programming, volume 3, section 5.2, and JaJa, An Introduction to Parallel Algorithms, section 2.4.
#pragma once

#include <psort/backends/gpu/block/ranking.cuh>

namespace psort::detail::gpu::sample_sort {

// A key with its payload.
template <class Kind>
struct small_item {
  using word = typename Kind::word;
  using payload = typename Kind::payload;
  word key = 0;
  payload value = {};

  PSORT_DEVICE void load(const buffer& from, u32 index) {
    key = static_cast<const word*>(from.keys)[index];
    if constexpr (Kind::payload_bytes > 0)
      value = from.payload != nullptr ? static_cast<const payload*>(from.payload)[index] : index;
  }

  PSORT_DEVICE void store(const buffer& to, u32 place) const {
    if (to.keys != nullptr) static_cast<word*>(to.keys)[place] = key;
    if constexpr (Kind::payload_bytes > 0) static_cast<payload*>(to.payload)[place] = value;
  }
};

// Orders two codes, and equal ones by their positions, in one chain of comparisons.
template <class Word>
PSORT_DEVICE bool goes_before(Word a, u32 at_a, Word b, u32 at_b) {
  using both = std::conditional_t<sizeof(Word) == sizeof(u32), u64, u128>;
  return (both{a} << 32 | at_a) < (both{b} << 32 | at_b);
}

// A chunk in shared memory: its codes, and for each the position that it had in the input. A thread looks after N
// positions.
template <class Word, int N>
struct staged_chunk {
  u32 length = N * block_size();
  Word* codes = shared_at<Word>(0);
  u16* sources = shared_at<u16>(length * sizeof(Word));

  PSORT_DEVICE static u32 own(int k) { return k * block_size() + thread_rank(); }

  PSORT_DEVICE u32 place_in_row(u32 position, Word code) const {
    const u32 first = position - lane_rank();
    const auto* row = static_cast<const Word*>(__builtin_assume_aligned(codes + first, 16));
    u32 place = first;
    PSORT_UNROLL_BY(32)  // A whole row of 64 would spill registers.
    for (u32 j = 0; j < warp_size; ++j) place += goes_before(row[j], j, code, lane_rank()) ? 1 : 0;
    return place;
  }

  // Where this thread's codes go when the sorted runs of `width` are merged in pairs.
  PSORT_DEVICE void place_in_pairs(u32 width, const Word (&held)[N], u32 (&places)[N]) const {
    PSORT_UNROLL
    for (int k = 0; k < N; ++k) {
      // A key of the first run goes before its equals in the second.
      const bool is_first = (own(k) & width) == 0;
      const Word highest_before = held[k] - (is_first ? 1 : 0);
      const Word* other = codes + ((own(k) & ~(width - 1)) ^ width);
      const Word* found = other;
      PSORT_UNROLL
      for (u32 step = N * chunk_threads / 4; step > 0; step /= 2) {  // Clang unrolls this before it knows the width.
        if (step < width) found += found[step - 1] <= highest_before ? step : 0;
      }
      const u32 before = static_cast<u32>(found - other) + (*found <= highest_before ? 1 : 0);
      places[k] = (own(k) & ~width) + (is_first && held[k] == 0 ? 0 : before);
    }
  }

  // Gives each of this thread's codes its rank. The codes themselves are lost.
  PSORT_DEVICE void rank(Word (&held)[N], u32 (&places)[N]) const {
    u32 from[N];
    PSORT_UNROLL
    for (int k = 0; k < N; ++k) codes[from[k] = own(k)] = held[k];
    sync_warp();
    PSORT_UNROLL
    for (int k = 0; k < N; ++k) places[k] = place_in_row(own(k), held[k]);
    PSORT_UNROLL
    for (u32 width = warp_size; width < N * chunk_threads; width *= 2) {
      if (width >= length) continue;  // Clang would not unroll a loop with barriers and a break.
      sync_block();
      PSORT_UNROLL
      for (int k = 0; k < N; ++k) {
        codes[places[k]] = held[k];
        sources[places[k]] = static_cast<u16>(from[k]);
      }
      sync_block();
      PSORT_UNROLL
      for (int k = 0; k < N; ++k) {
        held[k] = codes[own(k)];
        from[k] = sources[own(k)];
      }
      place_in_pairs(width, held, places);
    }
    sync_block();
    PSORT_UNROLL
    for (int k = 0; k < N; ++k) sources[from[k]] = static_cast<u16>(places[k]);
    sync_block();
    PSORT_UNROLL
    for (int k = 0; k < N; ++k) places[k] = sources[own(k)];
  }
};

// Positions past the end of the array count as the highest key. The items wait in registers until all have been read.
template <class Kind, int N>
PSORT_DEVICE void sort_chunk(const rank_sort_state& state, u32 first, u32 count) {
  using word = typename Kind::word;
  const staged_chunk<word, N> chunk;
  const auto code_of = [&](const small_item<Kind>& item, int k) {
    return first + chunk.own(k) < count ? state.data.coder<word>().encode(item.key) : ~word{0};
  };
  small_item<Kind> items[N];
  word codes[N];
  u32 places[N];
  PSORT_UNROLL
  for (int k = 0; k < N; ++k) items[k].load(state.data.input, smaller(first + chunk.own(k), count - 1));
  PSORT_UNROLL
  for (int k = 0; k < N; ++k) codes[k] = code_of(items[k], k);
  chunk.rank(codes, places);
  PSORT_UNROLL
  for (int k = 0; k < N; ++k) {
    PSORT_ASSERT((first + places[k] < count) == (first + chunk.own(k) < count));
    if (first + places[k] < count)
      items[k].store(state.codes != nullptr ? state.data.spare : state.data.home, first + places[k]);
    if (state.codes != nullptr) static_cast<word*>(state.codes)[first + places[k]] = code_of(items[k], k);
  }
}

template <class Kind>
PSORT_KERNEL(chunk_threads)
void sort_chunks_kernel(PSORT_GRID_CONSTANT rank_sort_state state) {
  await_previous_kernel();
  if (state.data.allowed.blocks()) return;
  const u32 count = state.count();
  const u32 chunk = state.chunk_for(count);
  const u32 first = block_index() * chunk;
  if (first >= count) return;
  if (chunk == block_size()) return sort_chunk<Kind, 1>(state, first, count);
  PSORT_ASSERT(chunk == 2 * block_size());
  sort_chunk<Kind, 2>(state, first, count);
}

// Counts the keys of other chunks that go before a key of chunk `own`. Neighbouring lanes hold neighbouring keys, so
// they mostly read the same memory sectors.
template <class Word>
struct chunk_search {
  const Word* codes;
  u32 chunk;
  u32 chunks;
  u32 own;
  Word code;

  // The searches run side by side. Chunk `own`, and those past the last, count nothing.
  template <u32 Searches, class Next>
  PSORT_DEVICE u32 count_in(Next next_chunk) const {
    u32 places[Searches];
    Word limits[Searches];
    u32 before = 0;
    PSORT_UNROLL
    for (u32 k = 0; k < Searches; ++k) {
      const u32 other = next_chunk();
      places[k] = smaller(other, chunks - 1) * chunk;
      // Equal keys of an earlier chunk go first. For the highest code, the limit wraps around to 0 and counts nothing,
      // so the whole chunk is added on the next line.
      limits[k] = other < own ? code + 1 : other > own && other < chunks ? code : 0;
      before += (other < own && code == ~Word{0} ? chunk : 0) - places[k];
    }
    for (u32 step = chunk / 2; step > 0; step /= 2) {
      const Word* probes = codes + (step - 1);
      PSORT_UNROLL
      for (u32 k = 0; k < Searches; ++k) places[k] += probes[places[k]] < limits[k] ? step : 0;
    }
    PSORT_UNROLL
    for (u32 k = 0; k < Searches; ++k) before += places[k] + (codes[places[k]] < limits[k] ? 1 : 0);
    return before;
  }

  // In the warp's share of the chunks.
  PSORT_DEVICE u32 count_in_all() const {
    u32 before = 0;
    for (u32 first = warp_index() * small_searches; first < chunks; first += small_threads / warp_size * small_searches)
      before += count_in<small_searches>([other = first]() mutable { return other++; });
    return before;
  }

  // The same, but each lane first compares the ends of one chunk with those of the warp's row.
  PSORT_DEVICE u32 count_in_overlapping() const {
    constexpr int searches = 2 * small_searches;
    const Word lowest = shuffle_from(code, 0);
    const Word highest = shuffle_from(code, warp_size - 1);
    u32 before = 0;
    for (u32 first = warp_index() * warp_size; first < chunks; first += block_size()) {
      const u32 other = first + lane_rank() < chunks ? first + lane_rank() : own;
      const Word front = codes[other * chunk];
      const Word back = codes[other * chunk + chunk - 1];
      const lane_mask wholly = ballot(other != own && goes_before(back, other, lowest, own));
      lane_mask partly = ballot(other != own && goes_before(front, other, highest, own)) & ~wholly;
      before += count_bits(wholly) * chunk;
      // The row may have a gap, as at a periodic boundary, in which whole chunks lie.
      for (lane_mask rest = count_bits(partly) > searches ? partly : 0; rest != 0; rest &= rest - 1) {
        const u32 lane = lowest_bit(rest);
        const bool is_before = goes_before(shuffle_from(back, lane), first + lane, code, own);
        if (any_lane(goes_before(shuffle_from(front, lane), first + lane, code, own) != is_before)) continue;
        partly &= ~(lane_mask{1} << lane);
        before += is_before ? chunk : 0;
      }
      while (partly != 0) {
        before += count_in<searches>([&] {
          const u32 next = partly != 0 ? first + lowest_bit(partly) : own;
          partly &= partly - 1;
          return next;
        });
      }
    }
    return before;
  }
};

template <class Kind, bool Listed>
PSORT_KERNEL(small_threads, 4)
void merge_chunks_kernel(PSORT_GRID_CONSTANT rank_sort_state state) {
  await_previous_kernel();
  constexpr u32 threads = Listed ? listed_warps * warp_size : small_threads;
  PSORT_SHARED(counts, u32[threads]);
  if (state.data.allowed.blocks()) return;
  const auto* codes = static_cast<const typename Kind::word*>(state.codes);
  const u32 count = state.count();
  const u32 chunk = state.chunk_for(count);
  const int chunk_bits = bit_width(chunk - 1);
  const u32 chunks = (count + chunk - 1) >> chunk_bits;
  for (u32 row = block_index() * warp_size; row < count; row += grid_blocks() * warp_size) {
    const u32 index = row + lane_rank();
    const bool moves = thread_rank() < warp_size && index < count;
    small_item<Kind> item;
    if (moves) item.load(state.data.spare, index);
    const chunk_search<typename Kind::word> search{codes, chunk, chunks, index >> chunk_bits, codes[index]};
    u32 before = Listed ? search.count_in_overlapping() : search.count_in_all();
    counts[thread_rank()] = before;
    sync_block();
    if (moves) {
      PSORT_UNROLL
      for (u32 other = warp_size; other < threads; other += warp_size) before += counts[other + lane_rank()];
      item.store(state.data.home, (index & (chunk - 1)) + before);
    }
    sync_block();
  }
}

}  // namespace psort::detail::gpu::sample_sort
