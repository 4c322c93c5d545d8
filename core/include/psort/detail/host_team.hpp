// Kernels that run on the host. A host thread has one vector lane, and a host team has so few threads that one of them
// sorts sooner than all could by exchanging through barriers.
#pragma once

#include <cstddef>
#include <cstring>
#include <psort/detail/from_host.hpp>
#include <psort/policy.hpp>
#include <tuple>
#include <vector>

namespace psort::detail {

template <class Policy>
auto calling_thread(const Policy& policy) {
  return detail::policy<executor::seq, 0, 1, flag::host_instance>{{}, policy.memory};
}

// `work(policy)` runs once for the group, between barriers.
template <class Policy, class Work>
void on_host_team([[maybe_unused]] const Policy& policy, [[maybe_unused]] Work work) {
  if constexpr (insists_on_device<Policy>) {
    return;  // The host's copy of a device team's body is never run.
  } else if constexpr (Policy::who == executor::warp) {
    work(calling_thread(policy));
  } else {
    policy.team->team_barrier();
    if (policy.team->team_rank() == 0) work(calling_thread(policy));
    policy.team->team_barrier();
  }
}

// The registers of all threads of a host group, end to end.
template <class Array>
class pooled_registers {
 public:
  using element = typename Array::element;
  static constexpr std::size_t items = register_count<Array>;

  explicit pooled_registers(std::size_t threads) : slots_(threads * items) {}

  void put(std::size_t rank, const Array& array) {
    std::memcpy(&slots_[rank * items], storage_of(array).data, items * sizeof(element));
  }

  void take(std::size_t rank, const Array& array) const {
    if constexpr (!std::is_const_v<element>) {
      std::memcpy(static_cast<void*>(storage_of(array).data), &slots_[rank * items], items * sizeof(element));
    }
  }

  auto all() { return spanning(reinterpret_cast<element*>(slots_.data()), slots_.size()); }

  static auto spanning(element* data, std::size_t size) {
    const span<element, 1, space::host> array{data, {size}, {1}};
    if constexpr (is_order_sink<Array>) {
      return order_sink<span<element, 1, space::host>>{array};
    } else {
      return array;
    }
  }

 private:
  struct alignas(element) slot {
    std::byte bytes[sizeof(element)];
  };
  std::vector<slot> slots_;
};

inline namespace PSORT_COMPILER {

template <class Policy, class Keys, class... Values>
void sort_registers_on_host(const char* operation, const Policy& policy, const Keys& keys, const Values&... values) {
  using key_pool = pooled_registers<typename Keys::array_type>;
  if constexpr (Policy::in_team && Policy::who == executor::block) {
    static_assert((bitwise<typename Keys::key> && ... && bitwise<typename Values::element>),
                  "psort: the registers of a team must be trivially copyable.");
    const auto& team = *policy.team;
    const auto rank = static_cast<std::size_t>(team.team_rank());
    const auto threads = rank == 0 ? static_cast<std::size_t>(team.team_size()) : 0;
    std::tuple own{key_pool(threads), pooled_registers<Values>(threads)...};
    auto* leaders = &own;
    team.team_broadcast(leaders, 0);
    std::apply(
        [&](key_pool& pooled_keys, auto&... pooled) {
          (pooled_keys.put(rank, keys.array), ..., pooled.put(rank, values));
          on_host_team(policy, [&](const auto& alone) {
            sort_from_host(operation, alone, whole_array{}, keys.over(pooled_keys.all()), pooled.all()...);
          });
          (pooled_keys.take(rank, keys.array), ..., pooled.take(rank, values));
        },
        *leaders);
    team.team_barrier();
  } else {
    sort_from_host(operation, calling_thread(policy), whole_array{},
                   keys.over(key_pool::spanning(keys.array.data, key_pool::items)),
                   pooled_registers<Values>::spanning(storage_of(values).data, key_pool::items)...);
  }
}

}  // namespace PSORT_COMPILER
}  // namespace psort::detail
