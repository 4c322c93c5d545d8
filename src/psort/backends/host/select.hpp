// Selects the first k keys on the host. A thread keeps a list of about 2k indices. It adds each key that precedes the
// k-th of the list, and whenever the list is full, sorts it and cuts it back to k. The list thus always holds the first
// k of the keys seen so far.
//
// For a small k, each thread of a team does this on its share, and one thread sorts the lists together. For a large k,
// the team sorts all indices.
#pragma once

#include <cstddef>
#include <cstring>
#include <psort/backends/host/order.hpp>
#include <psort/backends/host/permute.hpp>
#include <psort/backends/host/schedule.hpp>
#include <psort/operations/select.hpp>

namespace psort::detail::host {

constexpr std::size_t list_capacity(std::size_t k, std::size_t length) { return smaller(k + larger(k, 16), length); }

// Returns whether each thread selects from a share. If not, the team sorts all keys.
inline bool selects_in_shares(thread_team team, std::size_t k, std::size_t length) {
  return k <= length / team.size() / 4;
}

// Leaves the indices of the first k keys of [first, last) at the front of `memory`.
template <class Index, class Keys>
void select_alone(const Keys& keys, std::size_t first, std::size_t last, std::size_t k, std::byte* memory) {
  PSORT_ASSERT(k > 0 && k <= last - first);
  auto* list = reinterpret_cast<Index*>(memory);
  const std::size_t capacity = list_capacity(k, last - first);
  std::size_t count = 0;
  for (; count < capacity; ++count) list[count] = static_cast<Index>(first++);
  while (count > k || first < last) {
    order_by<Index>(thread_team{}, keys, count, memory);
    const std::size_t kth = list[k - 1];
    for (count = k; first < last && count < capacity; ++first) {
      if (detail::precedes_at(keys, first, kth)) list[count++] = static_cast<Index>(first);
    }
  }
  if (capacity == k) order_by<Index>(thread_team{}, keys, count, memory);
}

template <class Shape, class Keys>
schedule plan_select(thread_team all, const Keys& keys, std::size_t longest, std::size_t k) {
  return {all, keys.array.size() * keys.array.components(), longest, [=](thread_team team, std::size_t held) {
            const std::size_t index = index_bytes(longest);
            const std::size_t each = order_bytes<Keys>({}, list_capacity(k, held), index);
            if (team.threads == 1) return each;
            if (!selects_in_shares(team, k, held)) return order_bytes<Keys>(team, held, index);
            // A shorter segment may be sorted whole.
            const std::size_t sorted = division_of<Shape> == division::segments ? 4 * k * team.size() : 0;
            return larger(each * team.size(), order_bytes<Keys>(team, sorted, index));
          }};
}

template <class Index, class Keys>
void select_indices(thread_team team, const Keys& keys, std::size_t k, std::byte* memory) {
  const std::size_t length = keys.array.size();
  if (team.threads == 1) return select_alone<Index>(keys, 0, length, k, memory);
  if (!selects_in_shares(team, k, length)) {
    list_all<Index>(team, length, memory);
    return order_by<Index>(team, keys, length, memory);
  }
  const std::size_t each = order_bytes<Keys>({}, list_capacity(k, length), sizeof(Index));
  team.run(team.size(), [&](std::size_t part, int /*worker*/) {
    select_alone<Index>(Keys(keys), team.start(part, length), team.start(part + 1, length), k, memory + part * each);
  });
  for (std::size_t part = 1; part < team.size(); ++part) {
    std::memmove(memory + part * k * sizeof(Index), memory + part * each, k * sizeof(Index));
  }
  order_by<Index>(thread_team{}, keys, k * team.size(), memory);
}

template <class Operation>
void select(const schedule& plan, std::byte* memory, const Operation& operation) {
  if (operation.k() == 0) return;
  plan.run(
      operation.shape, operation.keys.array, memory,
      [&, keys = borrowed_keys(operation.keys)](thread_team team, const segment& part, std::byte* own) {
        with_index_type(part.count, [&]<class Index>(Index /*type*/) {
          const segment front{part.row, part.first, smaller(operation.k(), part.count)};
          const auto among = keys_in<Operation::kind>(keys, part);
          select_indices<Index>(team, among, front.count, own);
          const auto* order = reinterpret_cast<const Index*>(own);
          const order_sink<decltype(Operation::out_indices)> indices{operation.out_indices};
          host::permute<Operation::out_kind>(team, order, front, nullptr, indices);
          for_each_part(
              among, keys_in<Operation::out_kind>(operation.out_keys, part),
              [&](const auto& from, const auto& to) { host::gather(team, order, from, to.slice(0, front.count)); });
        });
      },
      [](std::size_t /*first*/, std::size_t /*last*/) { return false; });
}

}  // namespace psort::detail::host
