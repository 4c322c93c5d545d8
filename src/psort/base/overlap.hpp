// Decides whether strided arrays share a byte. Interleaved arrays, such as two columns of one matrix, do not. The
// question is whether a linear equation in the indices has a solution within their bounds, and a search over the
// strides answers it exactly.
#pragma once

#include <cstdint>
#include <psort/base/raw_array.hpp>

namespace psort::detail {

// The bytes from an array's lowest address to its highest.
struct byte_range {
  std::intptr_t first;
  std::intptr_t last;  // One past the end.
};

PSORT_FUNCTION byte_range bounds_of(const raw_array& array) {
  const auto origin = reinterpret_cast<std::intptr_t>(array.data);
  if (array.elements() == 0) return {origin, origin};
  byte_range range{origin, origin + static_cast<std::intptr_t>(array.element_bytes)};
  range.last += array.tiles.gaps_before(array.extent[0] - 1);
  PSORT_UNROLL
  for (int d = 0; d < raw_array::max_rank; ++d) {
    const std::intptr_t reach = static_cast<std::intptr_t>(array.extent[d] - 1) * array.stride[d];
    range.first += smaller(reach, 0);
    range.last += larger(reach, 0);
  }
  return range;
}

PSORT_FUNCTION bool intersect(byte_range a, byte_range b) { return larger(a.first, b.first) < smaller(a.last, b.last); }

// The sums c[0] * step[0] + c[1] * step[1] + ... with 0 <= c[d] <= most[d], largest step first.
class lattice {
 public:
  using integer = std::intptr_t;

  PSORT_FUNCTION void add(const raw_array& array) {
    for (int d = 0; d < raw_array::max_rank; ++d) {
      const integer step = larger(array.stride[d], -array.stride[d]);
      if (step > 0 && array.extent[d] > 1) add(step, static_cast<integer>(array.extent[d] - 1));
    }
  }

  // Whether a sum lies in [low, high]: a depth-first search that tries only the multiples from which the smaller steps
  // can still get there. Views of one parent leave it two or three a dimension.
  PSORT_FUNCTION bool reaches(integer low, integer high) const {
    integer rest[capacity + 1] = {};     // The largest sum of the dimensions from d on.
    integer divisor[capacity + 1] = {};  // What divides every such sum.
    for (int d = count_ - 1; d >= 0; --d) {
      rest[d] = rest[d + 1] + step_[d] * most_[d];
      divisor[d] = greatest_common_divisor(step_[d], divisor[d + 1]);
    }
    integer sum[capacity + 1] = {};
    integer multiple[capacity + 1] = {};
    bool entering = true;
    for (int d = 0; d >= 0;) {
      const integer from = larger(low - sum[d], 0);
      const integer to = high - sum[d];
      if (d == count_) return from == 0 && to >= 0;
      multiple[d] = entering ? divide_up(larger(from - rest[d + 1], 0), step_[d]) : multiple[d] + 1;
      entering = multiple[d] <= most_[d] && multiple[d] * step_[d] <= to && round_up(from, divisor[d]) <= to;
      if (entering) sum[d + 1] = sum[d] + multiple[d] * step_[d];
      d += entering ? 1 : -1;
    }
    return false;
  }

 private:
  static constexpr int capacity = 2 * raw_array::max_rank;

  PSORT_FUNCTION static integer greatest_common_divisor(integer a, integer b) {
    while (b != 0) {
      const integer remainder = a % b;
      a = b;
      b = remainder;
    }
    return a;
  }

  PSORT_FUNCTION void add(integer step, integer most) {
    int place = 0;
    while (place < count_ && step_[place] > step) ++place;
    if (place < count_ && step_[place] == step) {
      most_[place] += most;
      return;
    }
    for (int d = count_++; d > place; --d) {
      step_[d] = step_[d - 1];
      most_[d] = most_[d - 1];
    }
    step_[place] = step;
    most_[place] = most;
  }

  integer step_[capacity] = {};
  integer most_[capacity] = {};
  int count_ = 0;
};

// Counting a's bytes up from its lowest and b's down from its highest, they meet where the two counts add up to the
// distance between those ends. Neither array has tiles.
PSORT_FEW_REGISTERS PSORT_COLD bool share_bytes(raw_array a, raw_array b) {
  if (!intersect(bounds_of(a), bounds_of(b))) return false;
  lattice steps;
  steps.add(a);
  steps.add(b);
  const std::intptr_t distance = bounds_of(b).last - 1 - bounds_of(a).first;
  return steps.reaches(distance - static_cast<std::intptr_t>(a.element_bytes + b.element_bytes - 2), distance);
}

// Whether two indices of one array name the same byte, as they do under a stride of 0. Tiles are checked when they are
// made.
inline bool overlaps_itself(raw_array array) {
  const bool is_spaced_line =
      array.elements() == array.extent[0] && array.stride[0] >= static_cast<std::ptrdiff_t>(array.element_bytes);
  if (array.elements() == 0 || is_spaced_line || array.tiles.exists()) return false;
  for (int d = 0; d < raw_array::max_rank; ++d) {
    if (array.extent[d] == 1) continue;
    raw_array others = array;
    others.data += array.stride[d];
    others.extent[d] -= 1;
    array.extent[d] = 1;
    if (share_bytes(array, others)) return true;
  }
  return false;
}

}  // namespace psort::detail
