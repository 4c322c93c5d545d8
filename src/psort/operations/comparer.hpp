// How the body of a loop compares a key of one array with a key of another, or of the same.
#pragma once

#include <psort/base/compare.hpp>
#include <psort/base/flat_view.hpp>

namespace psort::detail {
inline namespace PSORT_COMPILER {

template <bool OnDevice, class First, class Second>
struct typed_comparer {
  First first;
  Second second;

  PSORT_FUNCTION bool operator()([[maybe_unused]] u64 i, [[maybe_unused]] u64 j) const {
    if constexpr (is_compiled_for<OnDevice>) return detail::precedes_across(first, i, second, j);
    return false;
  }
};

template <bool OnDevice, class First, class Second>
auto typed_comparer_of(const First& first, const Second& second) {
  using result = typed_comparer<OnDevice, decltype(flattened(first)), decltype(flattened(second))>;
  return result{flattened(first), flattened(second)};
}

// Returns a function `(i, j)` that says whether first[i] precedes second[j]. A backend may have one of its own, whose
// type is the same for many kinds of keys, so that their kernels can be compiled beforehand.
template <class Backend, class First, class Second>
auto comparer_for(const Backend& backend, const First& first, const Second& second) {
  if constexpr (requires { backend.comparer(first, second); }) {
    return backend.comparer(first, second);
  } else {
    return detail::typed_comparer_of<Backend::on_device>(first, second);
  }
}

}  // namespace PSORT_COMPILER
}  // namespace psort::detail
