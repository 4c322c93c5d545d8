// Folding runs of equal keys, with or without a sort before.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <cstddef>
#include <functional>
#include <psort/frontend/dispatch.hpp>
#include <psort/outputs.hpp>
#include <type_traits>

namespace psort {
namespace detail {

// std::plus and std::multiplies cannot be called in a kernel. Every `plus` gets the accuracy of psort's own sum.
template <class Operator, class T>
struct operator_stand_in : std::type_identity<void> {};
template <template <class...> class Template, class Argument, class T>
  requires(std::is_void_v<Argument> || std::is_same_v<Argument, T>)
struct operator_stand_in<Template<Argument>, T> {
  static constexpr bool adds = std::is_same_v<Template<Argument>, std::plus<Argument>> || is_toolkit_plus<Template>;
  static constexpr bool multiplies = std::is_same_v<Template<Argument>, std::multiplies<Argument>>;
  using type = std::conditional_t<adds, sum, std::conditional_t<multiplies, product, void>>;
};

template <output Which>
PSORT_FUNCTION absent output_among() {
  return {};
}

template <output Which, class First, class... Rest>
PSORT_FUNCTION auto output_among([[maybe_unused]] const First& first, [[maybe_unused]] const Rest&... rest) {
  if constexpr (is_sink_of<Which, First>) {
    return first;
  } else {
    return detail::output_among<Which>(rest...);
  }
}

template <class Offsets>
PSORT_FUNCTION auto rewritten_segments(Offsets& offsets) {
  auto staged = detail::staged_in_place(detail::array_of(offsets));
  return each_segment<decltype(staged)>{staged};
}

inline namespace PSORT_COMPILER {

template <bool Sorts, class Policy, class Shape, class Keys, class Values, class... Outputs>
PSORT_FUNCTION auto fold(const char* name, const Policy& policy, const Shape& shape, const Keys& keys,
                         const Values& values, const Outputs&... outputs) {
  auto count = detail::output_among<output::count>(outputs...);
  auto starts = detail::output_among<output::starts>(outputs...);
  auto ids = detail::output_among<output::ids>(outputs...);
  constexpr std::size_t absent_ones =
      is_absent<decltype(count)> + is_absent<decltype(starts)> + is_absent<decltype(ids)>;
  static_assert(sizeof...(Outputs) + absent_ones == 3,
                "psort: a fold ends with its operator, if any, and then at most one each of count_into, offsets_into "
                "and run_ids_into.");
  if constexpr (may_share_arrays<Keys>) {
    if (detail::shares_arrays(policy, keys))
      return detail::fold<Sorts>(name, policy, shape, detail::with_shared_parts_joined(keys), values, outputs...);
  }
  std::size_t runs = 0;
  using operation = fold_operation<Sorts, Keys, Values, decltype(count), decltype(starts), decltype(ids), Shape>;
  detail::dispatch(policy, operation{name, keys, values, count, &runs, starts, ids, shape});
  if constexpr (is_absent<decltype(count)>) return runs;
}

template <bool Sorts, class Policy, class Shape, class Keys, class Values, class Given = sum, class... Outputs>
PSORT_FUNCTION auto fold_values(const char* name, const Policy& policy, const Shape& shape, const Keys& keys,
                                const Values& values, [[maybe_unused]] Given&& given = {}, const Outputs&... outputs) {
  using plain = std::remove_cvref_t<Given>;
  using stand_in = typename operator_stand_in<plain, typename Values::element>::type;
  if constexpr (is_output_sink<plain>) {
    return fold_values<Sorts>(name, policy, shape, keys, values, sum{}, given, outputs...);
  } else if constexpr (!std::is_void_v<stand_in>) {
    return fold_values<Sorts>(name, policy, shape, keys, values, stand_in{}, outputs...);
  } else {
    const folded<Values, std::remove_reference_t<Given>> with_operator{values, &given};
    return detail::fold<Sorts>(name, policy, shape, keys, with_operator, outputs...);
  }
}

}  // namespace PSORT_COMPILER
}  // namespace detail

inline namespace PSORT_COMPILER {

// reduce_by_key(policy, keys, values[, op][, outputs...]) folds each run of equal keys, left to right, into the
// front of both arrays, and returns the number of runs. `op` is associative, need not commute, and defaults to +.
template <class Policy, class Keys, class Values, class... Options>
PSORT_FUNCTION auto reduce_by_key(const Policy& policy, Keys&& keys, Values&& values, Options&&... options) {
  return detail::fold_values<false>("reduce_by_key", detail::policy_of(policy), detail::whole_array{},
                                    detail::keys_in_call(keys), detail::typed_value_of(values), options...);
}

// Sorts, and then does the same.
template <class Policy, class Keys, class Values, class... Options>
PSORT_FUNCTION auto sort_reduce_by_key(const Policy& policy, Keys&& keys, Values&& values, Options&&... options) {
  return detail::fold_values<true>("sort_reduce_by_key", detail::policy_of(policy), detail::whole_array{},
                                   detail::keys_in_call(keys), detail::typed_value_of(values), options...);
}

// Sorts and folds each [offsets[s], offsets[s + 1]), closes the gaps between the results, and rewrites the offsets.
// From host code, they may be a copy_into.
template <class Policy, class Offsets, class Keys, class Values, class... Options>
PSORT_FUNCTION auto segmented_sort_reduce_by_key(const Policy& policy, Offsets&& offsets, Keys&& keys, Values&& values,
                                                 Options&&... options) {
  return detail::fold_values<true>("segmented_sort_reduce_by_key", detail::policy_of(policy),
                                   detail::rewritten_segments(offsets), detail::keys_in_call(keys),
                                   detail::typed_value_of(values), options...);
}

// sort_unique(policy, keys[, outputs...]) leaves the distinct keys at the front, in order, and returns their number.
template <class Policy, class Keys, class... Outputs>
PSORT_FUNCTION auto sort_unique(const Policy& policy, Keys&& keys, const Outputs&... outputs) {
  return detail::fold<true>("sort_unique", detail::policy_of(policy), detail::whole_array{}, detail::keys_in_call(keys),
                            detail::absent{}, outputs...);
}

// segmented_sort_reduce_by_key without values, as for the rows of a graph.
template <class Policy, class Offsets, class Keys, class... Outputs>
PSORT_FUNCTION auto segmented_sort_unique(const Policy& policy, Offsets&& offsets, Keys&& keys,
                                          const Outputs&... outputs) {
  return detail::fold<true>("segmented_sort_unique", detail::policy_of(policy), detail::rewritten_segments(offsets),
                            detail::keys_in_call(keys), detail::absent{}, outputs...);
}

}  // namespace PSORT_COMPILER
}  // namespace psort

#include <psort/base/epilogue.hpp>
