// The ways in which a group moves the elements of an array. Each moves one word of every element at a time, and the
// moves by an order have a barrier between all reads of a word and all writes of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <psort/backends/group/limits.hpp>
#include <psort/backends/group/words.hpp>
#include <psort/base/shapes.hpp>

namespace psort::detail::group {

// Holds as many consecutive words as one access of up to 16 bytes can move.
template <class Word, int Items>
struct alignas(smaller(Items * sizeof(Word), 16)) word_vector {
  static constexpr int length = smaller(Items, 16 / static_cast<int>(sizeof(Word)));
  Word word[length];

  PSORT_DEVICE static bool fits(const void* first, std::ptrdiff_t stride) {
    return length > 1 && stride == 1 && reinterpret_cast<std::uintptr_t>(first) % sizeof(word_vector) == 0;
  }
};

// Returns how many of a blocked tile's `count` items this member holds. The result is negative for members past the
// end.
template <int Items, class Group>
PSORT_DEVICE int own_items(const Group& group, u32 count) {
  return smaller(static_cast<int>(count) - static_cast<int>(group.rank()) * Items, Items);
}

template <class Group, class Word, int Items>
PSORT_DEVICE void store_blocked(const Group& group, const word_array<Word>& array, const Word (&words)[Items],
                                u32 count) {
  using vector = word_vector<Word, Items>;
  const int own = own_items<Items>(group, count);
  const u32 first = group.rank() * Items;
  if (own == Items && vector::fits(array.data, array.stride)) {
    PSORT_UNROLL
    for (int i = 0; i < Items; i += vector::length) {
      vector part;
      PSORT_UNROLL
      for (int k = 0; k < vector::length; ++k) part.word[k] = words[i + k];
      store_bits(array.data + first + i, part);
    }
  } else {
    Word* target = array.address(first);
    PSORT_UNROLL
    for (int i = 0; i < Items; ++i, target += array.stride) {
      if (i < own) store_bits(target, words[i]);
    }
  }
}

// Element rank * Items + i becomes the old element sources[i].
template <class Group, int Items, class Array>
PSORT_DEVICE void move_tile(const Group& group, const u32 (&sources)[Items], u32 count, const Array& array) {
  const words_in<Array> all{array};
  const int own = own_items<Items>(group, count);
  PSORT_NO_UNROLL
  for (std::size_t w = 0; w < all.count(); ++w) {
    const auto words = all[w];
    typename words_in<Array>::word held_words[Items] = {};
    PSORT_UNROLL
    for (int i = 0; i < Items; ++i) {
      if (i < own) held_words[i] = words.load(sources[i]);
    }
    group.sync();
    store_blocked(group, words, held_words, count);
  }
}

// Element i becomes the old element order[i], through a buffer of 4 bytes an element.
template <class Group, class Order, class Array>
PSORT_DEVICE void move_through(const Group& group, const Order& order, u32* buffer, const Array& array) {
  const words_in<Array, sizeof(u32)> all{array};
  PSORT_NO_UNROLL
  for (std::size_t w = 0; w < all.count(); ++w) {
    const auto words = all[w];
    // Each member reads back only what it wrote, so the buffer needs no barrier of its own.
    for (std::size_t i = group.rank(); i < array.size(); i += group.size()) {
      buffer[i] = words.load(static_cast<std::size_t>(order[i]));
    }
    group.sync();
    for (std::size_t i = group.rank(); i < array.size(); i += group.size()) {
      words.store(i, static_cast<typename words_in<Array, sizeof(u32)>::word>(buffer[i]));
    }
  }
}

// Does the same through local memory, for up to permute_items elements in each member.
template <class Group, class Order, class Array>
PSORT_DEVICE void move_locally(const Group& group, const Order& order, const Array& array) {
  const words_in<Array> all{array};
  const auto count = static_cast<u32>(array.size());
  PSORT_ASSERT(count <= group.size() * permute_items);
  PSORT_NO_UNROLL
  for (std::size_t w = 0; w < all.count(); ++w) {
    const auto words = all[w];
    typename words_in<Array>::word held_words[permute_items];
    for (u32 i = group.rank(), k = 0; i < count; i += group.size())
      held_words[k++] = words.load(static_cast<std::size_t>(order[i]));
    group.sync();
    for (u32 i = group.rank(), k = 0; i < count; i += group.size()) words.store(i, held_words[k++]);
  }
}

template <class Group, class Order, class From, class To>
PSORT_DEVICE void gather_words(const Group& group, const Order& order, const From& from, const To& to) {
  const words_in<From> sources{from};
  const words_in<To> targets{to};
  for (std::size_t w = 0; w < targets.count(); ++w) {
    for (std::size_t i = group.rank(); i < order.size(); i += group.size()) {
      targets[w].store(i, sources[w].load(static_cast<std::size_t>(order[i])));
    }
  }
}

// The order that leaves each element where it is.
struct same_places {
  std::size_t count;

  PSORT_DEVICE std::size_t size() const { return count; }
  PSORT_DEVICE std::size_t operator[](std::size_t i) const { return i; }
};

// Copies a segment from the source to the target of each copy_into. The group then works on the targets in place.
template <division Division, class Group, class... Arrays>
PSORT_DEVICE void copy_sources([[maybe_unused]] const Group& group, [[maybe_unused]] const segment& part,
                               [[maybe_unused]] const Arrays&... arrays) {
  if constexpr ((is_copied<Arrays> || ...)) {
    const auto copy = [&]<class Array>([[maybe_unused]] const Array& array) {
      if constexpr (is_copied<Array>) {
        const auto to = part_of<Division>(array, part);
        gather_words(group, same_places{to.size()}, part_of<Division>(array.source, part), to);
      }
    };
    (copy(arrays), ...);
    group.sync();
  }
}

template <class Group, class Array>
PSORT_DEVICE void reverse(const Group& group, std::size_t first, std::size_t last, const Array& array) {
  const words_in<Array> all{array};
  PSORT_NO_UNROLL
  for (std::size_t w = 0; w < all.count(); ++w) {
    const auto words = all[w];
    PSORT_NO_UNROLL
    for (std::size_t i = first + group.rank(); i < first + (last - first) / 2; i += group.size()) {
      const std::size_t j = first + last - 1 - i;
      const auto low = words.load(i);
      words.store(i, words.load(j));
      words.store(j, low);
    }
  }
}

}  // namespace psort::detail::group
