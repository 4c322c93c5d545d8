// Planning how values move. Any array is a set of fields, each of which is a contiguous range of bytes for each index.
// Fields are packed side by side into rows, so that one random read fetches a whole row of values and not just a small
// part of a memory sector.
#pragma once

#include <cstddef>
#include <psort/base/flat_view.hpp>
#include <psort/base/raw_array.hpp>
#include <vector>

namespace psort::detail::gpu {

struct field {
  flat_view place;
  flat_view target;  // The same, or where the elements go.
  std::size_t bytes;

  u32 unit() const { return smaller(place.unit(bytes), target.unit(bytes)); }
  // Whether a sort can carry it along with the keys.
  bool is_payload() const {
    return bytes >= 4 && unit() == bytes && place.is_contiguous(bytes) && target.is_contiguous(bytes);
  }
  bool is_in_place() const { return place.data == target.data; }
};

void add_fields(std::vector<field>& fields, const raw_array& from, const raw_array& to, bool rows);

inline void add_fields(std::vector<field>& fields, const raw_array& array, bool rows) {
  add_fields(fields, array, array, rows);
}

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
  bool in_place = true;  // All its fields are, or none.

  // A lone field that goes to another array gains nothing from being packed.
  PSORT_FUNCTION bool is_packed() const { return in_place || count > 1; }
};

// Returns a row's size in memory. It is padded so that it touches as few 32-byte sectors as it can.
constexpr std::size_t padded_row(std::size_t bytes) {
  return bytes <= 32 ? power_of_two_at_least(larger(bytes, 4)) : round_up(bytes, 32);
}

// The limits on the bytes of a row are powers of two from 4 to widest_row.
std::vector<row_table> group_fields(std::vector<field> fields, std::size_t in_place_limit, std::size_t copy_limit);

}  // namespace psort::detail::gpu
