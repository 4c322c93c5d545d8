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

// Whether a[i] precedes b[j]. Their parts have the same directions, and the same comparators or built-in keys of the
// same types.
template <class A, class B>
PSORT_CALLS_USER bool precedes_across(const A& a, std::size_t i, const B& b, std::size_t j) {
  if constexpr (A::coded) {
    return code_at(a, i) < code_at(b, j);
  } else if constexpr (A::parts > 1) {
    return detail::precedes_across(a.head(), i, b.head(), j) ||
           (!detail::precedes_across(b.head(), j, a.head(), i) && detail::precedes_across(a.rest, i, b.rest, j));
  } else if constexpr (A::built_in) {
    return detail::built_in_precedes<A::descending>(detail::key_of(a.compare, a.array[i]),
                                                    detail::key_of(b.compare, b.array[j]));
  } else {
    return detail::key_precedes(a, a.array[i], b.array[j]);
  }
}

template <class Keys>
PSORT_CALLS_USER bool precedes_at(const Keys& keys, std::size_t i, std::size_t j) {
  return detail::precedes_across(keys, i, keys, j);
}

}  // namespace psort::detail
