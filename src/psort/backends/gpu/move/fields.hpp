// Planning how values move. Any array is a set of fields, each of which is a contiguous range of bytes for each index.
// Fields are packed side by side into rows, so that one random read fetches a whole row of values and not just a small
// part of a memory sector.
#pragma once

#include <cstddef>
#include <functional>
#include <psort/base/flat_view.hpp>
#include <psort/base/raw_array.hpp>
#include <vector>

namespace psort::detail::gpu {

struct field {
  flat_view place;
  flat_view target;  // The same, or where the elements go.
  std::size_t bytes;
  // The field may stand for several that lie at even distances, as the columns of a column-major matrix do.
  std::size_t columns = 1;
  std::ptrdiff_t place_pitch = 0;
  std::ptrdiff_t target_pitch = 0;

  // The widest access, of up to `widest` bytes, for which every element is aligned.
  u32 unit(std::size_t widest = sizeof(u64)) const;
  // Whether a sort can carry it along with the keys.
  bool is_payload() const {
    return columns == 1 && bytes >= 4 && unit() == bytes && place.is_contiguous(bytes) && target.is_contiguous(bytes);
  }
  PSORT_FUNCTION bool is_in_place() const { return place.data == target.data; }
  bool may_shift() const { return place.may_shift() && target.may_shift(); }
  field on_target() const { return {target, target, bytes, columns, target_pitch, target_pitch}; }
  // Some of the columns, and some bytes of each.
  field slice(range of_columns, range of_bytes) const;
};

// With `rows`, the index runs over the first two dimensions.
void add_fields(std::vector<field>& fields, const raw_array& from, const raw_array& to, bool rows);
void for_each_field_of(const raw_array& from, const raw_array& to, bool rows,
                       const std::function<void(const field&)>& visit);

// This is one cache line. Wider rows would gain nothing, and would need more temporary memory.
inline constexpr std::size_t widest_row = 128;

// The fields that move in one pass.
struct row_table {
  static constexpr int capacity = 20;  // A larger table would make each launch take longer.

  struct entry {
    flat_view place;
    flat_view target;
    u8 offset;  // The field's first byte in the row.
    u8 unit;
    u8 units;
  };

  entry entries[capacity];
  int count = 0;
  u32 bytes = 0;
  bool in_place = true;    // All its fields are, or none.
  bool may_shift = true;   // All its arrays do.
  bool has_tiles = false;  // Or rows with gaps between them.
};

// Returns a row's size in memory. It is padded so that it touches as few 32-byte sectors as it can.
constexpr std::size_t padded_row(std::size_t bytes) {
  return bytes <= 32 ? power_of_two_at_least(larger(bytes, 4)) : round_up(bytes, 32);
}

// The limit on the bytes of a row is a power of two from 4 to widest_row.
std::vector<row_table> group_fields(const std::vector<field>& given, std::size_t row_limit);

}  // namespace psort::detail::gpu
