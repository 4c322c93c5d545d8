// Every built-in key is a list of scalars (key_type.hpp), which compare lexicographically: one scalar, the two halves
// of a 128-bit integer, or the scalars of the parts of an array, a pair or a tuple. They are read by their offsets,
// since a kernel cannot call std::get.
#pragma once

#include <array>
#include <cstddef>
#include <psort/base/key_type.hpp>
#include <tuple>
#include <type_traits>
#include <utility>

namespace psort::detail {

template <class T>
concept wide_integer = std::is_same_v<T, i128> || std::is_same_v<T, u128>;

// One scalar of a key, as a visitor gets it.
template <class T, bool Descending>
struct scalar_at {
  using type = T;
  using coder = typed_codec<T, Descending>;
  static constexpr bool descending = Descending;

  std::size_t offset;

  template <class Key>
  PSORT_FUNCTION typename coder::bits bits_in(const Key& key) const {
    const void* place = reinterpret_cast<const std::byte*>(&key) + offset;
    typename coder::bits bits;
    __builtin_memcpy(&bits, __builtin_assume_aligned(place, alignof(T)), sizeof bits);
    return bits;
  }

  // The code stands in the low bits.
  template <class Key>
  PSORT_FUNCTION typename coder::word code_in(const Key& key) const {
    return coder::encode(bits_in(key)) >> coder::padding;
  }
};

// It exists for built-in keys, and has these members:
//
//   scalars, bytes                     their number, and their size without padding
//   each<Descending>(offset, visit)    calls visit(scalar_at), from the most significant on, until that returns false
template <class T>
struct key_layout;

template <class T>
concept built_in_key = requires { key_layout<T>::bytes; };

// The user has given an enumeration an operator, which the `<` of a tuple and std::less would call.
template <class T>
concept has_own_order = std::is_enum_v<T> && (
    requires(const T& a) { operator<(a, a); } || requires(const T& a) { operator>(a, a); } ||
    requires(const T& a) { operator<=>(a, a); });

template <class T>
concept built_in_part = built_in_key<T> && !has_own_order<T>;

template <scalar_key T>
struct key_layout<T> {
  static constexpr std::size_t scalars = 1;
  static constexpr std::size_t bytes = sizeof(T);

  PSORT_EITHER_SIDE
  template <bool Descending, class Visit>
  PSORT_FUNCTION static bool each(std::size_t offset, const Visit& visit) {
    return visit(scalar_at<T, Descending>{offset});
  }
};

template <wide_integer T>
struct key_layout<T> {
  static constexpr std::size_t scalars = 2;
  static constexpr std::size_t bytes = sizeof(T);
  static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

  template <bool Descending, class Visit>
  PSORT_FUNCTION static bool each(std::size_t offset, const Visit& visit) {
    using high = std::conditional_t<std::is_same_v<T, i128>, std::int64_t, u64>;
    return key_layout<high>::template each<Descending>(offset + sizeof(u64), visit) &&
           key_layout<u64>::each<Descending>(offset, visit);
  }
};

template <built_in_part T, std::size_t N>
  requires(N > 0)
struct key_layout<std::array<T, N>> {
  static constexpr std::size_t scalars = N * key_layout<T>::scalars;
  static constexpr std::size_t bytes = N * key_layout<T>::bytes;

  template <bool Descending, class Visit>
  PSORT_FUNCTION static bool each(std::size_t offset, const Visit& visit) {
    for (std::size_t i = 0; i < N; ++i) {
      if (!key_layout<T>::template each<Descending>(offset + i * sizeof(T), visit)) return false;
    }
    return true;
  }
};

// The parts of a pair or a tuple lie one after the other, each at its alignment. offsetof cannot name those of a tuple.
template <bool Backwards, class... Parts>
PSORT_FUNCTION constexpr std::size_t offset_of_part(std::size_t index) {
  const std::size_t sizes[] = {sizeof(Parts)...};
  const std::size_t alignments[] = {alignof(Parts)...};
  std::size_t offset = 0;
  for (std::size_t p = Backwards ? sizeof...(Parts) - 1 : 0; p != index; Backwards ? --p : ++p)
    offset = round_up(offset, alignments[p]) + sizes[p];
  return round_up(offset, alignments[index]);
}

template <bool Backwards, class Indices, class... Parts>
struct tuple_layout;

template <bool Backwards, std::size_t... I, class... Parts>
struct tuple_layout<Backwards, std::index_sequence<I...>, Parts...> {
  static constexpr std::size_t scalars = (key_layout<Parts>::scalars + ...);
  static constexpr std::size_t bytes = (key_layout<Parts>::bytes + ...);

  template <std::size_t Index>
  static constexpr std::size_t offset_of = offset_of_part<Backwards, Parts...>(Index);

  template <bool Descending, class Visit>
  PSORT_FUNCTION static bool each(std::size_t offset, const Visit& visit) {
    return (key_layout<Parts>::template each<Descending>(offset + offset_of<I>, visit) && ...);
  }
};

template <built_in_part First, built_in_part Second>
struct key_layout<std::pair<First, Second>> : tuple_layout<false, std::index_sequence<0, 1>, First, Second> {};

#ifdef _LIBCPP_VERSION
inline constexpr bool tuples_lie_backwards = false;
#else
inline constexpr bool tuples_lie_backwards = true;  // The ABI of libstdc++ fixes this.
#endif

template <built_in_part First, built_in_part... Rest>
struct key_layout<std::tuple<First, Rest...>>
    : tuple_layout<tuples_lie_backwards, std::index_sequence_for<First, Rest...>, First, Rest...> {};

// Two keys of one element, each with a direction of its own.
template <class First, bool FirstDescends, class Second, bool SecondDescends>
struct directed_pair {
  First first;
  Second second;
};

template <class First, bool FirstDescends, class Second, bool SecondDescends>
struct key_layout<directed_pair<First, FirstDescends, Second, SecondDescends>> {
  static constexpr std::size_t scalars = key_layout<First>::scalars + key_layout<Second>::scalars;
  static constexpr std::size_t bytes = key_layout<First>::bytes + key_layout<Second>::bytes;
  static constexpr std::size_t second_offset = round_up(sizeof(First), alignof(Second));

  template <bool Descending, class Visit>
  PSORT_FUNCTION static bool each(std::size_t offset, const Visit& visit) {
    return key_layout<First>::template each<Descending != FirstDescends>(offset, visit) &&
           key_layout<Second>::template each<Descending != SecondDescends>(offset + second_offset, visit);
  }
};

template <bool Descending, built_in_key T>
PSORT_FUNCTION bool built_in_precedes(const T& a, const T& b) {
  bool precedes = false;
  key_layout<T>::template each<Descending>(0, [&](auto scalar) {
    precedes = scalar.code_in(a) < scalar.code_in(b);
    return scalar.code_in(a) == scalar.code_in(b);
  });
  return precedes;
}

// The codes of a key's scalars, side by side, form one long number. This returns the 8 bytes of it that begin `low`
// bytes above its least significant one. `low` may be negative.
template <bool Descending, built_in_key T>
PSORT_FUNCTION u64 code_bytes(const T& key, int low = 0) {
  u64 word = 0;
  int position = static_cast<int>(key_layout<T>::bytes) - low;
  key_layout<T>::template each<Descending>(0, [&](auto scalar) {
    constexpr int size = sizeof(typename decltype(scalar)::type);
    position -= size;
    if (position >= 0 && position < 8) word |= u64{scalar.code_in(key)} << 8 * position;
    if (position < 0 && position + size > 0) word |= u64{scalar.code_in(key)} >> -8 * position;
    return position > 0;
  });
  return word;
}

}  // namespace psort::detail
