// The operations as a group runs them inside a kernel. A group is one thread, some lanes of a warp, or a block, and
// each of its threads is a member. All members call with the same arguments. An operation synchronises the group,
// checks its arguments, does its work and synchronises again. It can neither allocate nor throw, so it does not use the
// defaults.
#pragma once

#include <cstddef>
#include <psort/backends/group/checks.hpp>
#include <psort/backends/group/fold.hpp>
#include <psort/backends/group/registers.hpp>
#include <psort/backends/group/select.hpp>
#include <psort/backends/group/sort.hpp>
#include <psort/operations/fold.hpp>
#include <psort/operations/gather.hpp>
#include <psort/operations/select.hpp>

namespace psort::detail::group {

template <class Group, class Value>
PSORT_DEVICE void number([[maybe_unused]] const Group& group, [[maybe_unused]] std::size_t first,
                         [[maybe_unused]] const Value& value) {
  if constexpr (is_order_sink<Value>) {
    for (std::size_t i = group.rank(); i < value.indices.size(); i += group.size()) {
      value.indices[i] = static_cast<typename Value::element>(first + i);
    }
  }
}

// Sorts one segment. The array of an order_into starts as the identity, and then moves like any other value.
template <class Algorithm, class Group, class Scratch, class Keys, class... Values>
PSORT_DEVICE void sort_segment(const Group& group, Scratch memory, [[maybe_unused]] std::size_t first, const Keys& keys,
                               const Values&... values) {
  (number(group, first, values), ...);
  if constexpr ((is_order_sink<Values> || ...)) group.sync();
  if constexpr (!Keys::moved) {
    const indirect_reader<Keys, decltype(storage_of(values))...> reader{keys_at<Keys>(keys), storage_of(values)...};
    Algorithm::template sort<Keys::bound>(group, memory, reader);
  } else if constexpr (Keys::parts == 1) {
    const direct_reader<Keys> reader{{keys.compare}, keys.array};
    Algorithm::template sort<Keys::bound>(group, memory, reader, storage_of(values)...);
  } else {
    const tuple_reader<Keys> reader{keys_at<Keys>(keys), keys.array, 0};
    keys.rest.apply([&](const auto&... parts) {
      Algorithm::template sort<Keys::bound>(group, memory, reader, parts.array..., storage_of(values)...);
    });
  }
  group.sync();
}

template <class Group, class Offsets, class Bins>
PSORT_DEVICE void write_starts(const Group& group, const Offsets& offsets, const Bins& sorted) {
  for (std::size_t bin = group.rank(); bin < offsets.size(); bin += group.size()) {
    const auto is_before = [&](std::size_t i) { return static_cast<std::size_t>(+sorted[i]) < bin; };
    offsets[bin] = static_cast<typename Offsets::element>(partition_point(std::size_t{0}, sorted.size(), is_before));
  }
  group.sync();
}

template <class Group, class Shape, class Keys, class... Values>
PSORT_DEVICE void check_sort(const char* operation, const Group& group, [[maybe_unused]] const Shape& shape,
                             const Keys& keys, const Values&... values) {
  constexpr division kind = division_of<Shape>;
  const std::size_t length = keys.array.extent[Keys::array_type::rank - 1];
  check_bound(operation, length, kind == division::segments ? unbounded : Keys::bound);
  check_part_extents(operation, keys);
  (check_extents(operation, keys.array, storage_of(values)), ...);
  (check_holds<std::conditional_t<is_order_sink<Values>, typename Values::element, u64>>(operation,
                                                                                         larger(length, 1) - 1),
   ...);
  if constexpr (kind == division::segments || kind == division::bins) {
    check_parts_disjoint(operation, keys, shape.offsets, storage_of(values)...);
    if constexpr (kind == division::segments) {
      check_offsets(operation, group, shape.offsets, length, Keys::bound);
    } else {
      require(shape.offsets.size() > 0, operation, "the offsets have length", 0, "but need at least", 1);
      check_holds<typename decltype(shape.offsets)::element>(operation, length);
      check_below(operation, group, "the bin", bins_in<true>(source_keys(keys)), shape.offsets.size() - 1);
    }
    group.sync();
  } else {
    check_parts_disjoint(operation, keys, storage_of(values)...);
  }
}

// Each operation has a `run`. Algorithm is one of the vendor's, or void for psort's own.
template <class Algorithm, class Group, class Scratch, class Shape, class Keys, class... Values>
PSORT_DEVICE void run(const Group& group, [[maybe_unused]] Scratch memory,
                      const sort_operation<Shape, Keys, Values...>& operation) {
  constexpr division kind = division_of<Shape>;
  const Keys& keys = operation.keys;
  operation.values.apply([&](const Values&... values) {
    if constexpr (in_registers<typename Keys::array_type>) {
      sort_registers_of(operation.name, group, keys, values...);
    } else {
      using own = own_algorithm<kind == division::segments || kind == division::rows>;
      group.sync();
      check_sort(operation.name, group, operation.shape, keys, values...);
      PSORT_NO_UNROLL
      for (std::size_t p = 0; p < count_segments(operation.shape, keys.array); ++p) {
        const segment part = segment_at(operation.shape, keys.array, p);
        keys.apply([&](const auto&... parts) { copy_sources<kind>(group, part, parts.array..., values...); });
        sort_segment<std::conditional_t<std::is_void_v<Algorithm>, own, Algorithm>>(
            group, memory, part.first, keys_in<kind>(keys, part), part_of<kind>(values, part)...);
      }
    }
  });
  if constexpr (kind == division::bins) write_starts(group, operation.shape.offsets, bins_in<true>(keys));
}

template <class Algorithm, class Group, class Scratch, class Order, class... Values>
PSORT_DEVICE void run(const Group& group, Scratch memory, const permute_operation<Order, Values...>& operation) {
  const Order& order = operation.order;
  group.sync();
  operation.values.apply([&](const Values&... values) {
    (check_extents(operation.name, order, values), ...);
    check_disjoint(operation.name, order, values...);
    check_below(operation.name, group, "the index", order, order.size());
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

template <class Algorithm, class Group, class Scratch, bool Sorts, class Keys, class Values, class Count>
PSORT_DEVICE void run(const Group& group, [[maybe_unused]] Scratch memory,
                      const fold_operation<Sorts, Keys, Values, Count>& operation) {
  const char* name = operation.name;
  const Keys& keys = operation.keys;
  const auto sorting = operation.sorting();
  sorting.values.apply([&](const auto&... arrays) {
    if constexpr (!is_absent<Count>) {
      const auto& count = operation.count.array;
      require(count.size() == 1, name, "the count has length", count.size(), "instead of", 1);
      check_holds<typename Count::array_type::element>(name, keys.array.size());
      keys.apply([&](const auto&... parts) { check_apart_from(name, count, parts.array..., arrays...); });
    }
    if constexpr (Sorts) {
      group::run<Algorithm>(group, memory, sorting);
    } else {
      check_sort(name, group, whole_array{}, keys, arrays...);
      group.sync();
      keys.apply([&](const auto&... parts) { copy_sources<division::whole>(group, {}, parts.array..., arrays...); });
    }
  });
  *operation.runs = fold_runs(group, keys, operation.values);
  if constexpr (!is_absent<Count>) {
    if (group.rank() == 0) set_index(operation.count.array, 0, *operation.runs);
    group.sync();
  }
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
