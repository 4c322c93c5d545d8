// A call in a kernel of a device for which psort has no platform. A thread needs none, and a team is Kokkos' affair.
#pragma once

#include <psort/backends/group/one_thread.hpp>
#include <psort/backends/group/operations.hpp>
#include <psort/policy.hpp>

namespace psort::detail {

template <class Policy, operation_type Operation>
PSORT_DEVICE void in_kernel([[maybe_unused]] const Policy& policy, [[maybe_unused]] const Operation& operation) {
  const auto memory = group::scratch_if<Policy::template has<flag::scratch>>(policy.memory.given);
  if constexpr (Policy::who == executor::seq) {
    group::run<void>(group::one_thread{}, memory, operation);
  } else if constexpr (Policy::in_team) {
    using adapter = instance_adapter<typename std::remove_pointer_t<decltype(policy.context)>::execution_space>;
    adapter::template run_in_team<Policy::who == executor::block>(*policy.context, memory, operation);
  } else {
    psort_error_on_this_device_warp_and_block_need_a_kokkos_team();
  }
}

}  // namespace psort::detail
