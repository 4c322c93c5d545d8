// What a partition pass moves, and where its tile lies in shared memory.
#pragma once

#include <psort/backends/gpu/platform/runtime.hpp>

namespace psort::detail::gpu {

// An item is a key of 1 to 8 bytes with a payload of 0, 4 or 8, or an element of 16 bytes with a key of 4 within it.
struct item_format {
  static constexpr u32 element_bytes = 16;

  u32 key_bytes;
  u32 payload_bytes;
  u32 key_offset = 0;  // In an element.

  PSORT_FUNCTION constexpr bool has_elements() const { return payload_bytes == element_bytes; }
  // Between passes such a key lies next to its payload, which halves the memory sectors that are only partly written.
  PSORT_FUNCTION constexpr bool joins() const { return key_bytes <= 4 && payload_bytes == 4; }
  PSORT_FUNCTION constexpr u32 room_for_key() const { return has_elements() ? 0 : joins() ? 4 : key_bytes; }
};

// Keys keep their bits in every buffer, and are encoded anew each time they are read. In a target, what is null is not
// wanted.
struct buffer {
  void* keys;
  void* payload;  // In the input, null means that each key's payload is its index.
};

// A buffer whose keys may be joined with their payloads, as words of 8 bytes with the key in the low half.
struct items : buffer {
  bool is_joined = false;
};

inline constexpr u32 widest_digit = 10;

// A thread holds `batches` batches of items. The offsets count bytes of shared memory.
struct tile_layout {
  u32 threads;
  u32 batches;
  u32 length;
  u32 shifts;
  u32 counts;
  u32 positions;
  u32 keys;
  u32 payload;
  u32 end;

  PSORT_FUNCTION static constexpr tile_layout of(item_format format, u32 threads, u32 batch, u32 batches,
                                                 u32 digit_bits, u32 begin, u32 shift_bytes = sizeof(u32)) {
    const u32 length = threads * batch * batches;
    const u32 counts = begin + (shift_bytes << digit_bits);
    const u32 positions = counts + (threads / warp_size * u32{sizeof(u16)} << digit_bits);
    const u32 keys = positions + length * u32{sizeof(u16)};
    const u32 payload = keys + length * format.room_for_key();
    return {threads, batches, length, begin, counts, positions, keys, payload, payload + length * format.payload_bytes};
  }
};

}  // namespace psort::detail::gpu
