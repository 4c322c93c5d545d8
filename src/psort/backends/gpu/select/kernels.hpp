// The kernels that select among built-in keys. A key and its position in its segment make an item, so no two items are
// equal, and the first k of a stable sort are the k lowest.
#pragma once

#include <psort/backends/gpu/runtime/launch.hpp>
#include <psort/base/flat_view.hpp>
#include <psort/base/key_type.hpp>

namespace psort::detail::gpu {

// A position has 32 bits, and the highest marks padding.
inline constexpr u64 longest_selected = ~u32{0};
// A block has room for so many items a thread.
inline constexpr u32 selecting_items = 8;

// Scalars in segments or rows.
struct selected_keys {
  integer_view keys;
  key_format format;
  bool is_inverted;  // The order is the reverse of the format's, so NaNs come first.
  guard allowed;
  u64 k;

  PSORT_FUNCTION int code_bytes() const { return larger(format.bytes, 4); }
  std::size_t item_bytes() const { return 2 * static_cast<std::size_t>(code_bytes()); }
};

// A row of k for each segment.
struct selection_outputs {
  integer_view indices;
  integer_view keys;  // They need not exist.
};

// Candidates in device memory: `width` for each piece of a segment, which covers `span` keys.
struct candidate_level {
  u64 span = 0;
  std::byte* codes = nullptr;
  u32* positions = nullptr;

  // A segment of one piece has no slot.
  PSORT_FUNCTION u64 first_slot(const segments& parts, u64 s) const {
    return parts.offsets.exists() ? parts.start(s) / span * 2 : s * divide_up(parts.length, span);
  }
};

// One level of the selection by blocks (pieces.cu).
struct piece_selection {
  selected_keys given;
  selection_outputs outputs;
  u32 threads;
  u32 width;
  candidate_level from;  // Its span is 0 at the first level, which reads the keys.
  candidate_level to;
  u64 items;  // Of work.
};

void select_in_pieces(const launcher& launch, const piece_selection& task);

inline constexpr u32 marking_threads = 256;
inline constexpr u32 marked_length = marking_threads * warp_size;

// The selection by a threshold (threshold.cu). For each segment it fills a list with the codes of candidates in the
// order of their positions, among which are the first k keys, and pads it with the highest code.
struct threshold_selection {
  selected_keys given;
  u32 threads;
  // A list has so many places, and so many more for each 2^16 keys.
  u64 least_room;
  u64 room_per_keys;
  segments lists;  // With offsets, the first kernel writes those.
  std::byte* thresholds;
  u64 slots;         // There is one for each marked_length keys of a segment.
  lane_mask* marks;  // [slot][marking_threads]
  u32* counts;       // Of each slot, and then of the segment's earlier ones.
  u32* totals;       // Of each segment.
  std::byte* codes;
  u32* positions;
};

void list_candidates(const launcher& launch, const threshold_selection& task);

// Writes the outputs from the fronts of sorted lists of keys, or of their codes, and of their positions.
struct sorted_lists {
  segments lists;
  integer_view keys;
  bool are_codes;
  integer_view positions;
  bool are_whole;  // The lists are the segments. The positions are then flat indices, and codes are not
                   // inverted.
};

void write_fronts(const launcher& launch, const selected_keys& given, const sorted_lists& sorted,
                  const selection_outputs& outputs);

// Copies the elements that the indices name, for keys that are not scalars.
void gather_fronts(const launcher& launch, const selected_keys& given, const integer_view& indices,
                   const flat_view& from, const flat_view& to, std::size_t bytes);

}  // namespace psort::detail::gpu
