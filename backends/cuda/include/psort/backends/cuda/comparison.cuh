// The order finder for comparators and the caller's own key types, compiled in the caller's file.
#pragma once

#include <psort/backends/cuda/group_order.cuh>
#include <psort/backends/cuda/merge_sort.cuh>
#include <psort/backends/group/reader.hpp>
#include <psort/error.hpp>

namespace psort::detail::cuda {

// Leaves the container out of a kernel's type, so that all containers share the kernel.
template <class Key, class Compare, bool Descending, std::size_t HeldBytes>
struct compared_keys : group::key_items<sort_keys<span<const Key, 1, space::device>, Compare, Descending>, HeldBytes> {
  line keys;

  PSORT_DEVICE auto load(u64 i) const { return this->item_of(*reinterpret_cast<const Key*>(keys.address(i))); }
};

template <class T>
constexpr bool is_closure() {
  const auto begins = [](const char* text, const char* start) {
    for (; *start != '\0' && *text == *start; ++text) ++start;
    return *start == '\0';
  };
  for (const char* name = __PRETTY_FUNCTION__; *name != '\0'; ++name) {
    if (begins(name, "lambda [") || begins(name, "<lambda(")) return true;
  }
  return false;
}

// nvcc refuses a plain lambda as a kernel's template argument. One that is written inside a kernel is fine where it
// is, and must not make the host's unused copy of that call fail to compile. A host function's address is no
// use to a kernel either.
template <class Compare>
inline constexpr bool can_launch =
#if defined(__NVCC__) && defined(__CUDACC__)
    __nv_is_extended_device_lambda_closure_type(Compare) || __nv_is_extended_host_device_lambda_closure_type(Compare) ||
#endif
    (!is_closure<Compare>() && !std::is_pointer_v<Compare>);

template <scope Who, class Keys>
void find_by_comparing(const void* erased, const order_task& task) {
  using compare = typename Keys::compare_type;
  constexpr std::size_t held_bytes = Who == scope::device ? carried_key_bytes : group::held_key_bytes;
  const compared_keys<typename Keys::key, compare, Keys::descending, held_bytes> source{
      {static_cast<const Keys*>(erased)->compare}, task.keys};
  if constexpr (Who == scope::device) {
    merge_sort(source, task);
  } else {
    launch_group_order<Who>(source, task);
  }
}

template <scope Who, class Keys>
order_finder comparison_finder(const Keys& keys) {
  if constexpr (can_launch<typename Keys::compare_type>) {
    return {&keys, find_by_comparing<Who, Keys>};
  } else {
    static_assert(Who != scope::device,
                  "psort: a comparator of device data must be a functor, a __device__ lambda or a KOKKOS_LAMBDA.");
    throw_error("ordered_by", "a comparator of device data must be a functor, a __device__ lambda or a KOKKOS_LAMBDA");
  }
}

}  // namespace psort::detail::cuda
