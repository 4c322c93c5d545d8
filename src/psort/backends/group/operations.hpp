// The operations as a group runs them inside a kernel. A group is one thread, some lanes of a warp, or a block, and
// each of its threads is a member. All members call with the same arguments. An operation synchronises the group,
// checks its arguments, does its work and synchronises again. It can neither allocate nor throw, so it does not use the
// defaults. Each has a `run`, whose Algorithm is one of the vendor's, or void for psort's own.
#pragma once

#include <cstddef>
#include <psort/backends/group/run_fold.hpp>
#include <psort/backends/group/run_sort.hpp>
#include <psort/backends/group/search.hpp>
#include <psort/backends/group/select.hpp>
#include <psort/operations/gather.hpp>
#include <psort/operations/scatter.hpp>
#include <psort/operations/select.hpp>

namespace psort::detail::group {

template <class Algorithm, class Group, class Scratch, class Order, class... Values>
PSORT_DEVICE void run(const Group& group, Scratch memory, const permute_operation<Order, Values...>& operation) {
  const Order& order = operation.order;
  group.sync();
  operation.values.apply([&](const Values&... values) {
    (check_extents(operation.name, order, values), ...);
    check_disjoint(operation.name, order, values...);
    check_below(operation.name, group, "the index", order, order.size());
    check_no_repeats(operation.name, group, order);
    group.sync();
    copy_sources<division::whole>(group, {}, values...);
    if (order.size() <= group.size() * permute_items) {
      (move_locally(group, order, target_of(values)), ...);
    } else {
      u32* buffer = scratch_words(memory, order.size());
      require(buffer != nullptr, operation.name, "an order of length", order.size(),
              "needs this many bytes of scratch:", (order.size() + 1) * sizeof(u32));
      (move_through(group, order, buffer, target_of(values)), ...);
    }
  });
  group.sync();
}

template <class Algorithm, class Group, class Scratch, class Order, class From, class To>
PSORT_DEVICE void run(const Group& group, Scratch /*memory*/, const gather_operation<Order, From, To>& operation) {
  const auto& [order, from, to] = operation;
  group.sync();
  check_extents(operation.name, order, to);
  check_extents(operation.name, from.slice(0, to.size()), to);
  check_disjoint(operation.name, order, from, to);
  check_below(operation.name, group, "the index", order, from.size());
  group.sync();
  gather_words(group, order, from, to);
  group.sync();
}

// A kernel has no memory to find repeats in. But if one loses an element, that element is not in its place afterwards.
template <class Algorithm, class Group, class Scratch, class Order, class From, class To>
PSORT_DEVICE void run(const Group& group, Scratch /*memory*/, const scatter_operation<Order, From, To>& operation) {
  const auto& [order, from, to] = operation;
  group.sync();
  check_extents(operation.name, order, from);
  check_extents(operation.name, to.slice(0, from.size()), from);
  check_disjoint(operation.name, order, from, to);
  check_below(operation.name, group, "the index", order, to.size());
  const words_in<From> sources{from};
  const words_in<To> targets{to};
  for (int verifies = 0; verifies < 2; ++verifies) {
    group.sync();
    for (std::size_t w = 0; w < targets.count(); ++w) {
      for (std::size_t i = group.rank(); i < order.size(); i += group.size()) {
        const auto place = static_cast<std::size_t>(order[i]);
        if (!verifies) targets[w].store(place, sources[w].load(i));
        require(!verifies || targets[w].load(place) == sources[w].load(i), operation.name,
                "the order repeats the index", place, "at", i);
      }
    }
  }
  group.sync();
}

template <class Algorithm, class Group, class Scratch, class Keys, class OutKeys, class Indices>
PSORT_DEVICE void run(const Group& group, Scratch memory, const select_operation<Keys, OutKeys, Indices>& operation) {
  constexpr division kind = Keys::rank == 2 ? division::rows : division::whole;
  const char* name = operation.name;
  const Keys& keys = operation.keys;
  const OutKeys& out_keys = operation.out_keys;
  const Indices& out_indices = operation.out_indices;
  const std::size_t rows = Keys::rank == 2 ? keys.array.size() : 1;
  check_bound(name, operation.length(), Keys::bound);
  check_part_extents(name, keys);
  check_part_extents(name, out_keys);
  check_extents(name, out_keys.array, out_indices);
  require(Keys::rank == 1 || out_indices.size() == rows, name, "out_keys has", out_indices.size(), "rows instead of",
          rows);
  require(operation.k() <= operation.length(), name, "out_keys asks for", operation.k(), "keys, but there are only",
          operation.length());
  if (operation.k() > 0) check_holds<typename Indices::element>(name, operation.length() - 1);
  keys.apply([&](const auto&... parts) { check_parts_disjoint(name, out_keys, out_indices, parts.array...); });
  group.sync();
  PSORT_NO_UNROLL
  for (std::size_t r = 0; r < rows && operation.k() > 0; ++r) {
    const segment row{r, 0, 0};
    const auto indices = part_of<kind>(out_indices, row);
    select_indices(group, memory, keys_in<kind>(keys, row), indices);
    group.sync();
    for_each_part(keys_in<kind>(keys, row), keys_in<kind>(out_keys, row),
                  [&](const auto& from, const auto& to) { gather_words(group, indices, from, to); });
  }
  group.sync();
}

}  // namespace psort::detail::group
