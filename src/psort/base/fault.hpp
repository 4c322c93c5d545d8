// A fault is an error in what an array holds. The host or a kernel finds it, and both report it in the same words.
#pragma once

#include <psort/base/arithmetic.hpp>

namespace psort::detail {

enum class fault_kind : u8 {
  none,
  offset_outside,
  offset_decreases,
  segment_too_long,
  bin_outside,
  index_outside,
  index_repeats,
  run_out_of_order,
  begin_past_end,
  end_outside,
  segments_overlap
};

struct fault {
  fault_kind kind;
  bool is_signed;  // Whether `value` is of a signed type.
  const char* operation;
  u64 position;
  u64 value;  // Sign-extended, so a negative one is past every limit.
  u64 limit;
};

[[noreturn]] void throw_fault(const char* operation, const fault& found);
[[noreturn]] inline void throw_fault(const fault& found) { throw_fault(found.operation, found); }

// Returns what is wrong with an offset, if anything. `previous` is the offset before it, or the offset itself if it is
// the first. `length` is that of the keys, and `bound` that of at_most.
PSORT_FUNCTION fault check_offset(u64 position, u64 previous, u64 offset, u64 length, u64 bound) {
  if (offset > length) return {fault_kind::offset_outside, false, nullptr, position, offset, length};
  if (previous > length) return {};  // That offset is reported at its own position.
  if (offset < previous) return {fault_kind::offset_decreases, false, nullptr, position, offset, previous};
  if (offset - previous > bound) {
    return {fault_kind::segment_too_long, false, nullptr, position - 1, offset - previous, bound};
  }
  return {};
}

// The same for a segment that is listed by its begin and its end.
PSORT_FUNCTION fault check_listed(u64 position, u64 begin, u64 end, u64 length, u64 bound) {
  if (end > length) return {fault_kind::end_outside, false, nullptr, position, end, length};
  if (begin > end) return {fault_kind::begin_past_end, false, nullptr, position, begin, end};
  if (end - begin > bound) return {fault_kind::segment_too_long, false, nullptr, position, end - begin, bound};
  return {};
}

PSORT_FUNCTION fault run_out_of_order(u64 key) { return {fault_kind::run_out_of_order, false, nullptr, key, 0, 0}; }
PSORT_FUNCTION fault segments_overlap(u64 key) { return {fault_kind::segments_overlap, false, nullptr, key, 0, 0}; }

}  // namespace psort::detail
