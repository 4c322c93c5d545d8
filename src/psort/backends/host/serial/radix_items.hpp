// What the host's radix sorts move, and the passes that they share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <psort/base/key_type.hpp>
#include <type_traits>

namespace psort::detail::serial {

struct no_payload {};

// Keys keep their bits, and are encoded each time they are read.
template <class Key, bool Float>
struct key_coder {
  using code = code_for<Key>;
  static constexpr int padding = 8 * (sizeof(code) - sizeof(Key));

  codec<code> coder;

  code operator()(Key key) const {
    if constexpr (Float) {
      return coder.encode_float(code{key} << padding) >> padding;
    } else {
      return key ^ (coder.flip >> padding);
    }
  }
};

// The arrays may be the caller's, of other types of these sizes.
template <class Key, class Payload>
struct items {
  static constexpr bool carries = !std::is_same_v<Payload, no_payload>;
  static constexpr std::size_t bytes = sizeof(Key) + (carries ? sizeof(Payload) : 0);

  Key* keys;
  Payload* payloads = nullptr;

  items from(std::size_t first) const { return {keys + first, carries ? payloads + first : nullptr}; }

  void set(std::size_t place, Key key, [[maybe_unused]] const items& source, [[maybe_unused]] std::size_t i) const {
    keys[place] = key;
    if constexpr (carries) payloads[place] = source.payloads[i];
  }

  // Stores that miss L1 wait for each other, but prefetches do not.
  void fetch(std::size_t place) const {
    __builtin_prefetch(keys + place, 1);
    if constexpr (carries) __builtin_prefetch(payloads + place, 1);
  }

  void copy(const items& source, std::size_t count) const {
    if (source.keys == keys) return;
    std::memmove(keys, source.keys, count * sizeof(Key));
    if constexpr (carries) std::memmove(payloads, source.payloads, count * sizeof(Payload));
  }

  // Exchanges elements [first, last) with their mirror images among `count`.
  void mirror(std::size_t first, std::size_t last, std::size_t count) const {
    for (std::size_t i = first; i < last; ++i) {
      std::swap(keys[i], keys[count - 1 - i]);
      if constexpr (carries) std::swap(payloads[i], payloads[count - 1 - i]);
    }
  }
};

// The items are in `current`, `other` is free, and the result goes to one of them.
template <class Items>
struct buffers {
  Items current;
  Items other;
  bool ends_in_current;

  buffers from(std::size_t first) const { return {current.from(first), other.from(first), ends_in_current}; }
  buffers flipped() const { return {other, current, !ends_in_current}; }
  const Items& home() const { return ends_in_current ? current : other; }
  const Items& spare() const { return ends_in_current ? other : current; }
};

// What one pass over the keys finds out about them.
template <class Code>
struct survey {
  Code low = ~Code{0};
  Code high = 0;
  bool rises = true;  // Equal neighbours count as rising.
  bool falls = true;  // They do not count as falling, so that a reversal is stable.

  void include(const survey& other) {
    low = smaller(low, other.low);
    high = larger(high, other.high);
    rises = rises && other.rises;
    falls = falls && other.falls;
  }

  int bits() const { return bit_width(high - low); }
};

template <class Key, class Coder>
bool is_rising(const Key* keys, std::size_t count, Coder coder) {
  return std::is_sorted(keys, keys + count, [coder](Key a, Key b) { return coder(a) < coder(b); });
}

template <class Key, class Coder>
bool is_falling(const Key* keys, std::size_t count, Coder coder) {
  std::size_t falling = 1;
  while (falling < count && coder(keys[falling - 1]) > coder(keys[falling])) ++falling;
  return falling == count;
}

template <class Key, class Coder>
survey<typename Coder::code> look_at(const Key* keys, std::size_t count, Coder coder) {
  using code = typename Coder::code;
  if (is_rising(keys, count, coder)) return {coder(keys[0]), coder(keys[count - 1]), true, count == 1};
  if (is_falling(keys, count, coder)) return {coder(keys[count - 1]), coder(keys[0]), false, true};
  code low = coder(keys[0]);
  code high = low;
  for (std::size_t i = 1; i < count; ++i) {
    low = smaller(low, coder(keys[i]));
    high = larger(high, coder(keys[i]));
  }
  return {low, high, false, false};
}

// A pass through memory has at most this many buckets. More would keep more pages open than the TLB holds.
inline constexpr int partition_bits = 9;
inline constexpr std::size_t partition_buckets = 1 << partition_bits;

// Divides the surveyed codes into buckets of equal width.
template <class Coder>
struct top_digit {
  Coder coder;
  typename Coder::code low;
  int shift;

  top_digit(Coder given, const survey<typename Coder::code>& seen, int bits)
      : coder(given), low(seen.low), shift(larger(seen.bits() - bits, 0)) {}

  template <class Key>
  std::size_t operator()(Key key) const {
    return (coder(key) - low) >> shift;
  }
};

template <class Key, class Digit>
void count_digits(const Key* keys, std::size_t count, Digit digit, std::size_t* counts) {
  std::fill_n(counts, partition_buckets, 0);
  for (std::size_t i = 0; i < count; ++i) ++counts[digit(keys[i])];
}

// Prefetching the cache line after the one being written hides its latency.
inline void fetch_next_line(const void* address) {
  const std::uintptr_t after = reinterpret_cast<std::uintptr_t>(address) + 64;  // It may lie past the array.
  __builtin_prefetch(reinterpret_cast<const void*>(after), 1);                  // NOLINT(performance-no-int-to-ptr)
}

// `next` has each bucket's next place.
template <class Items, class Digit>
void scatter(Items from, std::size_t count, Digit digit, std::size_t* __restrict next, Items to) {
  for (std::size_t i = 0; i < count; ++i) {
    const auto key = from.keys[i];
    const std::size_t place = next[digit(key)]++;
    to.set(place, key, from, i);
    fetch_next_line(to.keys + place);
    if constexpr (Items::carries) fetch_next_line(to.payloads + place);
  }
}

}  // namespace psort::detail::serial
