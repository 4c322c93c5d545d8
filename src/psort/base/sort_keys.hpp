// Keys with their order: one array, or several that compare lexicographically. Both kinds have
//
//   array          the first part, which gives the shape of all
//   apply(visit)   visit(parts...), where each part is the sort_keys of one array
//   map(convert)   the same order over convert(array) of each part; it must not outlive these keys
#pragma once

#include <cstddef>
#include <psort/base/computed.hpp>
#include <psort/base/copied.hpp>
#include <psort/base/ordering.hpp>
#include <psort/base/shapes.hpp>
#include <psort/base/span.hpp>
#include <type_traits>
#include <utility>

namespace psort::detail {

inline constexpr std::size_t unbounded = ~std::size_t{0};

template <class Ordering, class T>
inline constexpr std::size_t key_bytes = sizeof(T);
template <class Ordering, class T>
  requires built_in_order<Ordering, T>
inline constexpr std::size_t key_bytes<Ordering, T> = key_layout<typename key_type<Ordering, T>::type>::bytes;

// Compare is any ordering (ordering.hpp). Keys with const elements are ordered but not moved, as in argsort.
template <class Array, class Compare = natural, bool Descending = false, std::size_t Bound = unbounded>
struct sort_keys {
  using array_type = Array;
  using key = std::remove_const_t<typename Array::element>;
  using compare_type = Compare;
  using compared = typename key_type<Compare, key>::type;  // What the order looks at: `key`, or its projection.
  static constexpr int parts = 1;
  static constexpr int rank = Array::rank;
  static constexpr space where = Array::where;
  static constexpr std::size_t bytes = key_bytes<Compare, key>;  // Of the code, if the keys are built in.
  static constexpr bool descending = Descending;
  static constexpr std::size_t bound = Bound;
  static constexpr bool is_natural = std::is_same_v<Compare, natural>;
  static constexpr bool built_in = built_in_order<Compare, key>;
  static constexpr bool coded = built_in && bytes <= sizeof(u64);  // Whether one unsigned word orders a key.
  static constexpr bool plain = is_natural && scalar_key<key>;     // Whether the keys are one array of scalars.
  static constexpr bool computed = calls_function<Compare>;        // Whether a function of the user's gives the keys.
  static constexpr bool is_bitwise = bitwise<key>;
  static constexpr bool moved = !std::is_const_v<typename Array::element>;

  Array array;
  mutable Compare compare;  // A comparator's call operator need not be const.

  PSORT_EITHER_SIDE
  template <class Visit, class... Earlier>
  PSORT_FUNCTION auto apply(const Visit& visit, const Earlier&... earlier) const {
    return visit(earlier..., *this);
  }

  PSORT_EITHER_SIDE
  template <class Convert>
  PSORT_FUNCTION auto map(const Convert& convert) const {
    using result = sort_keys<decltype(convert(array)), Compare, Descending, Bound>;
    return result{convert(array), detail::borrowed(compare)};
  }

  template <bool Reverse, std::size_t Limit>
  PSORT_FUNCTION auto adjusted() const {
    return sort_keys<Array, Compare, Descending != Reverse, (Limit < Bound ? Limit : Bound)>{array, compare};
  }
};

// Head is one part, and Rest decides its ties.
template <class Head, class Rest>
struct tuple_keys : Head {
  using head_type = Head;
  using rest_type = Rest;
  static constexpr int parts = 1 + Rest::parts;
  static constexpr space where = stricter(Head::where, Rest::where);
  static constexpr std::size_t bytes = Head::bytes + Rest::bytes;
  static constexpr std::size_t bound = Head::bound < Rest::bound ? Head::bound : Rest::bound;
  static constexpr bool built_in = Head::built_in && Rest::built_in;
  static constexpr bool coded = built_in && bytes <= sizeof(u64);
  static constexpr bool plain = false;
  static constexpr bool computed = Head::computed || Rest::computed;
  static constexpr bool is_bitwise = Head::is_bitwise && Rest::is_bitwise;
  static constexpr bool moved = Head::moved && Rest::moved;

  Rest rest;

  PSORT_FUNCTION const Head& head() const { return *this; }

  template <class Visit, class... Earlier>
  PSORT_FUNCTION auto apply(const Visit& visit, const Earlier&... earlier) const {
    return rest.apply(visit, earlier..., head());
  }

  template <class Convert>
  PSORT_FUNCTION auto map(const Convert& convert) const {
    return tuple_keys<decltype(head().map(convert)), decltype(rest.map(convert))>{head().map(convert),
                                                                                  rest.map(convert)};
  }

  template <bool Reverse, std::size_t Limit>
  PSORT_FUNCTION auto adjusted() const {
    const auto first = head().template adjusted<Reverse, Limit>();
    const auto others = rest.template adjusted<Reverse, Limit>();
    return tuple_keys<std::remove_const_t<decltype(first)>, std::remove_const_t<decltype(others)>>{first, others};
  }
};

// What `within`, `outside_last` and `interleaved` say. The frontend takes it off before it builds an operation.
struct arrangement {
  enum : unsigned { ranged = 1, keeps_outside = 2, interleaves = 4 };  // NOLINT(performance-enum-size): flags

  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t group = 1;
};

template <class Keys, unsigned Flags>
struct arranged_keys : Keys {
  using bare_type = Keys;

  arrangement asked;

  PSORT_FUNCTION const Keys& bare() const { return *this; }

  template <class Other>
  PSORT_FUNCTION arranged_keys<Other, Flags> around(const Other& other) const {
    return {other, asked};
  }

  template <class Convert>
  PSORT_FUNCTION auto map(const Convert& convert) const {
    return around(bare().map(convert));
  }

  template <bool Reverse, std::size_t Limit>
  PSORT_FUNCTION auto adjusted() const {
    return around(bare().template adjusted<Reverse, Limit>());
  }
};

template <class>
inline constexpr unsigned arrangement_of = 0;
template <class Keys, unsigned Flags>
inline constexpr unsigned arrangement_of<arranged_keys<Keys, Flags>> = Flags;

template <class First, class Second>
  requires(First::parts > 0)
PSORT_FUNCTION auto join(const First& first, const Second& second) {
  static_assert(arrangement_of<First> == 0 && arrangement_of<Second> == 0,
                "psort: within applies to all parts of the keys; put it around lexicographic.");
  if constexpr (First::parts == 1) {
    return tuple_keys<First, Second>{first, second};
  } else {
    return detail::join(first.head(), detail::join(first.rest, second));
  }
}

template <class>
inline constexpr bool is_sort_keys = false;
template <class Array, class Compare, bool Descending, std::size_t Bound>
inline constexpr bool is_sort_keys<sort_keys<Array, Compare, Descending, Bound>> = true;
template <class Head, class Rest>
inline constexpr bool is_sort_keys<tuple_keys<Head, Rest>> = true;
template <class Keys, unsigned Flags>
inline constexpr bool is_sort_keys<arranged_keys<Keys, Flags>> = true;

template <class Keys>
PSORT_FUNCTION auto read_only_keys(const Keys& keys) {
  return keys.map([](const auto& array) { return read_only(array); });
}

// Returns a copy that refers to the comparator of the original, so that neither it nor its own copies allocate.
template <class Keys>
PSORT_FUNCTION Keys borrowed_keys(const Keys& keys) {
  return keys.map([](const auto& array) { return array; });
}

template <class Keys>
using code_word = std::conditional_t<(Keys::bytes > sizeof(u32)), u64, u32>;

// The code of an element whose key has up to 8 bytes. It stands in the high bits.
template <class Keys, class Ordering>
PSORT_CALLS_USER code_word<Keys> code_of(const Ordering& ordering, const typename Keys::key& element) {
  const u64 code = detail::code_bytes<Keys::descending>(detail::key_of(ordering, element));
  return static_cast<code_word<Keys>>(code) << 8 * (sizeof(code_word<Keys>) - Keys::bytes);
}

// The code of coded keys at a position. The parts stand side by side from the highest bit down.
template <class Keys>
PSORT_CALLS_USER code_word<Keys> code_at(const Keys& keys, std::size_t i) {
  using word = code_word<Keys>;
  if constexpr (Keys::parts == 1) {
    return detail::code_of<Keys>(keys.compare, keys.array[i]);
  } else {
    const auto widened = [](auto code) { return word{code} << 8 * (sizeof(word) - sizeof code); };
    return widened(code_at(keys.head(), i)) | widened(code_at(keys.rest, i)) >> 8 * Keys::head_type::bytes;
  }
}

// The 8 bytes of the code of built-in keys of any length that begin `low` bytes above its least significant one.
template <class Keys>
PSORT_CALLS_USER u64 code_bytes_at(const Keys& keys, std::size_t i, int low) {
  if (low <= -8 || low >= static_cast<int>(Keys::bytes)) return 0;
  if constexpr (Keys::parts == 1) {
    return detail::code_bytes<Keys::descending>(detail::key_of(keys.compare, keys.array[i]), low);
  } else {
    return detail::code_bytes_at(keys.head(), i, low - static_cast<int>(Keys::rest_type::bytes)) |
           detail::code_bytes_at(keys.rest, i, low);
  }
}

inline namespace PSORT_COMPILER {

// The keys that a projection gives, read like an array by a loop on the device or on the host.
template <bool OnDevice, class Keys>
struct projected_array {
  using element = const typename Keys::compared;

  Keys keys;

  PSORT_FUNCTION std::size_t size() const { return keys.array.size(); }
  PSORT_FUNCTION typename Keys::compared operator[]([[maybe_unused]] std::size_t i) const {
    if constexpr (is_compiled_for<OnDevice>) return detail::key_of(keys.compare, keys.array[i]);
    return {};
  }
};

// The numbers of the bins of bin_by_key.
template <bool OnDevice, class Keys>
PSORT_FUNCTION auto bins_in(const Keys& keys) {
  if constexpr (Keys::is_natural) {
    return keys.array;
  } else {
    return projected_array<OnDevice, Keys>{borrowed_keys(keys)};
  }
}

}  // namespace PSORT_COMPILER

// The keys as they stand before the call. Keys that hold no copy_into keep their type.
template <class Keys>
PSORT_FUNCTION auto source_keys(const Keys& keys) {
  return keys.map([](const auto& array) { return source_of(array); });
}

}  // namespace psort::detail
