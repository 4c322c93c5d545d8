// The scalars of which built-in keys consist, and the unsigned codes that order them.
#pragma once

#include <psort/base/arithmetic.hpp>
#include <type_traits>

namespace psort::detail {

// The width of the exponent of a binary floating-point type of up to 64 bits; 0 for any other type.
template <class T>
inline constexpr int exponent_bits = 0;
template <>
inline constexpr int exponent_bits<float> = 8;
template <>
inline constexpr int exponent_bits<double> = 11;
template <>
inline constexpr int exponent_bits<vendor_half> = 5;
template <>
inline constexpr int exponent_bits<vendor_bfloat16> = 8;
template <>
inline constexpr int exponent_bits<vendor_e5m2> = 5;
// This format has no infinity, and its only NaN has all bits set. It therefore sorts as if its exponent had 6 bits.
template <>
inline constexpr int exponent_bits<vendor_e4m3> = 6;
// On other processors than x86, g++ 12 has the macro, but the type only in C.
#if defined(__FLT16_MAX__) && !defined(__CUDACC__) && (defined(__clang__) || __GNUC__ > 12 || defined(__x86_64__))
template <>
inline constexpr int exponent_bits<_Float16> = 5;
#endif

template <class T>
concept integer_key = (std::is_integral_v<T> || std::is_enum_v<T>) && sizeof(T) <= 8;

template <class T>
concept scalar_key = integer_key<T> || (exponent_bits<T> > 0);

struct key_format {
  int bytes;
  int exponent;  // Bits; 0 for integers.
  bool is_signed;
  bool descending;
  u64 ignored = 0;  // The bits of an unsigned integer that key_bits leaves out. Its highest bit stands at the top.
};

template <scalar_key T>
PSORT_FUNCTION constexpr key_format format_of(bool descending) {
  if constexpr (std::is_enum_v<T>) {
    return format_of<std::underlying_type_t<T>>(descending);
  } else {
    return {sizeof(T), exponent_bits<T>, std::is_signed_v<T>, descending};
  }
}

// Maps a key's bits to a code, such that codes compare as the contract orders keys. A key narrower than Word stands in
// the high bits, so the sign is always the top bit.
//
// An integer's code is its bits with some flipped, and gives the key back unless bits are ignored. A float's does not:
// both zeros have one code, and every NaN has the highest.
template <class Word>
struct codec {
  static constexpr int bits = sizeof(Word) * 8;
  static constexpr Word sign = Word{1} << (bits - 1);

  Word flip;
  Word infinity;  // 0 for integers.
  Word plain_flip;
  Word ignored = 0;

  PSORT_FUNCTION static constexpr codec of(key_format format) {
    if (format.exponent > 0)
      return {format.descending ? sign : 0, sign - (sign >> format.exponent), format.descending ? ~sign : sign};
    return {(format.is_signed ? sign : 0) ^ (format.descending ? ~Word{0} : 0), 0, 0,
            static_cast<Word>(format.ignored >> (64 - bits))};
  }

  PSORT_FUNCTION constexpr bool is_float() const { return infinity != 0; }
  PSORT_FUNCTION constexpr Word encode_integer(Word key) const { return (key & ~ignored) ^ flip; }
  PSORT_FUNCTION constexpr Word decode_integer(Word code) const { return code ^ flip; }

  PSORT_FUNCTION constexpr Word encode_float(Word key) const {
    const Word magnitude = key & ~sign;
    const Word code = ((key ^ flip) & sign) != 0 ? sign - magnitude : sign + magnitude;
    return magnitude > infinity ? ~Word{0} : code;
  }

  // Without negative zeros and NaNs, no two floats share a code, and a cheaper code that gives the key back will do.
  PSORT_FUNCTION constexpr Word encode_plain_float(Word key) const { return mirror_negatives(key) ^ plain_flip; }
  PSORT_FUNCTION constexpr Word decode_plain_float(Word code) const { return mirror_negatives(code ^ plain_flip); }
  PSORT_FUNCTION static constexpr Word mirror_negatives(Word key) { return key ^ ((0 - (key >> (bits - 1))) & ~sign); }

  PSORT_FUNCTION constexpr Word encode(Word key) const { return is_float() ? encode_float(key) : encode_integer(key); }
};

template <class Key>
using code_for = std::conditional_t<sizeof(Key) == sizeof(u64), u64, u32>;

// The codes of one key type and direction, both known at compile time.
template <scalar_key T, bool Descending>
struct typed_codec {
  using word = code_for<T>;
  using bits = unsigned_of<sizeof(T)>;
  static constexpr int padding = (sizeof(word) - sizeof(T)) * 8;

  PSORT_FUNCTION static word encode(bits key) {
    constexpr auto coder = codec<word>::of(format_of<T>(Descending));
    return coder.encode(word{key} << padding);
  }

  PSORT_FUNCTION static bits decode(word code)
    requires integer_key<T>
  {
    constexpr auto coder = codec<word>::of(format_of<T>(Descending));
    return static_cast<bits>(coder.decode_integer(code) >> padding);
  }
};

// An element's bytes, read or written as another type. A kernel's accesses are ordered by the barriers around a call;
// the host's need memcpy to be exempt from type-based alias analysis.
template <class Word>
PSORT_FUNCTION Word load_bits(const void* from) {
#if PSORT_DEVICE_PASS
  return *static_cast<const Word*>(from);
#else
  Word word;
  __builtin_memcpy(&word, from, sizeof word);
  return word;
#endif
}

template <scalar_key T>
PSORT_FUNCTION unsigned_of<sizeof(T)> bits_of(const T& key) {
  if constexpr (std::is_arithmetic_v<T>) {
    return __builtin_bit_cast(unsigned_of<sizeof(T)>, T{key});
  } else {
    return load_bits<unsigned_of<sizeof(T)>>(&key);
  }
}

template <class Word>
PSORT_FUNCTION void store_bits(void* to, const Word& word) {
  PSORT_BY_PASS(*static_cast<Word*>(to) = word, __builtin_memcpy(to, static_cast<const void*>(&word), sizeof word));
}

}  // namespace psort::detail
