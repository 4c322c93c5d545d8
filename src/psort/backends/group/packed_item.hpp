// A network sorts packed items, which are a few 32-bit words each, by a ranking, which is a total order on them.
//
//   word:  | index | key or code, low word first | anything carried along |
//
// The index breaks ties, which makes a network stable. Integer keys without values need no index, since their ties
// cannot be told apart.
#pragma once

#include <psort/base/arithmetic.hpp>
#include <psort/base/held.hpp>
#include <type_traits>

namespace psort::detail::group {

template <class T>
inline constexpr int words_of = static_cast<int>(divide_up(sizeof(T), sizeof(u32)));

template <int Words>
struct packed_item {
  static constexpr int words = Words;
  u32 word[Words];

  template <class T>
  PSORT_DEVICE void put(int first, const T& value) {
    __builtin_memcpy(&word[first], static_cast<const void*>(&value), sizeof(T));
  }

  template <class T>
  PSORT_DEVICE void take(int first, T& value) const {
    __builtin_memcpy(static_cast<void*>(&value), &word[first], sizeof(T));
  }

  template <class T>
  PSORT_DEVICE T as(int first = 0) const {
    held<T> result;
    take(first, result.value);
    return result.value;
  }

  PSORT_DEVICE void replace_if(bool wanted, const packed_item& other) {
    PSORT_UNROLL
    for (int w = 0; w < Words; ++w) word[w] = wanted ? other.word[w] : word[w];
  }

  PSORT_DEVICE u64 pair(int first) const { return u64{word[first + 1]} << 32 | word[first]; }
};

// The two forms of a compare-exchange, for a ranking that has `before(a, b)`. A ranking also says whether it is
// `built_in`. If it is not, two calls with the same items may give different answers.
template <class Derived>
struct ranking_steps {
  template <int Words>
  PSORT_DEVICE void order(packed_item<Words>& a, packed_item<Words>& b) const {
    const packed_item<Words> first = a;
    const bool swap = Words > 1 && static_cast<const Derived&>(*this).before(b, a);
    if constexpr (Words == 1) {
      a.word[0] = smaller(first.word[0], b.word[0]);
      b.word[0] = larger(first.word[0], b.word[0]);
    } else {
      PSORT_UNROLL
      for (int w = 0; w < Words; ++w) {
        a.word[w] = swap ? b.word[w] : first.word[w];
        b.word[w] = swap ? first.word[w] : b.word[w];
      }
    }
  }

  // Returns whether one side of an exchange between two threads takes the other's item. The upper one keeps the later.
  template <int Words>
  PSORT_DEVICE bool takes(const packed_item<Words>& mine, const packed_item<Words>& other, bool upper) const {
    return static_cast<const Derived&>(*this).before(other, mine) != upper;
  }
};

// Compares the first Significant words as one unsigned number. Padding has the highest code, and an index past those of
// the real keys.
template <int Significant>
struct by_words : ranking_steps<by_words<Significant>> {
  static constexpr bool built_in = true;

  template <int Words>
  PSORT_DEVICE bool before(const packed_item<Words>& a, const packed_item<Words>& b) const {
    if constexpr (Significant == 1) {
      return a.word[0] < b.word[0];
    } else if constexpr (Significant == 2) {
      return a.pair(0) < b.pair(0);
    } else {
      return a.word[2] != b.word[2] ? a.word[2] < b.word[2] : a.pair(0) < b.pair(0);
    }
  }
};

// Padding has an index of `count` or more, and never reaches the comparator. It therefore ends up last, whatever the
// comparator answers.
template <class Reader>
struct by_comparator : ranking_steps<by_comparator<Reader>> {
  static constexpr bool built_in = Reader::built_in;

  const Reader& reader;
  u32 count;

  template <int Words>
  PSORT_DEVICE bool before(const packed_item<Words>& a, const packed_item<Words>& b) const {
    const bool a_came_first = a.word[0] < b.word[0];
    if (larger(a.word[0], b.word[0]) >= count) return a_came_first;
    typename Reader::item earlier;
    typename Reader::item later;
    const packed_item<Words> first = a_came_first ? a : b;
    const packed_item<Words> second = a_came_first ? b : a;
    first.take(1, earlier);
    second.take(1, later);
    return reader.less(later, earlier) != a_came_first;
  }
};

template <int Significant, class Reader>
PSORT_DEVICE auto ranking_for([[maybe_unused]] const Reader& reader, [[maybe_unused]] u32 count) {
  if constexpr (Reader::coded) {
    return by_words<Significant>{};
  } else {
    return by_comparator<Reader>{{}, reader, count};
  }
}

}  // namespace psort::detail::group
