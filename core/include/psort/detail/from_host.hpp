// A call from host code: check the arguments, then run the backend on the side where the data lives.
#pragma once

#include <psort/backends/cuda/device.hpp>
#include <psort/detail/arguments.hpp>
#include <psort/detail/on_host.hpp>
#include <psort/detail/type_rules.hpp>
#include <psort/detail/validate.hpp>

#ifdef __CUDACC__
#include <psort/backends/cuda/comparison.cuh>
#endif

namespace psort::detail {

template <class Policy>
constexpr cuda::sorter sorter_of() {
  constexpr bool vendor = Policy::template has<flag::vendor>;
  constexpr int threads = Policy::x * Policy::y;
  switch (Policy::who) {
    case executor::seq:
      return {cuda::scope::thread, 1, vendor};
    case executor::warp:
      return {cuda::scope::warp, threads > 0 ? threads : warp_size, vendor};
    case executor::block:
      return {cuda::scope::block, threads > 0 ? threads : cuda::default_block_threads, vendor};
    default:
      return {cuda::scope::device, 0, vendor};
  }
}

template <class Policy, class Arguments>
cuda::request request_for(const char* operation, const Policy& policy, const Arguments& arguments) {
  return {operation, policy.where, policy.memory, arguments.view()};
}

inline namespace PSORT_COMPILER {

// The compiled library knows built-in keys. For others, the caller's file supplies the kernels that compare.
template <class Policy, class Keys>
cuda::order_finder order_finder_for([[maybe_unused]] const Keys& keys) {
#ifdef __CUDACC__
  return cuda::comparison_finder<sorter_of<Policy>().who>(keys);
#else
  static_assert(never<Keys>, "psort: a comparator or a key type of your own needs nvcc to run on the device.");
  return {};
#endif
}

template <class Policy, class Shape, class Keys, class... Values>
void sort_from_host(const char* operation, const Policy& policy, const Shape& shape, const Keys& keys,
                    const Values&... values) {
  constexpr bool on_device = runs_on_device<Policy, Shape::where, Keys::array_type::where, Values::where...>;
  const auto arguments = sort_arguments(shape, keys, values...);
  check_sort(operation, on_device, division_of<Shape>, Keys::bound, arguments.view());
  const auto run = [&] {
    if constexpr (on_device) {
      cuda::sort_request request{request_for(operation, policy, arguments), sorter_of<Policy>(), division_of<Shape>,
                                 Keys::bound};
      if constexpr (Keys::coded) {
        request.format = format_of<typename Keys::key>(Keys::descending);
      } else {
        request.finder = order_finder_for<Policy>(keys);
      }
      cuda::sort(request);
    } else {
      sort_on_host(operation, policy, shape, keys, values...);
    }
  };
  if constexpr (Policy::template has<flag::validated>) {
    validate_sort(validation<on_device>{operation, policy.where, policy.memory}, run, shape, keys, values...);
  } else {
    run();
  }
}

}  // namespace PSORT_COMPILER

template <class Policy, class Order, class... Values>
void permute_from_host(const Policy& policy, const Order& order, const Values&... values) {
  constexpr bool on_device = runs_on_device<Policy, Order::where, Values::where...>;
  const auto arguments = permute_arguments(order, values...);
  check_permute(on_device, arguments.view());
  const auto run = [&] {
    if constexpr (on_device) {
      cuda::permute(request_for("permute", policy, arguments));
    } else {
      permute_on_host(policy, order, values...);
    }
  };
  if constexpr (Policy::template has<flag::validated>) {
    validate_permute(validation<on_device>{"permute", policy.where, policy.memory}, run, order, values...);
  } else {
    run();
  }
}

template <class Policy, class Order, class From, class To>
void gather_from_host(const Policy& policy, const Order& order, const From& from, const To& to) {
  constexpr bool on_device = runs_on_device<Policy, Order::where, From::where, To::where>;
  const auto arguments = gather_arguments(order, from, to);
  check_gather(on_device, arguments.view());
  const auto run = [&] {
    if constexpr (on_device) {
      cuda::gather(request_for("gather", policy, arguments));
    } else {
      gather_on_host(policy, order, from, to);
    }
  };
  if constexpr (Policy::template has<flag::validated>) {
    validate_gather(validation<on_device>{"gather", policy.where, policy.memory}, run, order, from, to);
  } else {
    run();
  }
}

}  // namespace psort::detail
