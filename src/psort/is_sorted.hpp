// Whether keys are in order.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <psort/frontend/dispatch.hpp>
#include <psort/operations/is_sorted.hpp>
#include <psort/outputs.hpp>

namespace psort {
inline namespace PSORT_COMPILER {

// Returns whether no key precedes the one before it, in the order of `sort`.
template <detail::policy_or_instance Policy, class Keys>
PSORT_FUNCTION bool is_sorted(const Policy& policy, Keys&& keys) {
  auto read = detail::read_only_keys(detail::keys_in_call(keys));
  std::size_t answer = 0;
  using operation = detail::is_sorted_operation<decltype(read), detail::absent>;
  detail::dispatch(detail::policy_of(policy), operation{read, {}, &answer});
  return answer != 0;
}

// With count_into, the answer goes there as 1 or 0, and the call need not wait for it.
template <detail::policy_or_instance Policy, class Keys, class Count>
PSORT_FUNCTION void is_sorted(const Policy& policy, Keys&& keys, const Count& count) {
  static_assert(detail::is_sink_of<detail::output::count, Count>, "psort: is_sorted ends with the keys or count_into.");
  auto read = detail::read_only_keys(detail::keys_in_call(keys));
  std::size_t answer = 0;
  detail::dispatch(detail::policy_of(policy), detail::is_sorted_operation<decltype(read), Count>{read, count, &answer});
}

}  // namespace PSORT_COMPILER
}  // namespace psort

#include <psort/base/epilogue.hpp>
