#include <algorithm>
#include <cmath>
#include <type_traits>

#include "for_each.cuh"
#include "inputs.hpp"

namespace bench {
namespace {

// This is the part of a description that the device needs to fill one array.
struct recipe {
  u64 count;
  distribution kind;
  u64 parameter = 0;
  grid space = {};
};

__device__ u64 plummer_code(u64 random) {
  const auto radius_of = [](double mass) { return rsqrt(pow(mass, -2.0 / 3) - 1); };
  const double radius = radius_of(0.999 * unit(random)) / radius_of(0.999);
  const double z = 2 * unit(mix(random)) - 1;
  const double turn = 2 * unit(mix(random + 1));
  const double position[3] = {sqrt(1 - z * z) * cospi(turn), sqrt(1 - z * z) * sinpi(turn), z};
  u64 code = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const auto cell = static_cast<u64>((radius * position[axis] + 1) / 2 * 0x1fffff);
    for (int bit = 0; bit < 21; ++bit) code |= (cell >> bit & 1) << (3 * bit + axis);
  }
  return code;
}

__device__ u64 cell_key(const recipe& wanted, u64 i, u64 random) {
  const auto [count, kind, parameter, space] = wanted;
  const u64 cells = space.cells();
  const u64 in_order = i * cells / count;
  switch (kind) {
    case distribution::stepped:
      return space.after_step(in_order, parameter, random);
    case distribution::stepped_uneven: {
      const double x = static_cast<double>(i) / static_cast<double>(count);
      return space.after_step(static_cast<u64>(x * x * x * x * static_cast<double>(cells)), parameter, random);
    }
    case distribution::stepped_heavy: {
      // The first and the last quarter of the keys each fill half of the cells.
      const u64 cell = i < count / 4 ? 2 * i * cells / count : cells - 1 - 2 * (count - 1 - i) * cells / count;
      return space.after_step(i >= count / 4 && i < count - count / 4 ? cells / 2 : cell, parameter, random);
    }
    case distribution::last_key:
      return i == count - 1 ? 0 : in_order;
    case distribution::stretch:
      return i >= count / 3 && i < count / 3 + parameter ? random % cells : in_order;
    case distribution::high_bit:
      return i == count / 3 ? in_order | u64{1} << 30 : in_order;
    case distribution::shifted:
      return (in_order + 1) % cells;
    case distribution::half_to_one:
      return random % 2 == 0 ? cells / 2 : in_order;
    default:
      return random % cells;
  }
}

// `top` has every bit of the key type set.
__device__ u64 integer_key(const recipe& wanted, u64 i, u64 top, u64 random) {
  const u64 count = wanted.count;
  const u64 parameter = wanted.parameter;
  // Cuts the type into so many intervals, and returns a random key from the one at `place`.
  const auto sorted_key = [&](u64 place, u64 places) { return place * (top / places) + random % (top / places); };
  switch (wanted.kind) {
    case distribution::uniform:
      return random;
    case distribution::range:
      return random % parameter + 1;
    case distribution::scattered:
      return mix(random % parameter);
    case distribution::sorted:
      return sorted_key(i, count);
    case distribution::reversed:
      return sorted_key(count - 1 - i, count);
    case distribution::equal:
      return 42;
    case distribution::zipf:
      return static_cast<u64>(pow(static_cast<double>(count), unit(random)));
    case distribution::normal:
      return static_cast<u64>(static_cast<double>(top) * (0.5 + normcdfinv(unit(random) + 0x1p-54) / 20));
    case distribution::and_of_four:
      return random & mix(random) & mix(random + 1) & mix(random + 2);
    case distribution::outlier:
      return i == count / 3 ? top : random >> 44;
    case distribution::plummer:
      return plummer_code(random) >> (top == ~u64{0} ? 0 : 33);
    case distribution::low_bits:
      return random >> (64 - parameter);
    case distribution::padded:
      return i < count - count / 4 ? random % parameter + 1 : top / 2;
    case distribution::permutation:
      return (i + 1) * parameter % count;
    case distribution::near_place:
      return sorted_key(i + mix(random) % parameter, count + parameter);
    case distribution::strays:
      return mix(random) % 100 < parameter ? random : sorted_key(i, count);
    case distribution::appended: {
      const u64 in_order = count - count * parameter / 100;
      return i < in_order ? sorted_key(i, in_order) : random;
    }
    default:
      return cell_key(wanted, i, random);
  }
}

template <class T>
__device__ T element(const recipe& wanted, u64 i, u64 random) {
  if constexpr (std::is_floating_point_v<T>) {
    if (wanted.kind == distribution::uniform) return static_cast<T>(unit(random));
    if (wanted.kind == distribution::normal) return static_cast<T>(normcdfinv(unit(random) + 0x1p-54));
    return static_cast<T>(static_cast<double>(integer_key(wanted, i, ~0U, random)));
  } else {
    return static_cast<T>(integer_key(wanted, i, ~u64{0} >> (64 - 8 * sizeof(T)), random));
  }
}

template <class T>
void fill(T* data, recipe wanted, u64 first_seed) {
  for_each(wanted.count, [=] __device__(u64 i) { data[i] = element<T>(wanted, i, mix(i + first_seed)); });
}

}  // namespace

void fill_input(const description& about, const device_arrays& arrays) {
  const std::size_t count = about.count;
  with_key_type(about.type, [&]<class Key>(Key) {
    fill(arrays.at<Key>(0), {count, about.keys, about.parameter, about.space}, seed());
  });
  for (std::size_t v = 1; v <= about.value_bytes.size(); ++v) {
    const u64 first_seed = mix(seed() + v);
    if (about.values_are_indices) {
      fill_indices(arrays.at<u32>(v), count, count);
    } else if (about.triplets && v == 1) {
      fill(arrays.at<u32>(v), {count, distribution::range, 27}, first_seed);
    } else if (about.triplets) {
      fill(arrays.at<double>(v), {count, distribution::range, 999}, first_seed);
    } else {
      fill(arrays.at<u32>(v), {count * about.value_bytes[v - 1] / sizeof(u32), distribution::uniform}, first_seed);
    }
  }
  if (about.keys_in_values) {
    for_each(count, [keys = arrays.at<u32>(0), values = arrays.at<u32>(1), words = about.value_bytes[0] / sizeof(u32)]
             __device__(u64 i) { values[i * words] = keys[i]; });
  }
  if (about.flow != motion::none) start_motion(about, arrays);
}

std::vector<int> make_offsets(const description& about) {
  const std::size_t count = about.count;
  const std::int64_t length = about.segment_length;
  std::vector<int> offsets{0};
  for (u64 s = seed(); static_cast<std::size_t>(offsets.back()) < count; ++s) {
    const double pareto = std::min(1e6, 4 / std::pow(1 - unit(mix(s)), 1 / 1.1));
    const double lopsided = offsets.size() == 777 ? 1e6 : 4;
    const double next = length > 0 ? static_cast<double>(length) : length == -1 ? pareto : lopsided;
    offsets.push_back(static_cast<int>(std::min(static_cast<double>(count), offsets.back() + next)));
  }
  return offsets;
}

void fill_indices(u32* indices, std::size_t count, std::size_t row_length) {
  for_each(count, [=] __device__(u64 i) { indices[i] = static_cast<u32>(i % row_length); });
}

}  // namespace bench
