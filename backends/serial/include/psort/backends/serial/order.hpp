// Finding the sorted order of one host array.
#pragma once

#include <cstddef>
#include <psort/detail/sort_keys.hpp>
#include <type_traits>
#include <utility>

namespace psort::detail::serial {

// Two arrays that the passes of a sort read and write in turn. The data is in `current`.
template <class T>
struct alternating {
  T* current;
  T* spare;

  void flip() { std::swap(current, spare); }
};

// Sorts the codes, stably, and with them the indices unless those are null. Compiled for 32 and 64 bits of each.
template <class Word, class Index>
void sort_codes(alternating<Word>& codes, alternating<Index>& indices, std::size_t count);

template <class Keys, class Key>
bool precedes(const Keys& keys, const Key& a, const Key& b) {
  if constexpr (!Keys::is_natural) {
    return static_cast<bool>(Keys::descending ? keys.compare(b, a) : keys.compare(a, b));
  } else if constexpr (std::is_floating_point_v<Key>) {  // long double has no code
    return !__builtin_isnan(a) && !(Keys::descending ? a <= b : b <= a);
  } else {
    return static_cast<bool>(Keys::descending ? b < a : a < b);
  }
}

// A merge sort of the indices alone, so a comparator that throws leaves the data as it was.
template <class Index, class Less>
void sort_indices(alternating<Index>& indices, std::size_t count, Less less) {
  constexpr std::size_t run = 8;  // Insertion makes about as few comparisons as merging up to here.
  for (std::size_t i = 0; i < count; ++i) {
    const auto index = static_cast<Index>(i);
    std::size_t place = i;
    for (; place % run != 0 && less(index, indices.current[place - 1]); --place) {
      indices.current[place] = indices.current[place - 1];
    }
    indices.current[place] = index;
  }
  for (std::size_t width = run; width < count; width *= 2, indices.flip()) {
    const Index* from = indices.current;
    for (std::size_t first = 0; first < count; first += 2 * width) {
      const std::size_t middle = smaller(first + width, count);
      const std::size_t last = smaller(middle + width, count);
      std::size_t a = first;
      std::size_t b = middle;
      for (std::size_t out = first; out < last; ++out) {
        const bool right = a == middle || (b < last && less(from[b], from[a]));
        indices.spare[out] = from[right ? b++ : a++];
      }
    }
  }
}

}  // namespace psort::detail::serial
