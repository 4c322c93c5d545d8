// The kernels for the caller's own comparators, key types and operators. They are compiled in the caller's file.
#pragma once

#include <psort/backends/gpu/for_each.cuh>
#include <psort/backends/gpu/keys/computed_words.cuh>
#include <psort/backends/gpu/leaf/group_order.cuh>
#include <psort/backends/gpu/merge/compared/merge_sort.cuh>
#include <psort/backends/gpu/reduce/hash_fold.cuh>
#include <psort/backends/group/reader.hpp>
#include <psort/error.hpp>

namespace psort::detail::gpu {

template <class Keys, std::size_t HeldBytes>
struct compared_keys : group::keys_at<Keys, HeldBytes> {
  PSORT_DEVICE auto load(u64 i) const { return this->item_at(i); }
  PSORT_DEVICE bool operator()(u64 i, u64 j) const { return group::differ_at(*this, i, j); }
};

template <std::size_t HeldBytes, class Keys>
auto compared(const void* erased) {
  const auto flat = flattened(*static_cast<const Keys*>(erased));
  using flat_keys = std::remove_const_t<decltype(flat)>;
  return compared_keys<flat_keys, HeldBytes>{group::keys_at<flat_keys, HeldBytes>(flat)};
}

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

// A GPU compiler refuses a plain lambda as a kernel's template argument. A lambda that is written inside a kernel is
// fine there, however, and must not make the host's unused copy of that call fail to compile. The address of a host
// function is of no use to a kernel either.
template <class Function>
inline constexpr bool can_launch =
    PSORT_IS_DEVICE_LAMBDA(Function) || (!is_closure<Function>() && !std::is_pointer_v<Function>);

template <class Rule, class First, class Second>
inline constexpr bool can_launch<composed<Rule, First, Second>> = can_launch<First> && can_launch<Second>;
template <class Array, class Compare, bool Descending, std::size_t Bound>
inline constexpr bool can_launch<sort_keys<Array, Compare, Descending, Bound>> = can_launch<Compare>;
template <class Head, class Rest>
inline constexpr bool can_launch<tuple_keys<Head, Rest>> = can_launch<Head> && can_launch<Rest>;

// Throws unless a kernel can call the comparators or the operator of an operand.
template <scope Who, class Function>
void require_launchable([[maybe_unused]] const char* operation) {
  static_assert(can_launch<Function> || Who != scope::device,
                "psort: a comparator or an operator of device data must be a functor, a __device__ lambda or a "
                "KOKKOS_LAMBDA.");
  if constexpr (!can_launch<Function>)
    throw_error(operation,
                "a comparator or an operator of device data must be a functor, a __device__ lambda or a KOKKOS_LAMBDA");
}

template <scope Who, class Keys>
void find_by_comparing(const void* keys, const order_task& task) {
  if constexpr (Who == scope::device) {
    merge_sort::run(flattened(*static_cast<const Keys*>(keys)), task.launch, task.allowed, task.merges);
  } else {
    launch_group_order<Who>(compared<group::held_key_bytes, Keys>(keys), task);
  }
}

template <scope Who, class Keys>
order_kernels order_kernels_of(const Keys& keys) {
  return {&keys, find_by_comparing<Who, Keys>, merge_sort::carried_bytes<Keys>,
          !std::is_empty_v<typename Keys::compare_type>};
}

template <class Keys>
std::shared_ptr<const void> relocated(const void* keys, const raw_array* parts) {
  const auto point = [&]<class T, int Rank, space Where>(span<T, Rank, Where>& array) {
    array.data = reinterpret_cast<T*>(parts->data);
    array.extent[0] = parts->extent[0];
    array.stride[0] = parts->stride[0] / static_cast<std::ptrdiff_t>(sizeof(T));
  };
  return std::make_shared<const Keys>(static_cast<const Keys*>(keys)->map([&]<class Array>(Array array) {
    point(array);
    if constexpr (is_copied<Array>) point(array.source);
    ++parts;
    return array;
  }));
}

template <class Keys>
void mark_by_comparing(const void* keys, const launcher& launch, const run_marks& marks) {
  auto source = compared<group::held_key_bytes, Keys>(keys);
  launch(mark_heads<decltype(source)>, launch.cover(marks.length), marks, source, false);
}

}  // namespace psort::detail::gpu
