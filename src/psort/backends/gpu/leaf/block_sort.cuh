// The leaf sort: one block sorts a leaf, which is a bucket or a segment that fits in its shared memory.
//
// It works on one 32-bit word for each key. Where ties cannot be seen and keys have 4 bytes, the word is the key's code
// less the lowest code of the leaf. Otherwise the kind is "indexed", and the word is an abbreviation: the leading bits
// of that difference, its logarithm (by_logarithm.cuh), or a float's place between the lowest and the highest
// (by_value.cuh), followed by the key's index. The words lie in an array in shared memory, the "stage".
//
// 1. Read the keys, and find their lowest and highest code.
// 2. Sort the words by a bucket sort (block_bins.cuh; see Knuth, The Art of Computer Programming, volume 3, on sorting
//    by distribution).
// 3. If the abbreviations dropped bits, sort each run of ties by the whole keys (block_ties.cuh).
// 4. If step 2 or 3 gave up, sort by radix passes or by merging instead (block_fallback.cuh).
// 5. Write the keys and their payload to the home buffer. As in the scatter, the next leaf's keys are read meanwhile.
//
// The index makes all abbreviations distinct, so the sort is stable and its result does not depend on the order of
// atomics. A block reads all of a leaf's keys before it writes one, and likewise the payload, so it can work in place.
#pragma once

#include <psort/backends/gpu/leaf/block_bins.cuh>
#include <psort/backends/gpu/leaf/block_fallback.cuh>
#include <psort/backends/gpu/leaf/block_ties.cuh>
#include <psort/backends/gpu/leaf/by_logarithm.cuh>
#include <psort/backends/gpu/leaf/by_value.cuh>

namespace psort::detail::gpu::sample_sort {

// Maps a word of the stage to its key's code less the lowest code of the leaf. If the kind is indexed, the word is the
// index of the key. Otherwise the word is that difference already.
template <class Kind>
struct offset_of_word {
  using word = typename Kind::word;
  const codec<word>& coder;
  word lowest;

  PSORT_DEVICE word operator()(u32 stage_word) const {
    if constexpr (Kind::indexed) {
      const word key = shared_at<word>(leaf_layout{block_size()}.keys())[stage_word];
      word code = 0;
      with_encoder<Kind>(coder, [&](auto encode) { code = encode(key); });
      return code - lowest;
    } else {
      return stage_word;
    }
  }
};

// Encodes the keys, keeps their bits in shared memory if the kind is indexed, and clears the bins.
template <class Kind, class Word>
PSORT_DEVICE extremes<Word> admit_keys(const leaf_share& leaf, const codec<Word>& coder, Word (&keys)[leaf_items]) {
  extremes<Word> own;
  if (leaf.busy()) {
    leaf.clear_bins();
    if constexpr (Kind::indexed) {
      Word* kept = shared_at<Word>(leaf.layout().keys()) + leaf.own();
      PSORT_UNROLL
      for (u32 i = 0; i < leaf_items; ++i) kept[i * warp_size] = keys[i];
    }
    encode_all<Kind>(coder, keys);
    leaf.for_each_key([&](int i) { own.include(keys[i]); });
  }
  return block_extremes(own, shared_at<extremes<Word>>(slot_bytes));
}

// Steps 2 and 3. Returns whether they have sorted the stage.
template <class Kind, class Word>
PSORT_DEVICE bool try_bins(const leaf_share& leaf, const Word (&codes)[leaf_items], Word width,
                           const offset_of_word<Kind>& offset) {
  if constexpr (Kind::indexed) {
    if (const crowded end = crowded_end(leaf, width, offset); end != crowded::nowhere)
      return sort_by_logarithm<Kind>(leaf, width, offset, end == crowded::low);
  }
  abbreviation abbreviate = abbreviation::of(width, leaf.count);
  u32 words[leaf_items];
  if (Kind::indexed && abbreviate.index_bits >= 8 &&
      abbreviate_by_value(leaf, offset.coder, codes, {offset.lowest, offset.lowest + width}, abbreviate.index_bits,
                          words)) {
    abbreviate = {abbreviate.index_bits, 1, ~0U};
  } else {
    const u32 own = recomputed(leaf.own());
    PSORT_UNROLL
    for (u32 i = 0; i < leaf_items; ++i) {
      const Word distance = codes[i] - offset.lowest;
      words[i] = Kind::indexed ? recomputed(abbreviate(distance, own + i * warp_size)) : static_cast<u32>(distance);
    }
  }
  if (width == 0 || !sort_by_bins<Kind::indexed>(leaf, words, Kind::indexed ? abbreviate.top : static_cast<u32>(width),
                                                 Kind::indexed ? abbreviate.index_bits : 0))
    return false;
  const u32 mask = abbreviate.index_mask();
  const auto key_of = [&](u32 word) { return offset(word & mask); };
  return !Kind::indexed || abbreviate.dropped_bits == 0 || settle_ties<Kind>(leaf, mask, offset.coder, key_of);
}

// Sorts the stage. Each word then holds a key's offset from the lowest code or, if the kind is indexed, has the key's
// index in its low bits.
template <class Kind, class Word>
PSORT_DEVICE void order_leaf(const leaf_share& leaf, const Word (&codes)[leaf_items], Word width,
                             const offset_of_word<Kind>& offset) {
  if (try_bins<Kind>(leaf, codes, width, offset)) return;
  const int bits = bit_width(width);
  if (leaf.busy() && (Kind::indexed || bits == 0)) {
    const u32 position = recomputed(leaf.own());
    PSORT_UNROLL
    for (u32 i = 0; i < leaf_items; ++i) {
      (leaf.stage() + position)[i * warp_size] = Kind::indexed ? position + i * warp_size : 0;
    }
  }
  if constexpr (8 * sizeof(Word) > most_digit_bits) {
    const Word* kept = shared_at<Word>(leaf.layout().keys());
    const auto merge = [&](auto encode) { sort_by_merges(leaf, [&](u32 index) { return encode(kept[index]); }); };
    if (bits > most_digit_bits) return with_encoder<Kind>(offset.coder, merge);
  }
  sort_by_digits(leaf, bits, offset);
}

// `source(i)` is the index in the leaf of this thread's i-th sorted key or, if the kind is not indexed, its code.
template <class Kind, class Source>
PSORT_DEVICE void write_keys(const arrays& data, const leaf_share& leaf, u64 first, Source source) {
  using word = typename Kind::word;
  if (Kind::payload_bytes > 0 && !data.wants_keys) return;
  word* own = static_cast<word*>(data.home.keys) + first + leaf.own();
  [[maybe_unused]] const word* kept = shared_at<word>(leaf.layout().keys());
  [[maybe_unused]] const auto& coder = data.coder<word>();
  if constexpr (Kind::indexed) {
    leaf.for_each_key([&](int i) { own[i * warp_size] = kept[source(i)]; });
  } else if (coder.is_float()) {
    leaf.for_each_key([&](int i) { own[i * warp_size] = coder.decode_plain_float(source(i)); });
  } else {
    leaf.for_each_key([&](int i) { own[i * warp_size] = coder.decode_integer(source(i)); });
  }
}

// Writes the sorted leaf to the home buffer. It calls `start_next()` as soon as there are registers free for the keys
// of another leaf.
template <class Kind, class StartNext>
PSORT_DEVICE void write_leaf(const arrays& data, short_range where, u32 lowest, StartNext start_next) {
  using payload = typename Kind::payload;
  const leaf_share leaf{{where.count()}};
  const u32* sorted = leaf.stage() + leaf.own();
  const u32 index_mask = abbreviation::of(0U, leaf.count).index_mask();
  if constexpr (Kind::payload_bytes == 0) {
    start_next();
    write_keys<Kind>(data, leaf, where.first(), [&](int i) {
      return Kind::indexed ? sorted[i * warp_size] & index_mask : sorted[i * warp_size] + lowest;
    });
  } else {
    // The payload overwrites the stage. A payload of 8 bytes also overwrites the keys, so those are written out first.
    auto* kept = reinterpret_cast<payload*>(leaf.stage());
    const auto* from = static_cast<const payload*>(data.at(where.in()).payload);
    payload* own = static_cast<payload*>(data.home.payload) + where.first() + leaf.own();
    u32 sources[leaf_items] = {};
    leaf.for_each_key([&](int i) { sources[i] = sorted[i * warp_size] & index_mask; });
    const auto start_payload = [&] {
      if (from == nullptr) return;
      sync_block();
      const payload* source = from + where.first() + leaf.own();
      leaf.for_each_key([&](int i) { start_copy(kept + leaf.own() + i * warp_size, source + i * warp_size); });
    };
    if constexpr (sizeof(payload) == sizeof(u32)) start_payload();
    write_keys<Kind>(data, leaf, where.first(), [&](int i) { return sources[i]; });
    if constexpr (sizeof(payload) != sizeof(u32)) start_payload();
    if constexpr (sizeof(typename Kind::word) == sizeof(u32)) start_next();
    if (from == nullptr) {
      const auto origin = static_cast<payload>(data.numbers_in_segments ? 0 : where.first());
      leaf.for_each_key([&](int i) { own[i * warp_size] = origin + sources[i]; });
    } else {
      finish_copies();
      sync_block();
      leaf.for_each_key([&](int i) { own[i * warp_size] = kept[sources[i]]; });
    }
    if constexpr (sizeof(typename Kind::word) != sizeof(u32)) start_next();
  }
}

// Sorts all leaves of a list. A leaf with overfull bins takes several times as long as another, so each of
// the `shares` starts with the leaf of its own number and then draws more from the counter `drawn`, which must start at
// 0. Without a list, there is a share for each row.
template <class Kind>
PSORT_DEVICE void sort_leaves(const arrays& data, const short_range* list, const u32& length, u32* drawn, u32 first,
                              u32 shares) {
  using word = typename Kind::word;
  if (first >= length) return;
  const auto& coder = data.coder<word>();
  auto* slots = shared_at<u64>(leaf_slots_offset);  // The current leaf and the next.
  const auto leaf_in = [&](u32 side) { return short_range{load_in_block(slots + side)}; };
  word keys[leaf_items] = {};
  const auto start_loading = [&](short_range where) {
    PSORT_UNROLL
    for (word& key : keys) key = 0;  // Tells the register allocator that the old keys are dead.
    leaf_share{{where.count()}}.load(keys, in_global<const word>(data.at(where.in()).keys) + where.first());
  };
  const u64 row_length = data.allowed.parts.length;
  const short_range opening = list != nullptr ? list[first] : short_range::of(first * row_length, row_length);
  start_loading(opening);
  if (thread_index() == 0) {
    slots[0] = opening.packed;
    *shared_at<bool>(copies_offset) = false;
  }
  sync_block();

  for (u32 side = 0; leaf_in(side).count() > 0; side ^= 1) {
    const short_range current = leaf_in(side);
    PSORT_ASSERT(current.count() <= block_size() * leaf_items &&
                 current.first() + current.count() <= data.allowed.active().last);
    const leaf_share share{{current.count()}};
    const u32 ticket = thread_index() == 0 && length > shares ? atomic_add(drawn, 1) : 0;
    if constexpr (Kind::payload_bytes > 0) {
      const auto* values = static_cast<const typename Kind::payload*>(data.at(current.in()).payload);
      if (values != nullptr) prefetch(values + current.first(), current.count());
    }
    const extremes<word> bounds = admit_keys<Kind>(share, coder, keys);
    if (thread_index() == 0) {
      slots[side ^ 1] = 0;
      if (const u32 next = shares + ticket; next < length) start_copy(slots + (side ^ 1), &list[next].packed);
    }
    order_leaf<Kind>(share, keys, bounds.high - bounds.low, {coder, bounds.low});
    if (thread_index() == 0) finish_copies();
    sync_block();
    write_leaf<Kind>(data, leaf_in(side), static_cast<u32>(bounds.low), [&] { start_loading(leaf_in(side ^ 1)); });
    sync_block();
  }
}

template <class Kind>
PSORT_KERNEL(class_threads(block_classes - 1), 4)
void sort_leaves_kernel(PSORT_GRID_CONSTANT arrays data, const short_range* list, list_counters* counts) {
  await_previous_kernel();
  const u32 length = list != nullptr ? counts->length : grid_blocks();
  if (!data.allowed.blocks())
    sort_leaves<Kind>(data, list, length, list != nullptr ? &counts->drawn : nullptr, block_index(), grid_blocks());
}

}  // namespace psort::detail::gpu::sample_sort
