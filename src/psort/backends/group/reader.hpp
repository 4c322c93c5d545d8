// A reader gives a group its keys, and has these members:
//
//   item, load(i), less(a, b)   what stands for key i in registers, and their order
//   coded                       whether the item is an unsigned code
//   built_in                    whether the order is psort's own; any other may contradict itself
//   storage                     the array that moves when keys do
//   invertible                  whether `storage` can be written from the codes alone
#pragma once

#include <cstddef>
#include <psort/backends/group/limits.hpp>
#include <psort/backends/group/packed_item.hpp>
#include <psort/base/sort_keys.hpp>
#include <type_traits>

namespace psort::detail::group {

// Turns keys into items. An item is a code for a built-in key, a copy of a small key, or the address of a large one.
template <class Keys, std::size_t HeldBytes = held_key_bytes>
struct key_items {
  using key = typename Keys::key;
  static constexpr bool coded = false;
  static constexpr bool built_in = Keys::built_in && !Keys::computed;
  static constexpr bool points = sizeof(key) > HeldBytes;
  using item = std::conditional_t<points, const key*, held<key>>;

  mutable typename Keys::compare_type compare;

  PSORT_DEVICE item item_of(const key& value) const {
    if constexpr (points) {
      return &value;
    } else {
      return item(value);
    }
  }

  PSORT_DEVICE bool less(const item& a, const item& b) const {
    return detail::precedes_by<Keys::descending>(compare, key_of(a), key_of(b));
  }

  PSORT_DEVICE static const key& key_of(const item& value) {
    if constexpr (points) {
      return *value;
    } else {
      return value.value;
    }
  }
};

template <class Keys, std::size_t HeldBytes>
  requires(Keys::coded && !Keys::plain)
struct key_items<Keys, HeldBytes> {
  using key = typename Keys::key;
  using item = code_word<Keys>;
  static constexpr bool coded = true;
  static constexpr bool built_in = !Keys::computed;

  typename Keys::compare_type compare;

  PSORT_DEVICE item item_of(const key& value) const { return detail::code_of<Keys>(compare, value); }
  PSORT_DEVICE bool less(item a, item b) const { return a < b; }
};

template <class Keys, std::size_t HeldBytes>
  requires(Keys::coded && Keys::plain)
struct key_items<Keys, HeldBytes> {
  using key = typename Keys::key;
  using coder = typed_codec<key, Keys::descending>;
  using item = typename coder::word;
  static constexpr bool coded = true;
  static constexpr bool built_in = true;

  natural compare;

  PSORT_DEVICE item item_of(const key& value) const { return coder::encode(bits_of(value)); }
  PSORT_DEVICE bool less(item a, item b) const { return a < b; }
};

// Reads any keys by their position. An item may refer to the keys, so it is valid only until they move.
template <class Keys, std::size_t HeldBytes = held_key_bytes>
struct keys_at : key_items<Keys, HeldBytes> {
  typename Keys::array_type keys;

  PSORT_FUNCTION explicit keys_at(const Keys& given) : key_items<Keys, HeldBytes>{given.compare}, keys(given.array) {}

  PSORT_DEVICE auto item_at(std::size_t i) const { return this->item_of(keys[i]); }
};

template <class Keys, std::size_t HeldBytes>
  requires(Keys::parts > 1 && Keys::coded)
struct keys_at<Keys, HeldBytes> {
  using item = code_word<Keys>;
  static constexpr bool coded = true;
  static constexpr bool built_in = !Keys::computed;

  Keys keys;

  PSORT_FUNCTION explicit keys_at(const Keys& given) : keys(given) {}

  PSORT_DEVICE item item_at(std::size_t i) const { return code_at(keys, i); }
  PSORT_DEVICE bool less(item a, item b) const { return a < b; }
};

template <class Keys, std::size_t HeldBytes>
  requires(Keys::parts > 1 && !Keys::coded)
struct keys_at<Keys, HeldBytes> {
  using item = std::size_t;
  static constexpr bool coded = false;
  static constexpr bool built_in = Keys::built_in && !Keys::computed;
  static constexpr bool points = true;

  keys_at<typename Keys::head_type> head;
  keys_at<typename Keys::rest_type> rest;

  PSORT_FUNCTION explicit keys_at(const Keys& given) : head(given.head()), rest(given.rest) {}

  PSORT_DEVICE item item_at(std::size_t i) const { return i; }
  PSORT_DEVICE bool less(item i, item j) const {
    const auto a = head.item_at(i);
    const auto b = head.item_at(j);
    return head.less(a, b) || (!head.less(b, a) && rest.less(rest.item_at(i), rest.item_at(j)));
  }
};

template <class Source>
PSORT_DEVICE bool differ_at(const Source& keys, std::size_t i, std::size_t j) {
  const auto a = keys.item_at(i);
  const auto b = keys.item_at(j);
  return keys.less(a, b) || keys.less(b, a);
}

template <class Keys>
struct direct_reader : key_items<Keys> {
  static constexpr bool direct = true;
  static constexpr bool invertible = Keys::plain && integer_key<typename Keys::key>;

  typename Keys::array_type storage;

  PSORT_DEVICE auto load(std::size_t i) const { return this->item_of(storage[i]); }
};

// Reads lexicographic keys. Their first part is the storage, and the other parts move with the values.
template <class Keys>
struct tuple_reader : keys_at<Keys> {
  static constexpr bool direct = false;
  static constexpr bool invertible = false;

  typename Keys::array_type storage;
  std::size_t origin;

  PSORT_DEVICE auto load(std::size_t i) const { return this->item_at(origin + i); }
};

// Reads keys that stay where they are, as in argsort, through the indices that are being sorted.
template <class Keys, class Order>
struct indirect_reader : keys_at<Keys> {
  static constexpr bool direct = false;
  static constexpr bool invertible = false;

  Order storage;

  PSORT_DEVICE auto load(std::size_t i) const { return this->item_at(static_cast<std::size_t>(storage[i])); }
};

template <class Reader>
PSORT_DEVICE Reader slice(Reader reader, std::size_t first, std::size_t count) {
  reader.storage = reader.storage.slice(first, count);
  if constexpr (requires { reader.origin; }) reader.origin += first;
  return reader;
}

}  // namespace psort::detail::group
