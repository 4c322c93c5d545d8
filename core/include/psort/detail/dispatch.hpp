// Sends an operation to a kernel's group, a host team, or the path for host code.
#pragma once

#include <psort/detail/from_host.hpp>
#include <psort/detail/host_team.hpp>
#include <psort/detail/type_rules.hpp>

#ifdef __CUDACC__
#include <psort/detail/in_kernel.hpp>
#endif

namespace psort::detail {
inline namespace PSORT_COMPILER {

#ifdef __CUDA_ARCH__
template <class Policy, class... Arrays>
inline constexpr bool suits_kernel = Policy::is_group && !Policy::template has<flag::host_only | flag::host_instance> &&
                                     ((device_reaches(Arrays::where) && !is_column_list<Arrays>) && ...);

template <class Policy>
PSORT_DEVICE void reject_in_kernel() {
  if constexpr (suits_kernel<Policy>) {
    psort_error_a_kernel_cannot_use_host_data_or_a_host_container();
  } else {
    psort_error_only_seq_warp_and_block_can_be_called_in_a_kernel();
  }
}
#endif

template <class Policy, class Shape, class Keys, class... Values>
PSORT_FUNCTION void dispatch_sort([[maybe_unused]] const char* operation, [[maybe_unused]] const Policy& policy,
                                  [[maybe_unused]] const Shape& shape, [[maybe_unused]] const Keys& keys,
                                  [[maybe_unused]] const Values&... values) {
  if constexpr (check_sort_types<Policy, Shape, Keys, Values...>()) {
    using array = typename Keys::array_type;
#ifdef __CUDA_ARCH__
    // A kernel that only the host's branch launches is compiled for the device only if this pass sees it too.
    if constexpr (!Policy::in_team && !Keys::coded &&
                  runs_on_device<Policy, Shape::where, array::where, Values::where...>) {
      static_cast<void>(&order_finder_for<Policy, Keys>);
    }
    if constexpr (suits_kernel<Policy, Shape, array, Values...>) {
      sort_in_kernel(operation, policy, shape, keys, values...);
    } else {
      reject_in_kernel<Policy>();
    }
#else
    if constexpr (in_registers<array>) {
      if constexpr (!insists_on_device<Policy>) sort_registers_on_host(operation, policy, keys, values...);
    } else if constexpr (Policy::in_team) {
      on_host_team(policy, [&](const auto& alone) { sort_from_host(operation, alone, shape, keys, values...); });
    } else {
      sort_from_host(operation, policy, shape, keys, values...);
    }
#endif
  }
}

template <class Policy, class Shape, class Keys, class... Values>
PSORT_FUNCTION void sort_in_place(const char* operation, const Policy& policy, const Shape& shape, const Keys& keys,
                                  const Values&... values) {
  static_assert(Keys::moved, "psort: the keys are sorted in place, so they must not be const.");
  dispatch_sort(operation, policy, shape, keys, values...);
}

template <class Policy, class Order, class... Values>
PSORT_FUNCTION void dispatch_permute([[maybe_unused]] const Policy& policy, [[maybe_unused]] const Order& order,
                                     [[maybe_unused]] const Values&... values) {
  if constexpr (check_permute_types<Policy, Order, Values...>()) {
#ifdef __CUDA_ARCH__
    if constexpr (suits_kernel<Policy, Order, Values...>) {
      permute_in_kernel(policy, order, values...);
    } else {
      reject_in_kernel<Policy>();
    }
#else
    if constexpr (Policy::in_team) {
      on_host_team(policy, [&](const auto& alone) { permute_from_host(alone, order, values...); });
    } else {
      permute_from_host(policy, order, values...);
    }
#endif
  }
}

template <class Policy, class Order, class From, class To>
PSORT_FUNCTION void dispatch_gather([[maybe_unused]] const Policy& policy, [[maybe_unused]] const Order& order,
                                    [[maybe_unused]] const From& from, [[maybe_unused]] const To& to) {
  if constexpr (check_gather_types<Policy, Order, From, To>()) {
#ifdef __CUDA_ARCH__
    if constexpr (suits_kernel<Policy, Order, From, To>) {
      gather_in_kernel(policy, order, from, to);
    } else {
      reject_in_kernel<Policy>();
    }
#else
    if constexpr (Policy::in_team) {
      on_host_team(policy, [&](const auto& alone) { gather_from_host(alone, order, from, to); });
    } else {
      gather_from_host(policy, order, from, to);
    }
#endif
  }
}

}  // namespace PSORT_COMPILER
}  // namespace psort::detail
