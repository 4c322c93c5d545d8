// Sorts arrays that the members hold in registers. Each element is packed into one item with its index, its key and its
// values, the bitonic network sorts the items, and they are unpacked again. A group that has no shuffle brings its own
// sort.
#pragma once

#include <psort/backends/group/checks.hpp>
#include <psort/backends/group/network.hpp>
#include <psort/backends/group/reader.hpp>

namespace psort::detail::group {

template <class Array>
inline constexpr int carried_words =
    is_order_sink<Array> || std::is_const_v<typename Array::element> ? 0 : words_of<typename Array::element>;

template <int Words, class Array>
PSORT_DEVICE void pack(packed_item<Words>& item, int& word, [[maybe_unused]] const Array& array,
                       [[maybe_unused]] int i) {
  if constexpr (carried_words<Array> > 0) item.put(word, array.data[i]);
  word += carried_words<Array>;
}

template <int Words, class Array>
PSORT_DEVICE void unpack(const packed_item<Words>& item, int& word, [[maybe_unused]] const Array& array,
                         [[maybe_unused]] int i) {
  if constexpr (is_order_sink<Array>) {
    array.indices.data[i] = static_cast<typename Array::element>(item.word[0]);
  } else if constexpr (carried_words<Array> > 0) {
    item.take(word, array.data[i]);
  }
  word += carried_words<Array>;
}

template <class Group, class Keys, class... Values>
PSORT_DEVICE void sort_held(const char* operation, const Group& group, const Keys& keys, const Values&... values) {
  using reader_type = key_items<Keys, unbounded>;
  using key_array = typename Keys::array_type;
  constexpr int n = register_count<key_array>;
  constexpr bool decodes = Keys::plain && integer_key<typename Keys::key>;
  constexpr bool carries_keys = Keys::coded && !decodes;  // Only an integer's code gives the element back.
  constexpr int key_word = decodes && sizeof...(Values) == 0 ? 0 : 1;
  constexpr int significant = key_word + words_of<typename reader_type::item>;
  constexpr int words = ((significant + (carries_keys ? carried_words<key_array> : 0)) + ... + carried_words<Values>);

  check_bound(operation, std::size_t{group.size()} * n, Keys::bound);
  check_distinct_registers(operation, keys.array.data, storage_of(values).data...);
  group.sync();
  const reader_type reader{keys.compare};
  packed_item<words> items[n] = {};
  PSORT_UNROLL
  for (int i = 0; i < n; ++i) {
    [[maybe_unused]] int word = significant;
    items[i].word[0] = group.rank() * n + i;
    items[i].put(key_word, reader.item_of(keys.array.data[i]));
    if constexpr (carries_keys) pack(items[i], word, keys.array, i);
    (pack(items[i], word, values, i), ...);
  }
  if constexpr (requires { group.shuffle(0, 0); }) {
    bitonic_network::sort(group, items, group.size(), ranking_for<significant>(reader, ~0U));
  } else {
    group.sort(items, ranking_for<significant>(reader, ~0U));
  }
  PSORT_UNROLL
  for (int i = 0; i < n; ++i) {
    [[maybe_unused]] int word = significant;
    if constexpr (carries_keys) {
      unpack(items[i], word, keys.array, i);
    } else if constexpr (decodes && Keys::moved) {
      typename reader_type::item code;
      items[i].take(key_word, code);
      keys.array.data[i] = __builtin_bit_cast(typename Keys::key, reader_type::coder::decode(code));
    } else if constexpr (Keys::moved) {
      items[i].take(key_word, keys.array.data[i]);
    }
    (unpack(items[i], word, values, i), ...);
  }
  group.sync();
}

// A copy of the keys of one part, so that the part itself can move as a value.
template <class Part>
struct register_copy {
  static constexpr int n = register_count<typename Part::array_type>;
  held<typename Part::key> items[n];

  PSORT_DEVICE explicit register_copy(const Part& part) {
    PSORT_UNROLL
    for (int i = 0; i < n; ++i) store_element(&items[i].value, part.array.data[i]);
  }

  PSORT_DEVICE auto keys(const Part& part) {
    return part.map([&](const auto& /*array*/) { return register_array<typename Part::key, n>{&items[0].value}; });
  }
};

// Sorts by each part in turn, from the last one to the first. Each sort is stable, so the result is lexicographic.
template <class Group, class Keys, class... Arrays>
PSORT_DEVICE void sort_held_by_parts(const char* operation, const Group& group, const Keys& keys,
                                     const Arrays&... arrays) {
  if constexpr (Keys::parts > 1) {
    sort_held_by_parts(operation, group, keys.rest, arrays...);
    sort_held_by_parts(operation, group, keys.head(), arrays...);
  } else {
    register_copy<Keys> copy(keys);
    sort_held(operation, group, read_only_keys(copy.keys(keys)), arrays...);
  }
}

// Calls `work(keys)` with a copy in place of each part that must not move.
template <class Keys, class Work>
PSORT_DEVICE void with_movable(const Keys& keys, const Work& work) {
  if constexpr (Keys::moved) {
    work(keys);
  } else if constexpr (Keys::parts == 1) {
    register_copy<Keys> copy(keys);
    work(copy.keys(keys));
  } else {
    with_movable(keys.head(), [&](const auto& head) {
      with_movable(keys.rest, [&](const auto& rest) { work(detail::join(head, rest)); });
    });
  }
}

template <class Group, class Keys, class... Arrays>
PSORT_DEVICE void sort_held_tuples(const char* operation, const Group& group, const Keys& keys,
                                   const Arrays&... arrays) {
  keys.apply([&](const auto&... parts) { sort_held_by_parts(operation, group, keys, parts.array..., arrays...); });
}

template <class Group, class Value>
PSORT_DEVICE void number_registers([[maybe_unused]] const Group& group, [[maybe_unused]] const Value& value) {
  if constexpr (is_order_sink<Value>) {
    constexpr int n = register_count<Value>;
    PSORT_UNROLL
    for (int i = 0; i < n; ++i) value.indices.data[i] = static_cast<typename Value::element>(group.rank()) * n + i;
  }
}

template <class Group, class Keys, class... Values>
PSORT_DEVICE void sort_registers_of(const char* operation, const Group& group, const Keys& keys,
                                    const Values&... values) {
  if constexpr (Keys::parts == 1) {
    sort_held(operation, group, keys, values...);
  } else {
    (number_registers(group, values), ...);
    with_movable(keys,
                 [&](const auto& movable) { sort_held_tuples(operation, group, movable, storage_of(values)...); });
  }
}

}  // namespace psort::detail::group
