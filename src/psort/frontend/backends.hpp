// The one table from a policy to the backend that serves a call from host code.
#pragma once

#include <psort/backends/gpu/backend.hpp>
#include <psort/backends/host/backend.hpp>
#include <psort/backends/reference/reference.hpp>
#include <psort/frontend/kokkos_hooks.hpp>
#include <psort/frontend/policy_rules.hpp>

namespace psort::detail {

// The threads that sort one array on the GPU.
template <class Policy>
inline constexpr gpu::scope scope_of = Policy::who == executor::seq     ? gpu::scope::thread
                                       : Policy::who == executor::warp  ? gpu::scope::warp
                                       : Policy::who == executor::block ? gpu::scope::block
                                                                        : gpu::scope::device;

// The device may still be writing host data: by a copy on the policy's stream, or by any kernel if the data is pinned
// or managed. An instance of the host names all that a call waits for, and a group may be in a kernel or a callback.
template <operation_type Operation, class Policy>
void await_device([[maybe_unused]] const Policy& policy, [[maybe_unused]] const call_context& call) {
  if (call.memory.query != nullptr) return;
  if constexpr (has_gpu && Policy::template has<flag::host_only>) {
    if (policy.where.asynchronous) return gpu::synchronize(call.operation, policy.where);
  }
  constexpr bool may_be_shared =
      has_data_in<Operation, space::pinned> || has_data_in<Operation, space::managed> || Operation::operands::has_list;
  if constexpr (may_be_shared && !Policy::is_group && !Policy::template has<flag::host_instance>) {
    bool is_shared = false;
    for (const argument& item : call.arguments) {
      for (const space where : {item.array.where, item.source.where})
        is_shared |= where == space::pinned || where == space::managed;
    }
    if (!is_shared || is_in_host_kernel()) return;
    if constexpr (falls_back<Policy>) {
      device_fallback<Policy>::wait();
    } else if constexpr (has_gpu) {
      gpu::synchronize(call.operation, {});
    }
  }
}

inline namespace PSORT_COMPILER {

template <operation_type Operation, class Policy>
auto backend_for(const Policy& policy, const call_context& call) {
  constexpr bool on_device = runs_on_device<Policy, Operation>;
  if constexpr (!on_device) detail::await_device<Operation>(policy, call);
  if constexpr (Policy::who == executor::portable) {
    return instance_adapter<typename decltype(policy.context)::type>::backend_of(policy.context.get(), call);
  } else if constexpr (on_device && falls_back<Policy>) {
    return device_fallback<Policy>::backend_of(call);
  } else if constexpr (on_device) {
    return gpu::backend<scope_of<Policy>>(call, Policy::x * Policy::y, Policy::template has<flag::vendor>);
  } else if constexpr (Policy::who == executor::reference) {
    return reference::backend{call};
  } else {
    // All threads of a team would come here, and sort one array at once.
    if (Policy::is_group && Policy::who != executor::seq && is_in_host_kernel())
      throw_error(call.operation,
                  "in a kernel on the host, warp and block need .on(team); for an array a thread, use seq");
    constexpr bool alone = Policy::is_group || !host::suits_threads<typename Operation::operands>;
    return host::backend{call, {alone ? 1 : host::available_threads(call.where.threads)}, Policy::is_group};
  }
}

}  // namespace PSORT_COMPILER
}  // namespace psort::detail
