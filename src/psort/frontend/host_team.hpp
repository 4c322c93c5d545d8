// Calls in kernels that run on the host. A host thread has one vector lane, and a host team has so few threads that its
// leader alone sorts sooner than all of them could by exchanging keys through barriers.
#pragma once

#include <cstring>
#include <psort/frontend/from_host.hpp>
#include <vector>

namespace psort::detail {
inline namespace PSORT_COMPILER {

// Runs the operation once for the group, between barriers. All members learn what the call returns.
template <class Policy, operation_type Operation>
void on_host_team(const Policy& policy, const Operation& operation) {
  const detail::policy<executor::seq, 0, 1, flag::host_instance> calling_thread{{}, policy.memory};
  if constexpr (Policy::in_team && Policy::who == executor::block) {
    policy.context->team_barrier();
    if (policy.context->team_rank() == 0) detail::from_host(calling_thread, operation);
    if constexpr (requires { operation.result; }) policy.context->team_broadcast(*operation.result, 0);
    policy.context->team_barrier();
  } else {
    detail::from_host(calling_thread, operation);
  }
}

// The same sort on host spans. `place(registers)` is called for each array in turn, and gives the address of its span.
template <operation_type Operation, class Place>
auto in_host_memory(const Operation& operation, std::size_t threads, const Place& place) {
  return operation.map([&]<class Array>(const Array& array) {
    using plain = span<typename Array::element, 1, space::host>;
    const plain items{place(storage_of(array)), {threads * register_count<Array>}, {1}};
    return std::conditional_t<is_order_sink<Array>, order_sink<plain>, plain>{items};
  });
}

// The threads of a block copy their registers end to end into memory of their leader, who sorts them there.
template <class Policy, operation_type Operation>
void sort_registers_on_host(const Policy& policy, const Operation& operation) {
  if constexpr (Policy::in_team && Policy::who == executor::block) {
    const auto threads = static_cast<std::size_t>(policy.context->team_size());
    const auto rank = static_cast<std::size_t>(policy.context->team_rank());
    // Divides the leader's block, and calls `visit(registers, slot, bytes)` with this thread's slot in each array.
    const auto lay_out = [&](arena& memory, const auto& visit) {
      return detail::in_host_memory(operation, threads, [&]<class T, int N>(const register_array<T, N>& own) {
        static_assert(bitwise<std::remove_const_t<T>>, "psort: the registers of a team must be trivially copyable.");
        auto* all = memory.take<std::remove_const_t<T>>(threads * N);
        if (all != nullptr) visit(own.data, static_cast<void*>(all + rank * N), N * sizeof(T));
        return all;
      });
    };
    const auto put = [](const void* own, void* slot, std::size_t bytes) { std::memcpy(slot, own, bytes); };
    std::vector<std::byte> block(rank == 0 ? bytes_for([&](arena& sizing) { lay_out(sizing, put); }) : 0);
    std::byte* leaders = block.data();
    policy.context->team_broadcast(leaders, 0);
    arena before(leaders);
    arena after(leaders);
    detail::on_host_team(policy, lay_out(before, put));
    lay_out(after,
            []<class T>([[maybe_unused]] T* own, [[maybe_unused]] void* slot, [[maybe_unused]] std::size_t bytes) {
              if constexpr (!std::is_const_v<T>) std::memcpy(static_cast<void*>(own), slot, bytes);
            });
    policy.context->team_barrier();
  } else {
    detail::on_host_team(policy, detail::in_host_memory(operation, 1, [](const auto& own) { return own.data; }));
  }
}

}  // namespace PSORT_COMPILER
}  // namespace psort::detail
