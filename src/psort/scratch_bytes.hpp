// How much temporary memory a call can use.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <concepts>
#include <cstddef>
#include <psort/backends/group/limits.hpp>
#include <psort/policy.hpp>
#include <psort/sort.hpp>

namespace psort {
inline namespace PSORT_COMPILER {

// For one group in a kernel: enough for any operation on arrays of up to `length` elements, whatever their types.
template <class Policy, std::integral Length>
PSORT_FUNCTION constexpr std::size_t scratch_bytes(const Policy& /*policy*/, Length length) {
  static_assert(Policy::is_group, "psort: a length gives the scratch of seq, warp or block; pass the arrays instead.");
  return detail::group::scratch_bytes(static_cast<std::size_t>(length));
}

// For any calls from host code: `call(p)` makes them with the policy p, which reads and writes no array.
template <class Policy, class Call>
  requires(std::is_class_v<Call> && !requires(Call call) { call.size(); } && !detail::is_sort_keys<Call>)
std::size_t scratch_bytes(const Policy& policy, const Call& call) {
  std::size_t bytes = 0;
  auto asking = detail::policy_of(policy).template flagged<detail::flag::host_only>();
  asking.memory = {nullptr, false, {}, &bytes};
  call(asking);
  return bytes;
}

// For sort(policy, keys) or sort_by_key(policy, keys, values...) from host code.
template <class Policy, class Keys, class... Values>
  requires(requires(Keys keys) { keys.size(); } || detail::is_sort_keys<std::remove_cvref_t<Keys>>)
std::size_t scratch_bytes(const Policy& policy, Keys&& keys, Values&&... values) {
  return psort::scratch_bytes(policy, [&](const auto& asking) { psort::sort_by_key(asking, keys, values...); });
}

}  // namespace PSORT_COMPILER
}  // namespace psort

#include <psort/base/epilogue.hpp>
