// Operations on host data, whose arguments have been checked.
#pragma once

#include <new>
#include <psort/backends/cuda/device.hpp>
#include <psort/backends/reference/reference.hpp>
#include <psort/backends/serial/memory.hpp>
#include <psort/backends/serial/sort.hpp>
#include <psort/detail/contents.hpp>
#include <psort/error.hpp>
#include <psort/policy.hpp>
#include <vector>

namespace psort::detail {

// Host data may be the target of a copy that is still queued.
template <class Policy>
void await_stream([[maybe_unused]] const char* operation, [[maybe_unused]] const Policy& policy) {
  if constexpr (has_cuda && Policy::template has<flag::host_only>) {
    if (policy.where.asynchronous) cuda::synchronize(operation, policy.where);
  }
}

// In a kernel, scratch of any size will do. The same code must work where the kernel runs on the host.
template <class Policy>
memory_source host_memory_source(const Policy& policy, std::size_t bytes) {
  const bool too_small = policy.memory.has_scratch && memory_limit(policy.memory) < bytes;
  return Policy::is_group && too_small ? memory_source{} : policy.memory;
}

// Whether the call was only asked for its size, which is then noted.
inline bool answered_query(const memory_source& memory, std::size_t bytes) {
  if (memory.query != nullptr) *memory.query = larger(*memory.query, bytes);
  return memory.query != nullptr;
}

template <class Run>
void run_reference(const char* operation, const memory_source& memory, Run run) {
  if (answered_query(memory, 0)) return;
  try {
    run();
  } catch (const std::bad_alloc&) {
    throw_error(operation, "out of host memory");
  }
}

template <class Policy, class Shape, class Keys, class... Values>
void sort_on_host(const char* operation, const Policy& policy, const Shape& shape, const Keys& keys,
                  const Values&... values) {
  if constexpr (Policy::who == executor::reference) {
    run_reference(operation, policy.memory, [&] {
      await_stream(operation, policy);
      reference::sort(shape, check_contents(operation, shape, keys), keys, values...);
    });
  } else {
    const std::size_t length = keys.array.extent[Keys::array_type::rank - 1];
    if (answered_query(policy.memory, serial::sort_bytes<Keys>(length, values...))) return;
    await_stream(operation, policy);
    const std::size_t longest = check_contents(operation, shape, keys);
    const std::size_t bytes = serial::sort_bytes<Keys>(longest, values...);
    serial::memory memory(operation, host_memory_source(policy, bytes), bytes);
    serial::sort(shape, longest, memory.data(), keys, values...);
  }
}

template <class Policy, class Order, class... Values>
void permute_on_host(const Policy& policy, const Order& order, const Values&... values) {
  if constexpr (Policy::who == executor::reference) {
    run_reference("permute", policy.memory, [&] {
      await_stream("permute", policy);
      check_permutation(order, std::vector<std::byte>(order.size() + 1).data());
      reference::permute(order, values...);
    });
  } else {
    const std::size_t bytes = serial::permute_bytes(order.size(), values...);
    if (answered_query(policy.memory, bytes)) return;
    await_stream("permute", policy);
    serial::memory memory("permute", host_memory_source(policy, bytes), bytes);
    check_permutation(order, memory.data());
    (serial::permute<division::whole>(order, {0, 0, order.size()}, memory.data(), values), ...);
  }
}

template <class Policy, class Order, class From, class To>
void gather_on_host(const Policy& policy, const Order& order, const From& from, const To& to) {
  if (answered_query(policy.memory, 0)) return;
  await_stream("gather", policy);
  check_below("gather", fault_kind::index_outside, order, from.size());
  if constexpr (Policy::who == executor::reference) {
    reference::gather(order, from, to);
  } else {
    serial::gather(order, from, to);
  }
}

}  // namespace psort::detail
