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

template <class Algorithm, class Group, class Scratch, class Keys, class OutKeys, class Indices, class Shape>
PSORT_DEVICE void run(const Group& group, Scratch memory,
                      const select_operation<Keys, OutKeys, Indices, Shape>& operation) {
  constexpr division kind = division_of<Shape>;
  constexpr division out_kind = kind == division::whole ? kind : division::rows;
  const char* name = operation.name;
  const Keys& keys = operation.keys;
  const OutKeys& out_keys = operation.out_keys;
  const Indices& out_indices = operation.out_indices;
  const std::size_t rows = count_segments(operation.shape, keys.array);
  check_part_extents(name, keys);
  check_part_extents(name, out_keys);
  check_extents(name, out_keys.array, out_indices);
  require(kind == division::whole || out_indices.size() == rows, name, "out_keys has", out_indices.size(),
          "rows instead of", rows);
  if (operation.k() > 0 && operation.length() > 0) check_holds<typename Indices::element>(name, operation.length() - 1);
  keys.apply([&](const auto&... parts) { check_parts_disjoint(name, out_keys, out_indices, parts.array...); });
  if constexpr (kind == division::segments) {
    check_parts_disjoint(name, out_keys, out_indices, operation.shape.offsets);
    group.sync();
    check_offsets(name, group, operation.shape.offsets, operation.length(), Keys::bound);
  } else {
    check_bound(name, operation.length(), Keys::bound);
    require(operation.k() <= operation.length(), name, "out_keys asks for", operation.k(), "keys, but there are only",
            operation.length());
  }
  group.sync();
  PSORT_NO_UNROLL
  for (std::size_t r = 0; r < rows && operation.k() > 0; ++r) {
    const segment part = segment_at(operation.shape, keys.array, r);
    const std::size_t k = kind == division::segments ? smaller(operation.k(), part.count) : operation.k();
    if (k == 0) continue;
    const auto indices = part_of<out_kind>(out_indices, part).slice(0, k);
    select_indices(group, memory, keys_in<kind>(keys, part), indices);
    group.sync();
    for_each_part(keys_in<kind>(keys, part), keys_in<out_kind>(out_keys, part),
                  [&](const auto& from, const auto& to) { gather_words(group, indices, from, to.slice(0, k)); });
    if constexpr (kind == division::segments) {
      group.sync();
      for (std::size_t i = group.rank(); i < k; i += group.size())
        set_index(indices, i, part.first + static_cast<std::size_t>(indices[i]));
    }
  }
  group.sync();
}

}  // namespace psort::detail::group
