// Compares built-in keys of any type, one scalar after another, so that the library can hold the kernels that do.
#pragma once

#include <psort/backends/gpu/keys/key_fields.hpp>

namespace psort::detail::gpu {

struct field_comparer {
  static constexpr std::size_t most_fields = 8;

  // One scalar of every key of an array.
  struct column {
    flat_view place;
    bool is_aligned;

    // Its bits stand at the top of the result.
    PSORT_FUNCTION u64 load(u64 i, int bytes) const {
      const std::byte* from = place.address(i);
      if (is_aligned && bytes == sizeof(u32)) return u64{load_bits<u32>(from)} << 32;
      if (is_aligned && bytes == sizeof(u64)) return load_bits<u64>(from);
      u64 bits = 0;
      PSORT_NO_UNROLL
      for (int b = 0; b < bytes; ++b) bits = bits >> 8 | static_cast<u64>(from[b]) << 56;
      return bits;
    }
  };

  struct field {
    column sides[2];
    codec<u64> coder;
    int bytes;
  };

  field fields[most_fields];  // The most significant first.
  int count;

  template <class First, class Second>
  static field_comparer of(const First& first, const Second& second) {
    field_comparer made{};
    made.describe(first, 0);
    made.describe(second, 1);
    return made;
  }

  PSORT_FUNCTION bool operator()(u64 i, u64 j) const {
    PSORT_NO_UNROLL
    for (int f = 0; f < count; ++f) {
      const field& own = fields[f];
      const u64 a = own.coder.encode(own.sides[0].load(i, own.bytes));
      const u64 b = own.coder.encode(own.sides[1].load(j, own.bytes));
      if (a != b) return a < b;
    }
    return false;
  }

 private:
  template <class Keys>
  void describe(const Keys& keys, int side) {
    const auto places = keys.apply(
        [](const auto&... parts) { return std::array{flat_view_of(raw_array_of(parts.array), Keys::rank == 2)...}; });
    count = 0;
    const auto add = [&](const key_field& given) {
      flat_view place = places[given.part];
      if (place.data != nullptr) place.data += given.offset;
      field& own = fields[count++];
      own.bytes = given.format.bytes;
      own.coder = codec<u64>::of(given.format);
      own.sides[side] = {place, place.unit(own.bytes) == static_cast<u32>(own.bytes)};
    };
    if constexpr (Keys::plain) {
      add({plain_format<Keys>, 0, 0});
    } else {
      const field_list list(keys);
      for (const key_field& given : list.view().list) add(given);
    }
  }
};

template <class Keys>
concept has_few_fields = Keys::built_in && !Keys::computed && scalars_in<Keys> <= field_comparer::most_fields;

}  // namespace psort::detail::gpu
