// A whole case of the random benchmark: the operation, the keys, the values and the segments.
#pragma once

#include <string>
#include <vector>

#include "random.hpp"

namespace bench::drawn {

enum class operation : std::uint8_t {
  sort,
  argsort,
  bins,
  segments,
  listed,
  permute,
  gather,
  rows,
  select,
  fold,
  merge,
  search
};
enum class key_type : std::uint8_t { u8, u16, u32, u64, u128, f16, f32, f64 };
enum class shape : std::uint8_t { uniform, skewed, few, sorted, reversed };
enum class disturbance : std::uint8_t { none, shifted, rotated, appended, local };

inline constexpr u32 key_bytes[] = {1, 2, 4, 8, 16, 2, 4, 8};

struct key_pattern {
  shape kind = shape::uniform;
  disturbance change = disturbance::none;
  double highest = 0;  // The keys are whole numbers up to this, or floats that are made of those.
  double amount = 0;   // Of the disturbance, as a share of the length.
  u32 distinct = 0;    // For few values.
  u64 seed = 0;
};

struct value_array {
  u32 bytes;
  u32 stride;
  u32 offset = 0;  // From an aligned address.
};

struct test_case {
  std::string name;
  operation call = operation::sort;
  u64 count = 0;
  key_type type = key_type::u32;
  key_pattern keys = {};
  u32 element_bytes = 0;  // If not 0, the keys are the first member of such structures.
  int begin_bit = 0;
  int end_bit = 0;  // If not 0, the call has key_bits.
  std::vector<value_array> values = {};
  bool copies = false;
  double mean_segment = 0;
  double segment_spread = 0;  // The longest segment over the shortest.
  bool has_gaps = false;
  u64 rows = 1;            // Of rows or a selection. They divide the count.
  bool is_across = false;  // The rows lie along the slow axis, or a selection has them by offsets.
  u64 k = 0;               // Of a selection, or the number of queries.
  bool has_sorted_queries = false;
  std::vector<u32> runs = {};  // The offsets of sorted runs.

  u32 bytes_of_key() const { return key_bytes[static_cast<int>(type)]; }
  bool is_float() const { return type >= key_type::f16; }
  bool has_segments() const { return call == operation::segments || call == operation::listed; }
  // The keys then only make the order, beforehand.
  bool only_moves() const { return call == operation::permute || call == operation::gather; }
  bool is_companion() const { return call >= operation::rows && call != operation::merge; }
  u64 bins() const { return static_cast<u64>(keys.highest) + 1; }
};

test_case draw(u64 seed);
// Cases that have a name, and stay the same.
std::vector<test_case> named_cases();
// A sweep of k over rows of many lengths.
std::vector<test_case> selection_cases();
const char* name_of(operation call);
std::string describe(const test_case& given);

// The begins of the segments, and then their ends. By offsets, the begins are followed only by the last end.
std::vector<u32> bounds_of(const test_case& given);

}  // namespace bench::drawn
