// A call from host code checks its arguments, and then runs on the backend that the table gives.
#pragma once

#include <new>
#include <psort/base/shortage.hpp>
#include <psort/frontend/backends.hpp>
#include <psort/frontend/explained_call.hpp>
#include <psort/frontend/region.hpp>
#include <psort/frontend/validate.hpp>

namespace psort::detail {

template <class Operation>
inline constexpr bool sorts_whole_array_in_place = false;
template <class Keys, class... Values>
inline constexpr bool sorts_whole_array_in_place<sort_operation<whole_array, Keys, Values...>> = Keys::moved;

inline namespace PSORT_COMPILER {

template <class Policy, operation_type Operation>
void from_host(const Policy& policy, const Operation& operation) {
  PSORT_TRY {
    constexpr bool on_device = runs_on_device<Policy, Operation>;
    const std::conditional_t<on_device || !Policy::is_group, region, no_region> shown(operation.name);
    const auto arguments = detail::checked_arguments(operation, on_device);
    call_context call{operation.name, policy.where, policy.memory, arguments.view()};
    const explained_call explained(call);
    const auto attempt = [&] {
      auto backend = detail::backend_for<Operation>(policy, call);
      if constexpr (Policy::template has<flag::validated>) {
        if (call.memory.query == nullptr) return detail::execute_validated(backend, operation, call);
      }
      // The reference takes no memory from the caller, so it has no answer to a query.
      if (Policy::who != executor::reference || call.memory.query == nullptr) detail::execute(backend, operation);
    };
    // The host's backend has only one method for each call.
    if constexpr (on_device || Policy::who == executor::portable) {
      run_fitting(call.memory, attempt);
    } else {
      attempt();
    }
    explained.finish(on_device);
  }
  PSORT_CATCH(const std::bad_alloc&) { throw_error(operation.name, "out of host memory"); }
}

// <psort/mpi.hpp> defines run_across.
template <class Policy, operation_type Operation>
void from_ranks([[maybe_unused]] const Policy& policy, const Operation& operation) {
  static_assert(sorts_whole_array_in_place<Operation>,
                "psort: distributed works only with sort and sort_by_key, without inverse_into.");
  static_assert(!Policy::template has<flag::validated | flag::vendor>,
                "psort: apply validated and vendor to the local policy of distributed.");
  const region shown(operation.name);
  if constexpr (sorts_whole_array_in_place<Operation>) run_across(policy.context, policy.memory, operation);
}

}  // namespace PSORT_COMPILER
}  // namespace psort::detail
