// Highway's vqsort, for keys of 4 or 8 bytes without a payload.
#pragma once

#include <psort/backends/host/serial/radix_sort.hpp>

namespace psort::detail::serial {

// It is false without Highway, and where the radix sort is faster.
bool suits_vector_sort(const key_format& format, std::size_t count);

// Floats must all be regular.
void vector_sort(const key_format& format, void* keys, std::size_t count);

// The processor compares normal numbers and +0 as the contract does, also if it is set to flush tiny numbers to zero,
// and their ties cannot be told apart. Those are the regular floats.
template <class Key>
struct float_classes {
  static constexpr Key sign = codec<Key>::sign;
  static constexpr Key least_normal = Key{1} << (sizeof(Key) == sizeof(float) ? 23 : 52);
  static constexpr Key infinity = sign - least_normal;

  static bool is_normal(Key key) { return (key & ~sign) - least_normal < infinity - least_normal; }

  // It uses only what the oldest vector units have: the top bit of each difference says which side is larger.
  static bool are_regular(const Key* keys, std::size_t count) {
    Key irregular = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const Key magnitude = keys[i] & ~sign;
      irregular |= (magnitude + least_normal) | ((magnitude - least_normal) & (keys[i] | (0 - keys[i])));
    }
    return (irregular & sign) == 0;
  }
};

// Of other floats, all but the normal ones are set aside and sorted stably. They then go to both ends and the middle.
template <class Key, class Coder>
void vector_sort_floats(const key_format& format, Key* keys, Key* spare, std::size_t count, Coder coder) {
  using classes = float_classes<Key>;
  if (classes::are_regular(keys, count)) return vector_sort(format, keys, count);
  std::size_t normal = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Key key = keys[i];
    spare[i - normal] = keys[normal] = key;
    normal += classes::is_normal(key) ? 1 : 0;
  }
  vector_sort(format, keys, normal);
  radix_sort(buffers<items<Key, no_payload>>{{spare}, {keys + normal}, true}, count - normal, coder);
  const auto precedes = [&](Key a, Key b) { return coder(a) < coder(b); };
  // Each round places one stretch of either kind, from the back.
  for (Key *kept = keys + normal, *aside = spare + count - normal, *to = keys + count; aside > spare;) {
    Key* const moved = std::lower_bound(keys, kept, aside[-1], precedes);
    to = std::copy_backward(moved, std::exchange(kept, moved), to);
    Key* const inserted = kept == keys ? spare : std::lower_bound(spare, aside, kept[-1], precedes);
    to = std::copy_backward(inserted, std::exchange(aside, inserted), to);
  }
}

}  // namespace psort::detail::serial
