// The operations as a group runs them. All members call with the same arguments.
#pragma once

#include <cstddef>
#include <psort/backends/group/checks.hpp>
#include <psort/backends/group/registers.hpp>
#include <psort/backends/group/sort.hpp>
#include <psort/detail/sort_keys.hpp>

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

// An order to fill starts as the identity and then moves like any other value.
template <class Algorithm, class Group, class Scratch, class Keys, class... Values>
PSORT_DEVICE void sort_piece(const Group& group, Scratch memory, [[maybe_unused]] std::size_t first, const Keys& keys,
                             const Values&... values) {
  (number(group, first, values), ...);
  if constexpr ((is_order_sink<Values> || ...)) group.sync();
  if constexpr (Keys::moved) {
    const direct_reader<Keys> reader{{keys.compare}, keys.array};
    Algorithm::template sort<Keys::bound>(group, memory, reader, storage_of(values)...);
  } else {
    const indirect_reader<Keys, decltype(storage_of(values))...> reader{
        {keys.compare}, keys.array, storage_of(values)...};
    Algorithm::template sort<Keys::bound>(group, memory, reader);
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
  (check_extents(operation, keys.array, storage_of(values)), ...);
  (check_holds<std::conditional_t<is_order_sink<Values>, typename Values::element, u64>>(operation,
                                                                                         larger(length, 1) - 1),
   ...);
  if constexpr (kind == division::segments || kind == division::bins) {
    check_disjoint(operation, shape.offsets, keys.array, storage_of(values)...);
    if constexpr (kind == division::segments) {
      check_offsets(operation, group, shape.offsets, length, Keys::bound);
    } else {
      require(shape.offsets.size() > 0, operation, "the offsets have length", 0, "but need at least", 1);
      check_holds<typename decltype(shape.offsets)::element>(operation, length);
      check_below(operation, group, "the bin", keys.array, shape.offsets.size() - 1);
    }
    group.sync();
  } else {
    check_disjoint(operation, keys.array, storage_of(values)...);
  }
}

// Algorithm is one of the toolkit's, or void for psort's own.
template <class Algorithm = void, class Group, class Scratch, class Shape, class Keys, class... Values>
PSORT_DEVICE void sort(const char* operation, const Group& group, [[maybe_unused]] Scratch memory,
                       [[maybe_unused]] const Shape& shape, const Keys& keys, const Values&... values) {
  constexpr division kind = division_of<Shape>;
  if constexpr (in_registers<typename Keys::array_type>) {
    sort_held(operation, group, keys, values...);
  } else {
    using own = own_algorithm<kind == division::segments || kind == division::rows>;
    group.sync();
    check_sort(operation, group, shape, keys, values...);
    PSORT_NO_UNROLL
    for (std::size_t p = 0; p < count_pieces(shape, keys.array); ++p) {
      const piece part = piece_at(shape, keys.array, p);
      sort_piece<std::conditional_t<std::is_void_v<Algorithm>, own, Algorithm>>(
          group, memory, part.first, keys.over(part_of<kind>(keys.array, part)), part_of<kind>(values, part)...);
    }
    if constexpr (kind == division::bins) write_starts(group, shape.offsets, keys.array);
  }
}

template <class Group, class Scratch, class Order, class... Values>
PSORT_DEVICE void permute(const Group& group, Scratch memory, const Order& order, const Values&... values) {
  group.sync();
  (check_extents("permute", order, values), ...);
  check_disjoint("permute", order, values...);
  check_below("permute", group, "the index", order, order.size());
  group.sync();
  if (order.size() <= group.size() * permute_items) {
    (move_locally(group, order, values), ...);
  } else {
    u32* buffer = scratch_words(memory, order.size());
    require(buffer != nullptr, "permute", "an order of length", order.size(),
            "needs this many bytes of scratch:", (order.size() + 1) * sizeof(u32));
    (move_through(group, order, buffer, values), ...);
  }
  group.sync();
}

template <class Group, class Order, class From, class To>
PSORT_DEVICE void gather(const Group& group, const Order& order, const From& from, const To& to) {
  group.sync();
  check_extents("gather", order, to);
  check_extents("gather", from.slice(0, to.size()), to);
  check_disjoint("gather", order, from, to);
  check_below("gather", group, "the index", order, from.size());
  group.sync();
  const words_in<From> sources{from};
  const words_in<To> targets{to};
  for (std::size_t w = 0; w < targets.count(); ++w) {
    for (std::size_t i = group.rank(); i < order.size(); i += group.size()) {
      targets[w].store(i, sources[w].load(static_cast<std::size_t>(order[i])));
    }
  }
  group.sync();
}

}  // namespace psort::detail::group
