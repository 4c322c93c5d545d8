// How a group reads keys. A reader has:
//
//   item, load(i), less(a, b)   what stands for key i in registers, and their order
//   coded                       whether the item is an unsigned code
//   storage                     the array that moves when keys do
//   invertible                  whether `storage` can be written from the codes alone
#pragma once

#include <cstddef>
#include <psort/backends/group/bundle.hpp>
#include <psort/backends/group/limits.hpp>
#include <psort/detail/sort_keys.hpp>
#include <type_traits>

namespace psort::detail::group {

// Keys as items, wherever they are stored.
template <class Keys, std::size_t HeldBytes = held_key_bytes>
struct key_items {
  using key = typename Keys::key;
  static constexpr bool coded = false;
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
    const key& x = key_of(Keys::descending ? b : a);
    const key& y = key_of(Keys::descending ? a : b);
    if constexpr (Keys::is_natural) {
      return static_cast<bool>(x < y);
    } else {
      return static_cast<bool>(compare(x, y));
    }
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
  requires(Keys::coded)
struct key_items<Keys, HeldBytes> {
  using key = typename Keys::key;
  using coder = typed_codec<key, Keys::descending>;
  using item = typename coder::word;
  static constexpr bool coded = true;

  natural compare;

  PSORT_DEVICE item item_of(const key& value) const {
    if constexpr (std::is_arithmetic_v<key>) {
      return coder::encode(__builtin_bit_cast(typename coder::bits, key{value}));
    } else {
      return coder::encode(load_bits<typename coder::bits>(&value));
    }
  }
  PSORT_DEVICE bool less(item a, item b) const { return a < b; }
};

template <class Keys>
struct direct_reader : key_items<Keys> {
  static constexpr bool direct = true;
  static constexpr bool invertible = Keys::coded && integer_key<typename Keys::key>;

  typename Keys::array_type storage;

  PSORT_DEVICE auto load(std::size_t i) const { return this->item_of(storage[i]); }
};

// For argsort: the keys stay, and the indices that point to them are sorted.
template <class Keys, class Order>
struct indirect_reader : key_items<Keys> {
  static constexpr bool direct = false;
  static constexpr bool invertible = false;

  typename Keys::array_type keys;
  Order storage;

  PSORT_DEVICE auto load(std::size_t i) const { return this->item_of(keys[static_cast<std::size_t>(storage[i])]); }
};

template <class Reader>
PSORT_DEVICE Reader slice(Reader reader, std::size_t first, std::size_t count) {
  reader.storage = reader.storage.slice(first, count);
  return reader;
}

}  // namespace psort::detail::group
