// Sorts very short rows by ranking: each key's place is the number of keys that precede it, where an equal key precedes
// it if it stands earlier. For such rows, a call or a mispredicted branch would cost more than comparing every key with
// every other. Each length has code of its own, without a loop.
#pragma once

#include <cstddef>
#include <psort/base/sort_keys.hpp>
#include <type_traits>
#include <utility>

namespace psort::detail::serial {

inline constexpr std::size_t short_row = 10;
// Shorter rows are in order by chance so often that a test for it is mispredicted.
inline constexpr std::size_t least_tested_row = 5;

// Whether the rows of an array consist of small, plain elements.
template <class Array, int Rank>
inline constexpr bool suits_short_rows = Array::rank == Rank && bitwise<std::remove_const_t<typename Array::element>> &&
                                         sizeof(typename Array::element) <= 32;

template <class Keys>
inline constexpr bool parts_suit_short_rows = suits_short_rows<typename Keys::array_type, Keys::rank>;
template <class Head, class Rest>
inline constexpr bool parts_suit_short_rows<tuple_keys<Head, Rest>> =
    parts_suit_short_rows<Head> && parts_suit_short_rows<Rest>;

// `first` is the index of the row's first element, which an order_into needs.
template <class Array, std::size_t... I>
void place_by_ranks([[maybe_unused]] const u32* ranks, [[maybe_unused]] std::size_t first,
                    [[maybe_unused]] const Array row, std::index_sequence<I...> /*all*/) {
  using element = typename Array::element;
  if constexpr (is_order_sink<Array>) {
    ((row.indices[ranks[I]] = static_cast<element>(first + I)), ...);
  } else if constexpr (!std::is_const_v<element>) {
    struct bytes {
      std::byte all[sizeof(element)];
    };
    const bytes held[] = {load_bits<bytes>(row.address(I))...};
    (store_bits(row.address(ranks[I]), held[I]), ...);
  }
}

template <std::size_t Own, class Code, std::size_t... I>
u32 rank_among(const Code* codes, std::index_sequence<I...> /*all*/) {
  return (u32{I < Own ? codes[I] <= codes[Own] : codes[I] < codes[Own]} + ...);
}

template <std::size_t... I, class Keys, class... Values>
void sort_known_length(std::index_sequence<I...> all, std::size_t first, const Keys& keys, const Values&... values) {
  const code_word<Keys> codes[] = {code_at(keys, I)...};
  constexpr bool may_skip = sizeof...(I) >= least_tested_row && !(is_order_sink<Values> || ...);
  if (may_skip && (u32{codes[I > 0 ? I - 1 : 0] > codes[I]} | ...) == 0) return;
  const u32 ranks[] = {serial::rank_among<I>(codes, all)...};
  keys.apply([&](const auto&... parts) { (serial::place_by_ranks(ranks, first, parts.array, all), ...); });
  (serial::place_by_ranks(ranks, first, values, all), ...);
}

// Sorts from 1 to short_row keys that have codes.
template <std::size_t Length = 1, class Keys, class... Values>
void sort_short_row(std::size_t first, const Keys& keys, const Values&... values) {
  PSORT_ASSERT(keys.array.size() >= Length && keys.array.size() <= short_row);
  if (keys.array.size() == Length)
    return serial::sort_known_length(std::make_index_sequence<Length>{}, first, keys, values...);
  if constexpr (Length < short_row) serial::sort_short_row<Length + 1>(first, keys, values...);
}

}  // namespace psort::detail::serial
