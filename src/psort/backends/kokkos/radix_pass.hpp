// One stable pass of a radix sort, by a digit of 8 bits. The array is divided into chunks. A first kernel counts the
// digits of each chunk, a scan turns the counts into places, and a second kernel moves the elements there.
// On the host a thread takes a chunk, and moves its elements one by one. On a device a team does (team_pass.hpp).
#pragma once

#include <psort/base/flat_view.hpp>

namespace psort::detail::kokkos {

inline constexpr u32 digit_values = 256;

template <class Word>
struct radix_pass {
  const Word* keys;
  Word* sorted_keys;          // Null if they are not wanted.
  const std::byte* payloads;  // If null, the payload of element i is `first_index + i`.
  std::byte* sorted_payloads;
  std::size_t payload_bytes;  // 0, 4 or 8.
  u64 first_index;

  codec<Word> coder;
  int shift;
  u64 count;
  u64 chunks;
  u64 chunk_length;
  integer_view places;  // For each digit value, one for each chunk. In teams these count from the value's own start,
  // and the starts follow them.

  PSORT_FUNCTION u32 digit_of(Word key) const { return static_cast<u32>(coder.encode(key) >> shift) % digit_values; }
  PSORT_FUNCTION Word key(u64 i) const { return load_bits<Word>(keys + i); }
  PSORT_FUNCTION range chunk(u64 c) const {
    return {smaller(c * chunk_length, count), smaller((c + 1) * chunk_length, count)};
  }
  PSORT_FUNCTION u64 place(u32 digit, u64 c) const { return places.load(digit * chunks + c); }
  PSORT_FUNCTION u64 start_of(u32 digit) const { return place(digit_values, digit); }
  PSORT_FUNCTION void note_count(u32 digit, u64 c, u64 found) const { places.store(digit * chunks + c, found); }

  template <class Payload>
  PSORT_FUNCTION Payload payload(u64 i) const {
    return payloads != nullptr ? load_bits<Payload>(payloads + i * sizeof(Payload))
                               : static_cast<Payload>(first_index + i);
  }
};

// The two kernels, with a thread for each chunk.
template <class Word>
struct pass_by_threads {
  radix_pass<Word> given;
  bool moves;

  void operator()(u64 c) const {
    if (moves) return given.payload_bytes == sizeof(u64) ? move<u64>(given, c) : move<u32>(given, c);
    u64 counts[digit_values] = {};
    for (u64 i = given.chunk(c).first, last = given.chunk(c).last; i < last; ++i)
      ++counts[given.digit_of(given.key(i))];
    for (u32 digit = 0; digit < digit_values; ++digit) given.note_count(digit, c, counts[digit]);
  }

  // The copy of the pass cannot be changed by the stores, so it stays in registers.
  template <class Payload>
  static void move(const radix_pass<Word> pass, u64 c) {
    u64 next[digit_values];
    for (u32 digit = 0; digit < digit_values; ++digit) next[digit] = pass.place(digit, c);
    for (u64 i = pass.chunk(c).first, last = pass.chunk(c).last; i < last; ++i) {
      const Word key = pass.key(i);
      const u64 place = next[pass.digit_of(key)]++;
      if (pass.sorted_keys != nullptr) store_bits(pass.sorted_keys + place, key);
      if (pass.payload_bytes > 0)
        store_bits(pass.sorted_payloads + place * sizeof(Payload), pass.template payload<Payload>(i));
    }
  }
};

}  // namespace psort::detail::kokkos
