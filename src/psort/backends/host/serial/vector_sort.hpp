// Highway's vqsort, for keys of 4 or 8 bytes without a payload.
#pragma once

#include <psort/backends/host/serial/radix_sort.hpp>

namespace psort::detail::serial {

// It is false without Highway, and where the radix sort is faster.
bool suits_vector_sort(const key_format& format, std::size_t count);

// No float may be a NaN, a negative zero, or so tiny that a processor may be set to take it for zero. No double may
// be a zero at all, since vqsort would then take a tiny number for a pivot.
void vector_sort(const key_format& format, void* keys, std::size_t count);

// It uses only what the oldest vector units have: the top bit of a difference says which side is larger.
template <class Key>
bool has_unusual_floats(const Key* keys, std::size_t count, Key least_normal, Key infinity) {
  constexpr Key sign = codec<Key>::sign;
  Key found = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Key magnitude = keys[i] & ~sign;
    const Key is_not_plain_zero = sizeof(Key) == sizeof(double) ? sign : keys[i] | (0 - magnitude);
    found |= (infinity - magnitude) | ((magnitude - least_normal) & is_not_plain_zero);
  }
  return (found & sign) != 0;
}

// The ties of NaNs and of zeros can be told apart, so these are set aside and sorted stably, along with subnormal
// numbers. They then go to the end and to the middle.
template <class Key, class Coder>
void vector_sort_floats(const key_format& format, Key* keys, Key* spare, std::size_t count, Coder coder) {
  const Key infinity = codec<Key>::of(format).infinity;
  const Key least_normal = codec<Key>::sign - infinity;
  if (!has_unusual_floats(keys, count, least_normal, infinity)) return vector_sort(format, keys, count);
  std::size_t others = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Key key = keys[i];
    spare[i - others] = keys[others] = key;
    others += (key & ~codec<Key>::sign) - least_normal <= infinity - least_normal ? 1 : 0;
  }
  vector_sort(format, keys, others);
  radix_sort(buffers<items<Key, no_payload>>{{spare}, {keys + others}, true}, count - others, coder);
  const auto is_number = [=](Key key) { return (key & ~codec<Key>::sign) <= infinity; };
  Key* const nans = std::partition_point(spare, spare + count - others, is_number);
  Key* const middle = std::partition_point(keys, keys + others, [=](Key key) { return coder(key) < coder(0); });
  std::copy(nans, spare + count - others, keys + others + (nans - spare));
  std::memmove(middle + (nans - spare), middle, (keys + others - middle) * sizeof(Key));
  std::copy(spare, nans, middle);
}

}  // namespace psort::detail::serial
