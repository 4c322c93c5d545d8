// Builds the operation of a sort, and dispatches it.
#pragma once

#include <psort/frontend/covered.hpp>
#include <psort/frontend/dispatch.hpp>
#include <psort/operations/interleave.hpp>
#include <psort/operations/invert.hpp>

namespace psort::detail {
inline namespace PSORT_COMPILER {

template <class Value>
struct as_order : std::type_identity<Value> {};
template <class Array>
struct as_order<inverse_sink<Array>> : std::type_identity<order_sink<Array>> {};

template <class... Values>
PSORT_FUNCTION constexpr int index_of_inverse() {
  int index = 0;
  static_cast<void>(((is_instance_of<Values, inverse_sink> || (++index, false)) || ...));
  return index;
}

template <class Policy, class Shape, class Keys, class... Values>
PSORT_FUNCTION void dispatch_sort(const char* name, const Policy& policy, std::size_t origin, const Shape& shape,
                                  const Keys& keys, const Values&... values) {
  if constexpr (Keys::moved && may_share_arrays<Keys>) {
    if (detail::shares_arrays(policy, keys))
      return detail::dispatch_sort(name, policy, origin, shape, detail::with_shared_parts_joined(keys), values...);
  }
  constexpr int inverses = (0 + ... + int{is_instance_of<Values, inverse_sink>});
  static_assert(inverses <= 1, "psort: a call takes only one inverse_into.");
  using sort = sort_operation<Shape, Keys, typename as_order<Values>::type...>;
  if constexpr (inverses == 0) {
    detail::dispatch(policy, sort{name, shape, keys, {values...}, origin});
  } else {
    using inverting = inverting_operation<sort, index_of_inverse<Values...>()>;
    detail::dispatch(policy, inverting{name, {name, shape, keys, {values...}, origin}});
  }
}

template <unsigned Flags, class Shape>
PSORT_FUNCTION auto arranged_shape(Shape shape, [[maybe_unused]] const arrangement& asked) {
  static_assert(division_of<Shape> == division::bins || (Flags & ~arrangement::ranged) == 0,
                "psort: outside_last and interleaved are only for bin_by_key and argsort_bins.");
  if constexpr ((Flags & arrangement::keeps_outside) != 0) shape.keeps_outside = true;
  if constexpr ((Flags & arrangement::interleaves) != 0) {
    return interleaved_bins<typename Shape::offsets_type>{shape, asked.group};
  } else {
    return shape;
  }
}

// Under outside_last, a projection gives all bins outside one number.
template <unsigned Flags, class Shape, class Keys>
PSORT_FUNCTION auto arranged_order([[maybe_unused]] const char* name, [[maybe_unused]] const Shape& shape,
                                   const Keys& keys) {
  if constexpr ((Flags & arrangement::keeps_outside) != 0 && are_bins<Keys>) {
    using rule = clamp_rule<typename Keys::compared>;
    const u64 bins = larger(shape.offsets.size(), 1) - 1;
    if (bins != static_cast<typename rule::key>(bins))
      group::trap(name, "outside_last needs keys of 64 bits for", static_cast<long long>(bins), "bins, not of", 32);
    return detail::reordered(keys, composed<rule, typename Keys::compare_type, u64>{keys.compare, bins});
  } else {
    return keys;
  }
}

PSORT_EITHER_SIDE
template <class Policy, class Shape, class Keys, class... Values>
PSORT_FUNCTION void start_sort(const char* name, const Policy& policy, const Shape& shape, const Keys& keys,
                               const Values&... values) {
  constexpr unsigned flags = arrangement_of<Keys>;
  static_assert(flags == 0 || Policy::who != executor::distributed,
                "psort: distributed does not take within; pass each rank's own range of its arrays.");
  if constexpr (flags == 0) {
    detail::dispatch_sort(name, policy, 0, shape, keys, values...);
  } else {
    const arrangement& asked = keys.asked;
    const auto laid_out = detail::arranged_shape<flags>(shape, asked);
    const auto ordered = detail::arranged_order<flags>(name, shape, keys.bare());
    if constexpr ((flags & arrangement::ranged) == 0) {
      detail::dispatch_sort(name, policy, 0, laid_out, ordered, values...);
    } else {
      const auto cover = [&]<class Array>(const Array& array) { return covered<Array>(name, array, asked).part; };
      detail::dispatch_sort(name, policy, asked.begin, laid_out, ordered.map(cover),
                            covered<Values>(name, values, asked).part...);
    }
  }
}

template <class Policy, class Shape, class Keys, class... Values>
PSORT_FUNCTION void sort_in_place(const char* name, const Policy& policy, const Shape& shape, const Keys& keys,
                                  const Values&... values) {
  static_assert(Keys::moved, "psort: the keys are sorted in place, so they must not be const.");
  detail::start_sort(name, policy, shape, keys, values...);
}

}  // namespace PSORT_COMPILER
}  // namespace psort::detail
