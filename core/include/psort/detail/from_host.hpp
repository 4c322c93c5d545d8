// A call from host code: check the arguments, then run the backend on the side where the data lives.
#pragma once

#include <cstddef>
#include <psort/detail/arguments.hpp>
#include <psort/detail/on_device.hpp>
#include <psort/detail/on_host.hpp>
#include <psort/detail/type_rules.hpp>
#include <psort/detail/validate.hpp>

namespace psort::detail {
inline namespace PSORT_COMPILER {

template <call_kind Call, class Policy, class... Arguments>
std::size_t from_host(Call call, const Policy& policy, const Arguments&... arguments) {
  constexpr bool device_side = runs_on_device<Policy, Arguments::where...>;
  [[maybe_unused]] const auto listed = checked_arguments(call, device_side, arguments...);
  const auto run = [&] {
    if constexpr (device_side) {
      return detail::on_device<Policy>(call, {call.name, policy.where, policy.memory, listed.view()}, arguments...);
    } else {
      return detail::on_host(call, policy, arguments...);
    }
  };
  if constexpr (Policy::template has<flag::validated>) {
    if (policy.memory.query == nullptr) return detail::validate<device_side>(call, policy.where, run, arguments...);
  }
  return run();
}

}  // namespace PSORT_COMPILER
}  // namespace psort::detail
