// Sends an operation to a group in a kernel, to a host team, or to the path for host code. Each operation's
// public header includes this one, and gets the policies and the wrappers of keys with it.
#pragma once

#include <psort/arrange.hpp>
#include <psort/copy_into.hpp>
#include <psort/frontend/from_host.hpp>
#include <psort/frontend/host_team.hpp>
#include <psort/frontend/shared_parts.hpp>
#include <psort/keyed_by.hpp>
#include <psort/order.hpp>

#if PSORT_HAS_PASSES && defined(PSORT_COMPILES_KERNELS)
#include <psort/frontend/in_kernel.hpp>
#elif PSORT_HAS_PASSES
#include <psort/frontend/in_any_kernel.hpp>
#endif

namespace psort::detail {
inline namespace PSORT_COMPILER {

// Naming the type of this instantiates the host's path. To clang, its address would be a use in device code.
template <class Policy, operation_type Operation>
auto host_path() {
  if constexpr (Policy::who == executor::distributed) {
    return &from_ranks<Policy, Operation>;
  } else {
    return &from_host<Policy, Operation>;
  }
}

template <class Policy, operation_type Operation>
PSORT_FUNCTION void dispatch([[maybe_unused]] const Policy& policy, [[maybe_unused]] const Operation& operation) {
  using operands = typename Operation::operands;
  if constexpr ((has_computed_keys<operands> || operands::has_staged) && !is_computing<Operation>) {
    static_assert(!Policy::in_team, "psort: computed keys and tiles work only from host code.");
    static_assert(Policy::who != executor::distributed,
                  "psort: under distributed, only values may lie in tiles, and keys cannot be computed; write the keys "
                  "to an array.");
    static_assert(!names_no_side<Policy, Operation>,
                  "psort: no array says where these computed keys are to be computed; use par_host, par_device or an "
                  "execution space.");
    if constexpr (Policy::who != executor::distributed)
      detail::dispatch(policy, computing_operation<Operation>{operation.name, operation});
  } else if constexpr (check_call<Policy, Operation>()) {
#if PSORT_DEVICE_PASS
    // A kernel that only the host's branch launches is compiled for the device only if this pass sees it too.
    if constexpr (!Policy::in_team && !takes_registers<Operation> && runs_on_device<Policy, Operation>) {
      if constexpr (Policy::who == executor::distributed || Policy::who == executor::portable || falls_back<Policy> ||
                    gpu::may_launch_callers_kernels<Operation>) {
#ifdef __NVCC__
        static_cast<void>(&host_path<Policy, Operation>);
#else
        static_assert(std::is_pointer_v<decltype(host_path<Policy, Operation>())>);
#endif
      }
    }
    if constexpr (is_computing<Operation> || interleaves<operands> || rewrites_keys<Operation>) {
      psort_error_computed_interleaved_and_tiles_work_only_from_host_code();
    } else if constexpr (!Policy::is_group || Policy::template has<flag::host_only | flag::host_instance>) {
      psort_error_only_seq_warp_and_block_can_be_called_in_a_kernel();
    } else if constexpr (has_data_in<Operation, space::host> || operands::has_list) {
      psort_error_a_kernel_cannot_use_host_data_or_a_host_container();
    } else {
      detail::in_kernel(policy, operation);
    }
#else
    if constexpr (Policy::in_team && insists_on_device<Policy>) {
      // The host's copy of a device team's body is never run.
    } else if constexpr (takes_registers<Operation>) {
      if constexpr (!insists_on_device<Policy>) detail::sort_registers_on_host(policy, operation);
    } else if constexpr (Policy::in_team) {
      detail::on_host_team(policy, operation);
    } else if constexpr (Policy::who == executor::distributed) {
      detail::from_ranks(policy, operation);
    } else {
      detail::from_host(policy, operation);
    }
#endif
  }
}

}  // namespace PSORT_COMPILER
}  // namespace psort::detail
