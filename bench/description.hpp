// What the input of a benchmark row is made of.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "grid.hpp"

namespace bench {

constexpr std::size_t two_to(int exponent) { return std::size_t{1} << exponent; }

enum class key_type : std::uint8_t { uint16, uint32, int32, uint64, float32, float64 };

enum class distribution : std::uint8_t {
  uniform,    // Every bit random; floats in [0, 1).
  range,      // 1 to `parameter`.
  scattered,  // `parameter` values from all over the type.
  sorted,
  reversed,
  equal,
  zipf,  // Exponent 1, over as many values as there are keys.
  normal,
  and_of_four,
  outlier,      // 20 random bits, and one key at the top of the type.
  plummer,      // Morton codes of 30 or 63 bits of a Plummer sphere, cut at 99.9% of its mass.
  low_bits,     // The lowest `parameter` bits are random.
  padded,       // The keys are 1 to `parameter`, but the last quarter have the highest value of the signed type.
  permutation,  // Each index occurs once. `parameter` must have no factor in common with the count.
  near_place,   // Each key is fewer than `parameter` places from its place in the sorted order.
  strays,       // The keys are sorted, but `parameter` percent of them are random.
  appended,     // The keys are sorted, and then `parameter` percent of random ones follow.

  // The rest are cells of `space`. They were in order, and then this happened.
  stepped,         // `parameter` percent moved to a neighbouring cell.
  stepped_uneven,  // The same happened to cells whose filling falls from 4% of all keys to a quarter of the mean.
  stepped_heavy,   // The same happened to cells of which the middle one held half of the keys.
  shuffled,        // Every key went to a random cell.
  last_key,        // The last key went to the first cell.
  stretch,         // `parameter` consecutive keys went to random cells.
  high_bit,        // One key had bit 30 set, and so is no cell any more.
  shifted,         // Every key went to the next cell, and those of the last cell to the first.
  half_to_one,     // A random half of the keys went to the middle cell.
};

// Particles in motion have seven doubles: the position, the velocity and the mass.
enum class motion : std::uint8_t { none, shear, collapse };

struct description {
  key_type type;
  std::size_t count;
  distribution keys = distribution::uniform;
  u64 parameter = 0;
  std::vector<std::size_t> value_bytes = {};
  // Segments, if not 0: all of this length, or of Pareto lengths (shape 1.1, from 4 to 10^6) for -1; for -2, of 4 but
  // one of 10^6.
  std::int64_t segment_length = 0;
  bool values_are_indices = false;
  bool triplets = false;  // The values are a column below 27, and a double that is a whole number.
  std::size_t k = 0;      // Of a selection, from each segment.
  grid space = {};
  motion flow = motion::none;
  bool keys_in_values = false;  // The first word of each value holds its key, and the array of keys is no result.
};

// Calls `visit(Key{})`.
template <class Visit>
auto with_key_type(key_type type, Visit visit) {
  if (type == key_type::uint16) return visit(std::uint16_t{});
  if (type == key_type::uint32) return visit(u32{});
  if (type == key_type::int32) return visit(int{});
  if (type == key_type::uint64) return visit(u64{});
  if (type == key_type::float32) return visit(float{});
  return visit(double{});
}

inline std::size_t bytes_of(key_type type) {
  return with_key_type(type, [](auto key) { return sizeof key; });
}

}  // namespace bench
