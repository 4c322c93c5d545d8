// Neighbouring parts of lexicographic keys may be the same array, as in
//
//   lexicographic(keyed_by(items, &item::cell), descending(keyed_by(items, &item::mass)))
//
// That array must move only once, so such parts are joined into one that has both orderings. Their types show only that
// they may be the same. The call is therefore compiled both ways, and the addresses decide.
#pragma once

#include <psort/base/sort_keys.hpp>
#include <psort/base/tiled.hpp>
#include <psort/policy.hpp>
#include <type_traits>

namespace psort::detail {

template <class First, class Second>
concept may_be_one_array =
    std::is_same_v<typename First::array_type, typename Second::array_type> && !First::is_natural &&
    !Second::is_natural && (is_composed<typename First::compare_type> || is_composed<typename Second::compare_type>);

template <class Keys>
inline constexpr bool may_share_arrays = false;
template <class Head, class Rest>
inline constexpr bool may_share_arrays<tuple_keys<Head, Rest>> = may_be_one_array<Head, Rest> || may_share_arrays<Rest>;

template <class Array>
PSORT_FUNCTION bool is_same_array(const Array& a, const Array& b) {
  if constexpr (is_tiled<Array>) return is_same_home(a.home, b.home) && is_same_home(a.source_home, b.source_home);
  bool same = a.data == b.data;
  if constexpr (is_copied<Array>) same = same && detail::is_same_array(a.source, b.source);
  if constexpr (!in_registers<Array>) {
    for (int d = 0; d < Array::rank; ++d) same = same && a.extent[d] == b.extent[d] && a.stride[d] == b.stride[d];
  }
  return same;
}

// Returns whether all the neighbours that may be one array are.
template <class Keys>
PSORT_FUNCTION bool are_one_array([[maybe_unused]] const Keys& keys) {
  if constexpr (Keys::parts > 1) {
    if constexpr (may_be_one_array<typename Keys::head_type, typename Keys::rest_type>) {
      if (!detail::is_same_array(keys.array, keys.rest.array)) return false;
    }
    return detail::are_one_array(keys.rest);
  } else {
    return true;
  }
}

// The empty arrays of an MPI rank cannot be told apart, so the ranks decide together. <psort/mpi.hpp> defines
// holds_on_all_ranks.
template <class Policy, class Keys>
PSORT_FUNCTION bool shares_arrays([[maybe_unused]] const Policy& policy, const Keys& keys) {
#if !PSORT_DEVICE_PASS
  if constexpr (Policy::who == executor::distributed) {
    if (policy.memory.query == nullptr) return holds_on_all_ranks(policy.context, detail::are_one_array(keys));
  }
#endif
  return detail::are_one_array(keys);
}

template <class First, class Second>
PSORT_FUNCTION auto as_one_part(const First& first, const Second& second) {
  using pair =
      directed_pair<typename First::compared, First::descending, typename Second::compared, Second::descending>;
  using rule = std::conditional_t<First::built_in && Second::built_in, pair_rule<pair>,
                                  tie_rule<First::descending, Second::descending>>;
  using both = composed<rule, typename First::compare_type, typename Second::compare_type>;
  constexpr std::size_t bound = smaller(First::bound, Second::bound);
  return sort_keys<typename First::array_type, both, false, bound>{first.array, both{first.compare, second.compare}};
}

template <class Keys>
PSORT_FUNCTION auto with_shared_parts_joined(const Keys& keys) {
  if constexpr (Keys::parts == 1) {
    return keys;
  } else {
    const auto rest = detail::with_shared_parts_joined(keys.rest);
    if constexpr (!may_be_one_array<typename Keys::head_type, typename Keys::rest_type>) {
      return detail::join(keys.head(), rest);
    } else if constexpr (decltype(rest)::parts == 1) {
      return detail::as_one_part(keys.head(), rest);
    } else {
      return detail::join(detail::as_one_part(keys.head(), rest.head()), rest.rest);
    }
  }
}

}  // namespace psort::detail
