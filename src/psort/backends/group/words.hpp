// Views an array as strided arrays of words, so that an element of any size can move through registers one word at a
// time.
#pragma once

#include <cstddef>
#include <psort/base/key_type.hpp>
#include <psort/base/pieces.hpp>
#include <psort/base/raw_array.hpp>

namespace psort::detail::group {

template <class Word>
struct word_array {
  Word* data;
  std::ptrdiff_t stride;

  PSORT_DEVICE Word* address(std::size_t i) const { return data + static_cast<std::ptrdiff_t>(i) * stride; }
  PSORT_DEVICE Word load(std::size_t i) const { return load_bits<Word>(address(i)); }
  PSORT_DEVICE void store(std::size_t i, Word value) const { store_bits(address(i), value); }
};

template <class Array, std::size_t MostBytes = 8>
struct words_in {
  using element = std::remove_const_t<typename Array::element>;
  using word = unsigned_of<smaller(alignof(element), MostBytes)>;
  static constexpr std::size_t per_element = sizeof(element) / sizeof(word);

  const Array& array;

  PSORT_DEVICE std::size_t count() const { return array.components() * per_element; }
  PSORT_DEVICE word_array<word> operator[](std::size_t w) const {
    const auto component = array.component(w / per_element);
    return {reinterpret_cast<word*>(const_cast<element*>(component.data)) + w % per_element,
            component.stride[0] * static_cast<std::ptrdiff_t>(per_element)};
  }
};

// Whether an array is one array of words.
template <class Array>
inline constexpr bool is_plain = Array::rank == 1 && words_in<Array>::per_element == 1;

// Describes any number of arrays in memory, as if they were one. Code over it needs the same few registers however many
// arrays there are. A compiler that sees each array keeps a dozen addresses of each in registers, and a block of 1,024
// threads then fails to launch.
template <class Word, class View = raw_array>
struct listed_arrays {
  const View* views;
  u32 words;  // The words that one index has in all views together.
  std::size_t first;
  std::size_t length;

  PSORT_DEVICE std::size_t size() const { return length; }
  PSORT_DEVICE listed_arrays slice(std::size_t from, std::size_t count) const {
    return {views, words, first + from, count};
  }
};

template <class Word, std::size_t MostBytes>
struct words_in<listed_arrays<Word>, MostBytes> {
  using word = Word;

  const listed_arrays<Word>& list;

  PSORT_DEVICE u32 count() const { return list.words; }
  PSORT_DEVICE word_array<word> operator[](std::size_t index) const {
    auto w = static_cast<u32>(index);
    const raw_array* array = list.views;
    PSORT_NO_UNROLL
    for (; w >= words_of(*array); ++array) w -= words_of(*array);
    const auto per_element = static_cast<u32>(array->element_bytes / sizeof(Word));
    const auto depth = static_cast<u32>(array->extent[2]);
    return {reinterpret_cast<Word*>(array->address(list.first, w / per_element / depth, w / per_element % depth)) +
                w % per_element,
            array->stride[0] / static_cast<std::ptrdiff_t>(sizeof(Word))};
  }

  PSORT_DEVICE static u32 words_of(const raw_array& array) {
    return static_cast<u32>(array.extent[1]) * static_cast<u32>(array.extent[2]) *
           static_cast<u32>(array.element_bytes / sizeof(Word));
  }
};

// Where a raw_array has too few dimensions for one of the arrays, the list holds spans of words instead. The words of
// an element are their last dimension.
template <class Word, int Rank, class Array>
PSORT_DEVICE span<Word, Rank, space::any> span_of_words(const Array& array) {
  using element = std::remove_const_t<typename Array::element>;
  constexpr std::size_t per_element = sizeof(element) / sizeof(Word);
  span<Word, Rank, space::any> words{reinterpret_cast<Word*>(const_cast<element*>(array.data)), {}, {}};
  PSORT_UNROLL
  for (int d = 0; d < Rank; ++d) words.extent[d] = d + 1 < Rank ? 1 : per_element;
  words.stride[Rank - 1] = 1;
  PSORT_UNROLL
  for (int d = 0; d < Array::rank; ++d) {
    words.extent[d] = array.extent[d];
    words.stride[d] = array.stride[d] * static_cast<std::ptrdiff_t>(per_element);
  }
  return words;
}

template <class Word, int Rank, std::size_t MostBytes>
struct words_in<listed_arrays<Word, span<Word, Rank, space::any>>, MostBytes> {
  using word = Word;

  const listed_arrays<Word, span<Word, Rank, space::any>>& list;

  PSORT_DEVICE u32 count() const { return list.words; }
  PSORT_DEVICE word_array<word> operator[](std::size_t index) const {
    auto w = static_cast<u32>(index);
    const auto* array = list.views;
    PSORT_NO_UNROLL
    for (; w >= array->components(); ++array) w -= static_cast<u32>(array->components());
    Word* first = array->address(list.first);
    PSORT_NO_UNROLL
    for (int d = Rank - 1; w > 0; --d) {
      const auto extent = static_cast<u32>(array->extent[d]);
      first += static_cast<std::ptrdiff_t>(w % extent) * array->stride[d];
      w /= extent;
    }
    return {first, array->stride[0]};
  }
};

template <class... Arrays>
PSORT_FUNCTION constexpr int highest_rank() {
  int highest = 0;
  ((highest = larger(highest, Arrays::rank)), ...);
  return highest;
}

// Calls `work(list)`, or `work()` if there are no arrays. All have the same length.
template <class Work, class... Arrays>
PSORT_DEVICE void with_list([[maybe_unused]] std::size_t length, Work work, const Arrays&... arrays) {
  if constexpr (sizeof...(Arrays) == 0) {
    work();
  } else {
    constexpr std::size_t alignments = (sizeof(u32) | ... | alignof(typename Arrays::element));
    using word = unsigned_of<alignments & (0 - alignments)>;
    const auto words =
        static_cast<u32>(((arrays.components() * (sizeof(typename Arrays::element) / sizeof(word))) + ...));
    if constexpr ((has_pieces<Arrays> || ...)) {
      using view = span<word, highest_rank<Arrays...>() + 1, space::any>;
      const view views[] = {span_of_words<word, view::rank>(arrays)...};
      work(listed_arrays<word, view>{views, words, 0, length});
    } else {
      const raw_array views[] = {raw_array_of(arrays)...};
      work(listed_arrays<word>{views, words, 0, length});
    }
  }
}

}  // namespace psort::detail::group
