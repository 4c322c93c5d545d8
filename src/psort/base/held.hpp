// Elements that are only bytes, whatever constructors and assignments their type has.
#pragma once

#include <psort/base/config.hpp>
#include <type_traits>

namespace psort::detail {

// Storage for a T that need not have a default constructor or a trivial assignment.
template <class T>
union held {
  PSORT_FUNCTION held() {}  // NOLINT(modernize-use-equals-default): a defaulted one would be deleted for such a T
  PSORT_FUNCTION explicit held(const T& given) : value(given) {}
  T value;
};

// Copies an element without calling an assignment operator, which for a std::pair would be a host function.
template <class T>
PSORT_FUNCTION void store_element(T* to, const T& value) {
  if constexpr (std::is_trivially_copy_assignable_v<T>) {
    *to = value;
  } else {
    __builtin_memcpy(static_cast<void*>(to), static_cast<const void*>(&value), sizeof(T));
  }
}

}  // namespace psort::detail
