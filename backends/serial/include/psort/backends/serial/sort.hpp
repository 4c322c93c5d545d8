// Sorting host data on the calling thread: find each piece's order, then apply it to every array.
#pragma once

#include <cstddef>
#include <psort/backends/serial/memory.hpp>
#include <psort/backends/serial/order.hpp>
#include <psort/backends/serial/permute.hpp>
#include <psort/detail/sort_keys.hpp>

namespace psort::detail::serial {

constexpr bool needs_wide_indices(std::size_t longest) { return longest > ~u32{0}; }

template <class Keys>
inline constexpr std::size_t code_bytes = Keys::coded ? larger(sizeof(typename Keys::key), 4) : 0;

// Integer keys come back from their codes, so alone they need no order.
template <class Keys>
inline constexpr bool decodes = Keys::coded && Keys::moved && integer_key<typename Keys::key>;

// The memory holds two arrays of indices, then two of codes. The arrays being permuted reuse the place of the codes.
template <class Keys, class... Values>
std::size_t sort_bytes(std::size_t longest, const Values&... values) {
  constexpr bool indexed = !decodes<Keys> || sizeof...(Values) > 0;
  const std::size_t indices = indexed ? 2 * aligned(longest * (needs_wide_indices(longest) ? 8 : 4)) : 0;
  const std::size_t codes = 2 * aligned(longest * code_bytes<Keys>) + alignment;
  return indices + larger(codes, permute_bytes(longest, typename Keys::array_type{}, values...));
}

template <class T>
alternating<T> take_two(std::byte*& memory, std::size_t count) {
  const std::size_t bytes = aligned(count * sizeof(T));
  memory += 2 * bytes;
  return {reinterpret_cast<T*>(memory - 2 * bytes), reinterpret_cast<T*>(memory - bytes)};
}

template <class Keys, class Items, class Index>
void sort_by_codes(const Items& items, alternating<Index>& indices, std::byte* memory) {
  using coder = typed_codec<typename Keys::key, Keys::descending>;
  auto codes = take_two<typename coder::word>(memory, items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    codes.current[i] = coder::encode(load_bits<typename coder::bits>(items.address(i)));
  }
  sort_codes(codes, indices, items.size());
  if constexpr (decodes<Keys>) {
    for (std::size_t i = 0; i < items.size(); ++i) store_bits(items.address(i), coder::decode(codes.current[i]));
  }
}

template <class Index, division Division, class Keys, class... Values>
void sort_piece(const piece& part, std::byte* memory, const Keys& keys, const Values&... values) {
  const auto items = part_of<Division>(keys.array, part);
  alternating<Index> indices{};
  if constexpr (!decodes<Keys> || sizeof...(Values) > 0) indices = take_two<Index>(memory, part.count);
  if constexpr (Keys::coded) {
    sort_by_codes<Keys>(items, indices, memory);
  } else {
    sort_indices(indices, part.count, [&](Index i, Index j) { return precedes(keys, items[i], items[j]); });
  }
  if constexpr (!decodes<Keys>) permute<Division>(indices.current, part, memory, keys.array);
  (permute<Division>(indices.current, part, memory, values), ...);
}

template <class Offsets, class Bins>
void write_starts(const Offsets& offsets, const Bins& sorted) {
  std::size_t start = 0;
  for (std::size_t bin = 0; bin < offsets.size(); ++bin) {
    while (start < sorted.size() && static_cast<std::size_t>(+sorted[start]) < bin) ++start;
    offsets[bin] = static_cast<typename Offsets::element>(start);
  }
}

// `memory` has sort_bytes(longest).
template <class Shape, class Keys, class... Values>
void sort(const Shape& shape, std::size_t longest, std::byte* memory, const Keys& keys, const Values&... values) {
  constexpr division kind = division_of<Shape>;
  for (std::size_t p = 0; p < count_pieces(shape, keys.array); ++p) {
    const piece part = piece_at(shape, keys.array, p);
    if (needs_wide_indices(longest)) {
      sort_piece<u64, kind>(part, memory, keys, values...);
    } else {
      sort_piece<u32, kind>(part, memory, keys, values...);
    }
  }
  if constexpr (kind == division::bins) write_starts(shape.offsets, keys.array);
}

}  // namespace psort::detail::serial
