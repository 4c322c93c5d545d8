// Comparison sorts, for ranges so short or so clustered that the counters of a radix sort do not pay.
#pragma once

#include <psort/backends/host/serial/radix_items.hpp>

namespace psort::detail::serial {

// Up to this length, they are faster for any keys.
inline constexpr std::size_t short_limit = 48;

// Compares every key with every other. It takes codes of 4 bytes, which every vector unit can compare as signed
// numbers.
template <class Items, class Coder>
void sort_by_ranks(const buffers<Items>& data, std::size_t count, Coder coder) {
  using code = typename Coder::code;
  using signed_code = std::make_signed_t<code>;
  constexpr std::size_t lanes = 8;
  signed_code codes[short_limit + lanes];
  for (std::size_t i = 0; i < count; ++i)
    codes[i] = static_cast<signed_code>(coder(data.current.keys[i]) ^ codec<code>::sign);
  std::fill_n(codes + count, lanes, 0);
  u32 ranks[short_limit];
  for (std::size_t first = 0; first < count; first += lanes) {
    u32 before[lanes] = {};
    for (std::size_t j = 0; j < count; ++j) {
#pragma GCC unroll 1
      for (std::size_t k = 0; k < lanes; ++k) before[k] += codes[j] < codes[first + k] ? 1 : 0;
    }
    std::copy_n(before, lanes, ranks + first);
  }
  u8 ties[short_limit] = {};
  for (std::size_t i = 0; i < count; ++i)
    data.other.set(ranks[i] + ties[ranks[i]]++, data.current.keys[i], data.current, i);
  if (data.ends_in_current) data.current.copy(data.other, count);
}

inline constexpr int index_bits = 10;
inline constexpr std::size_t most_as_words = 1 << index_bits;  // They are on the stack.

// Whether sort_words can take so many, and is then faster than passes over clustered keys.
bool suits_words(std::size_t count);
// The words must all differ.
void sort_words(u64* words, std::size_t count);

// Sorts words made of a digit and an index of so many bits, and then moves the items by those indices. The words may
// lie in the other buffer's keys.
template <class Items, class Digit>
void sort_by_words(const buffers<Items>& data, std::size_t count, Digit digit, int bits, u64* words) {
  const Items from = data.current;
  const Items to = data.other;
  for (std::size_t i = 0; i < count; ++i) words[i] = u64{digit(from.keys[i])} << bits | i;
  sort_words(words, count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t source = words[i] & ((u64{1} << bits) - 1);
    to.set(i, from.keys[source], from, source);
  }
  if (data.ends_in_current) from.copy(to, count);
}

// It is not inlined, so that the words are off the stack during the recursion.
template <class Items, class Digit>
[[gnu::noinline]] void sort_by_few_words(const buffers<Items>& data, std::size_t count, Digit digit) {
  u64 words[most_as_words];
  sort_by_words(data, count, digit, index_bits, words);
}

}  // namespace psort::detail::serial
