// The step of the leaf sort that breaks ties. If abbreviations dropped bits, two of them can tie although their keys
// differ. A run of ties is in the order of its indices, and is usually either short or made of copies of one key. So
// all threads first mark the words that may be out of order. The thread that has the first mark of a run then sorts
// that run, with the help of its warp if the run is long.
#pragma once

#include <psort/backends/gpu/leaf/block_bins.cuh>

namespace psort::detail::gpu::sample_sort {

template <class Kind>
PSORT_DEVICE tie_marks mark_ties(const leaf_share& leaf, u32 index_mask, const codec<typename Kind::word>& coder) {
  using word = typename Kind::word;
  if (!leaf.busy()) return {0, 0};
  const u32 first = thread_index() * leaf_items;
  const u32* own = leaf.stage() + first;
  u32 words[leaf_items + 1];
  words[0] = first > 0 ? own[-1] : ~own[0];
  u32 tied = 0;
  PSORT_UNROLL
  for (u32 i = 0; i < leaf_items; ++i) {
    words[i + 1] = own[i];
    if ((words[i + 1] ^ words[i]) <= index_mask) tied |= 1U << i;
  }
  tied &= (1U << smaller(leaf.count - smaller(first, leaf.count), leaf_items)) - 1;
  // A few ties are probably due to chance, and sorting them takes no longer than checking their order would.
  if (every_lane(count_bits(tied) <= 4)) return {tied, tied};

  const word* keys = shared_at<word>(leaf.layout().keys());
  u32 inverted = 0;
  with_encoder<Kind>(coder, [&](auto encode) {
    word before = encode((tied & 1) != 0 ? keys[words[0] & index_mask] : 0);
    PSORT_UNROLL
    for (u32 i = 0; i < leaf_items; ++i) {
      const word code = encode((tied >> i & 3) != 0 ? keys[words[i + 1] & index_mask] : 0);
      if (code < before) inverted |= 1U << i;
      before = code;
    }
  });
  return {tied, tied & inverted};
}

// Nearly all chance ties are runs of two. This sorts the pairs that the thread has marked, and returns its other marks.
template <class KeyOf>
PSORT_DEVICE u32 settle_pairs(const leaf_share& leaf, const tie_marks* marks, tie_marks own, const KeyOf& key_of) {
  const u32 t = thread_index();
  const u32 before = t > 0 ? marks[t - 1].tied >> (leaf_items - 1) : 0;
  const u32 after = t + 1 < block_size() ? marks[t + 1].tied << (leaf_items - 1) : 0;
  const u32 in_longer_runs = own.tied << 1 | before | own.tied >> 1 | after;
  for (u32 left = own.doubtful & ~in_longer_runs; left != 0; left &= left - 1) {
    u32* pair = leaf.stage() + t * leaf_items + lowest_bit(left) - 1;
    const u32 first = pair[0];
    const u32 second = pair[1];
    if (key_of(second) < key_of(first)) {
      pair[0] = second;
      pair[1] = first;
    }
  }
  return own.doubtful & in_longer_runs;
}

struct tied_run {
  u32 head;
  u32 length;
};

// Returns the run that contains this thread's i-th word. If the run has an earlier mark, the owner of that mark sorts
// it, and the result is empty.
PSORT_DEVICE tied_run run_to_sort(const tie_marks* marks, int i) {
  constexpr u32 all = (1U << leaf_items) - 1;
  u32 head = 0;
  for (u32 t = thread_index(), earlier = (1U << i) - 1; head == 0; --t, earlier = all) {
    const int past_head = bit_width(~marks[t].tied & earlier);
    if ((marks[t].doubtful & earlier) >> past_head != 0) return {0, 0};
    if (past_head > 0) head = t * leaf_items + past_head;
  }
  u32 t = thread_index();
  u32 untied = (~marks[t].tied & all) >> i << i;
  while (untied == 0) untied = ++t < block_size() ? ~marks[t].tied & all : 1;
  return {head - 1, t * leaf_items + lowest_bit(untied) + 1 - head};
}

// An insertion sort by one thread.
template <class KeyOf>
PSORT_DEVICE void insert_each(u32* words, u32 length, const KeyOf& key_of) {
  for (u32 next = 1; next < length; ++next) {
    const u32 word = words[next];
    const auto key = key_of(word);
    u32 place = next;
    for (; place > 0 && key < key_of(words[place - 1]); --place) words[place] = words[place - 1];
    words[place] = word;
  }
}

// A selection sort by one warp, which takes one step for each distinct key. It returns how many steps are left, or -1
// if it gave up.
template <class KeyOf>
PSORT_DEVICE int select_each(u32* words, u32 length, int steps_left, const KeyOf& key_of) {
  using key = decltype(key_of(0));
  constexpr u32 rows = selected_ties / warp_size;
  if (length > selected_ties) return -1;
  u32 held[rows];
  key keys[rows];
  u32 waiting = 0;
  PSORT_UNROLL
  for (u32 r = 0; r < rows; ++r) {
    held[r] = words[smaller(r * warp_size + lane_index(), length - 1)];
    keys[r] = key_of(held[r]);
    if (r * warp_size + lane_index() < length) waiting |= 1U << r;
  }
  sync_warp();
  for (u32 placed = 0; placed < length; --steps_left) {
    if (steps_left <= 0) return -1;
    key lowest = ~key{0};
    PSORT_UNROLL
    for (u32 r = 0; r < rows; ++r) lowest = (waiting >> r & 1) != 0 ? smaller(lowest, keys[r]) : lowest;
    lowest = ~warp_max(~lowest);
    PSORT_UNROLL
    for (u32 r = 0; r < rows && r * warp_size < length; ++r) {
      const bool chosen = (waiting >> r & 1) != 0 && keys[r] == lowest;
      const lane_mask lanes = ballot(chosen);
      if (chosen) words[placed + count_bits(lanes & lower_lanes())] = held[r];
      if (chosen) waiting ^= 1U << r;
      placed += count_bits(lanes);
    }
  }
  return steps_left;
}

// Sorts all runs of ties by `key_of(word)`, which orders as the whole key does. It returns false if they are too much
// work.
template <class Kind, class KeyOf>
PSORT_DEVICE bool settle_ties(const leaf_share& leaf, u32 index_mask, const codec<typename Kind::word>& coder,
                              const KeyOf& key_of) {
  auto* marks = shared_at<tie_marks>(leaf.layout().ties());
  const tie_marks own = mark_ties<Kind>(leaf, index_mask, coder);
  marks[thread_index()] = own;
  if (!sync_block_any(own.doubtful != 0)) return true;

  int steps_left = most_tie_steps;
  u32 left = settle_pairs(leaf, marks, own, key_of);
  for (; steps_left >= 0 && any_lane(left != 0); left &= left - 1) {
    const tied_run run = left != 0 ? run_to_sort(marks, lowest_bit(left)) : tied_run{0, 0};
    PSORT_ASSERT(run.head + run.length <= leaf.count);
    if (run.length <= inserted_ties) insert_each(leaf.stage() + run.head, run.length, key_of);
    for (lane_mask owners = ballot(run.length > inserted_ties); owners != 0; owners &= owners - 1) {
      const int owner = lowest_bit(owners);
      steps_left = select_each(leaf.stage() + shuffle_from(run.head, owner), shuffle_from(run.length, owner),
                               steps_left, key_of);
    }
  }
  return !sync_block_any(steps_left < 0);
}

}  // namespace psort::detail::gpu::sample_sort
