// The rules on which policies and memory spaces go together, and the side on which a call runs.
#pragma once

#include <psort/operations/type_rules.hpp>
#include <psort/policy.hpp>

namespace psort::detail {

template <class Policy>
inline constexpr bool insists_on_device =
    Policy::who == executor::par_device || Policy::template has<flag::device_instance>;

template <class Policy>
inline constexpr bool insists_on_host = Policy::who == executor::reference || Policy::who == executor::par_host ||
                                        Policy::template has<flag::host_instance>;

template <class Operation, space Where>
inline constexpr bool has_data_in = Operation::operands::template has<Where>;

// The side on which a call from host code runs. Where there is a choice, managed is device data and pinned is not.
template <class Policy, class Operation>
inline constexpr bool runs_on_device =
    insists_on_device<Policy> || (!insists_on_host<Policy> && !has_data_in<Operation, space::host> &&
                                  (has_data_in<Operation, space::device> || has_data_in<Operation, space::managed>));

template <class Policy, class Operation>
inline constexpr bool names_no_side =
    !insists_on_device<Policy> && !insists_on_host<Policy> && !Operation::operands::has_list &&
    !has_data_in<Operation, space::host> && !has_data_in<Operation, space::device> &&
    !has_data_in<Operation, space::managed> && !has_data_in<Operation, space::pinned>;

template <class Operation>
inline constexpr bool takes_registers = requires { requires in_registers<decltype(Operation::keys.array)>; };

// Applies the operation's own rules, and then those of the policy.
template <class Policy, class Operation>
PSORT_FUNCTION constexpr bool check_call() {
  constexpr bool on_device = runs_on_device<Policy, Operation>;
  constexpr bool validates = Policy::template has<flag::validated>;
  constexpr bool suits_operation = Operation::template check_types<on_device, insists_on_host<Policy> || validates>();
  constexpr bool any_host = has_data_in<Operation, space::host>;
  constexpr bool any_device = has_data_in<Operation, space::device>;
  constexpr bool uses_kokkos = Policy::who == executor::portable || falls_back<Policy>;
  PSORT_RULE(
      !suits_operation || !takes_registers<Operation> || (Policy::is_group && !Policy::template has<flag::host_only>),
      "psort: registers need seq, warp or block, without a stream, a workspace or validated.");
  PSORT_RULE(!(any_host && any_device),
             "psort: host data and device data cannot be mixed in one call; a container of device memory whose data() "
             "is a bare pointer needs psort::device_span.");
  PSORT_RULE(!(insists_on_device<Policy> && insists_on_host<Policy>),
             "psort: this policy cannot run on this execution space.");
  PSORT_RULE(!(insists_on_device<Policy> && any_host),
             "psort: this policy runs on the device, but an array is host data; a container of device memory whose "
             "data() is a bare pointer needs psort::device_span.");
  PSORT_RULE(!(insists_on_host<Policy> && any_device),
             "psort: this policy runs on the host, but an array is device data.");
  PSORT_RULE(has_gpu || uses_kokkos || !on_device,
             "psort: this call needs a GPU, but psort was built without CUDA or HIP.");
  PSORT_RULE(!(Policy::in_team && Policy::template has<flag::host_only>),
             "psort: a stream, a workspace and validated cannot be used in a team.");
  return suits_operation;
}

}  // namespace psort::detail
