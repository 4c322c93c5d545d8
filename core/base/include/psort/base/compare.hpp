// The order of any keys, with or without a comparator.
#pragma once

#include <cstddef>
#include <psort/base/sort_keys.hpp>
#include <type_traits>

namespace psort::detail {

template <class Keys, class Key>
PSORT_CALLS_USER bool key_precedes(const Keys& keys, const Key& a, const Key& b) {
  return detail::precedes_by<Keys::descending>(keys.compare, a, b);
}

template <class Keys>
PSORT_CALLS_USER bool precedes_at(const Keys& keys, std::size_t i, std::size_t j) {
  if constexpr (Keys::coded) {
    return code_at(keys, i) < code_at(keys, j);
  } else if constexpr (Keys::parts == 1) {
    return detail::key_precedes(keys, keys.array[i], keys.array[j]);
  } else {
    return detail::precedes_at(keys.head(), i, j) ||
           (!detail::precedes_at(keys.head(), j, i) && detail::precedes_at(keys.rest, i, j));
  }
}

inline namespace PSORT_COMPILER {

// Compares the keys at two flat indices, in the body of a loop that runs on the device or on the host.
template <bool OnDevice, class Keys>
struct flat_order {
  Keys keys;

  PSORT_FUNCTION bool operator()([[maybe_unused]] u64 i, [[maybe_unused]] u64 j) const {
    if constexpr (is_compiled_for<OnDevice>) return detail::precedes_at(keys, i, j);
    return false;
  }
};

}  // namespace PSORT_COMPILER
}  // namespace psort::detail
