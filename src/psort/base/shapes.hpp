// A shape says how a call divides its keys into segments, each of which is sorted on its own.
#pragma once

#include <cstddef>
#include <psort/base/copied.hpp>
#include <type_traits>

namespace psort::detail {

struct whole_array {
  static constexpr space where = space::any;
};

struct each_row {
  static constexpr space where = space::any;
};

template <class Offsets>
struct each_segment {
  static constexpr space where = Offsets::where;
  using offsets_type = Offsets;
  Offsets offsets;
};

// Segments that may have gaps between them, in any order.
template <class Begins, class Ends>
struct listed_segments {
  static constexpr space where = stricter(Begins::where, Ends::where);
  Begins begins;
  Ends ends;
};

// One segment, which consists of the sorted runs that the offsets mark.
template <class Offsets>
struct merged_runs {
  static constexpr space where = Offsets::where;
  using offsets_type = Offsets;
  Offsets offsets;
  bool is_trusted = false;  // If so, runs of keys with a comparator are not checked, and others need not be.
};

template <class>
inline constexpr bool is_listed = false;
template <class Begins, class Ends>
inline constexpr bool is_listed<listed_segments<Begins, Ends>> = true;

template <class Shape>
inline constexpr bool is_merged = is_instance_of<Shape, merged_runs>;

// The whole array, whose keys are bin numbers; `offsets` receives where each bin starts.
template <class Offsets>
struct into_bins {
  static constexpr space where = Offsets::where;
  using offsets_type = Offsets;
  Offsets offsets;
  bool keeps_outside = false;  // The keys may then also be the number of bins, which stands for any bin outside.

  // The keys must lie below this.
  PSORT_FUNCTION std::size_t limit() const { return offsets.size() - (keeps_outside ? 0 : 1); }
};

// The same, but the elements of each `group` of bins then take turns.
template <class Offsets>
struct interleaved_bins : into_bins<Offsets> {
  std::size_t group;
};

template <class Shape>
inline constexpr bool is_interleaved = is_instance_of<Shape, interleaved_bins>;

// The shapes that every backend sorts by itself. The defaults reduce the others to these.
template <class Shape>
concept basic_shape = !is_listed<Shape> && !is_merged<Shape> && !is_interleaved<Shape>;

enum class division : u8 { whole, rows, segments, bins };

template <class>
inline constexpr division division_of = division::whole;
template <>
inline constexpr division division_of<each_row> = division::rows;
template <class Offsets>
inline constexpr division division_of<each_segment<Offsets>> = division::segments;
template <class Begins, class Ends>
inline constexpr division division_of<listed_segments<Begins, Ends>> = division::segments;
template <class Offsets>
inline constexpr division division_of<merged_runs<Offsets>> = division::segments;
template <class Offsets>
inline constexpr division division_of<into_bins<Offsets>> = division::bins;
template <class Offsets>
inline constexpr division division_of<interleaved_bins<Offsets>> = division::bins;

// One segment of a call, which is the elements [first, first + count) of the array or, under division::rows, of row
// `row`. Between offsets, that is the number of the segment.
struct segment {
  std::size_t row;
  std::size_t first;
  std::size_t count;
};

template <class Shape, class Keys>
PSORT_FUNCTION std::size_t count_segments(const Shape& shape, const Keys& keys) {
  if constexpr (division_of<Shape> == division::rows) {
    return keys.size();
  } else if constexpr (is_listed<Shape>) {
    return shape.begins.size();
  } else if constexpr (is_merged<Shape>) {
    return shape.offsets.size() > 0 ? 1 : 0;
  } else if constexpr (division_of<Shape> == division::segments) {
    return larger(shape.offsets.size(), 1) - 1;
  } else {
    return 1;
  }
}

template <class Shape, class Keys>
PSORT_FUNCTION segment segment_at(const Shape& shape, const Keys& keys, std::size_t p) {
  if constexpr (division_of<Shape> == division::rows) {
    return {p, 0, keys.extent[1]};
  } else if constexpr (is_listed<Shape>) {
    const auto first = static_cast<std::size_t>(shape.begins[p]);
    return {0, first, static_cast<std::size_t>(shape.ends[p]) - first};
  } else if constexpr (division_of<Shape> == division::segments) {
    const auto first = static_cast<std::size_t>(shape.offsets[p]);
    const std::size_t next = is_merged<Shape> ? shape.offsets.size() - 1 : p + 1;
    return {p, first, static_cast<std::size_t>(shape.offsets[next]) - first};
  } else {
    return {0, 0, keys.size()};
  }
}

// Of a copy_into, this is the part of the target.
template <division Division, class Array>
PSORT_FUNCTION auto part_of(const Array& array, const segment& part) {
  if constexpr (is_order_sink<Array>) {
    const auto indices = part_of<Division>(array.indices, part);
    return order_sink<std::remove_const_t<decltype(indices)>>{indices};
  } else if constexpr (Division == division::rows) {
    return array.row(part.row);
  } else if constexpr (Division == division::segments) {
    return array.slice(part.first, part.count);
  } else {
    return target_of(array);
  }
}

template <division Division, class Keys>
PSORT_FUNCTION auto keys_in(const Keys& keys, const segment& part) {
  return keys.map([&](const auto& array) { return part_of<Division>(array, part); });
}

}  // namespace psort::detail
