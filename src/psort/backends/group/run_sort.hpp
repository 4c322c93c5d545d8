// The sorts as a group runs them: their checks, and then one segment after another.
#pragma once

#include <psort/backends/group/checks.hpp>
#include <psort/backends/group/registers.hpp>
#include <psort/backends/group/scatter.hpp>
#include <psort/backends/group/sort.hpp>
#include <psort/operations/invert.hpp>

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

template <class Group, class Sort>
PSORT_DEVICE void write_starts(const Group& group, const Sort& sort) {
  const auto& offsets = sort.shape.offsets;
  const auto bins = bins_in<true>(sort.keys);
  for (std::size_t bin = group.rank(); bin < offsets.size(); bin += group.size()) {
    const auto is_before = [&](std::size_t i) {
      if constexpr (!decltype(Sort::keys)::moved)
        i = static_cast<std::size_t>(sort.values.array.indices[i]) - sort.origin;
      return static_cast<std::size_t>(+bins[i]) < bin;
    };
    offsets[bin] = static_cast<typename decltype(Sort::shape)::offsets_type::element>(
        sort.origin + partition_point(std::size_t{0}, bins.size(), is_before));
  }
  group.sync();
}

template <class Group, class Value>
PSORT_DEVICE void count_from([[maybe_unused]] const Group& group, [[maybe_unused]] std::size_t origin,
                             [[maybe_unused]] const Value& value) {
  if constexpr (is_order_sink<Value>) {
    for (std::size_t i = group.rank(); i < value.indices.size(); i += group.size())
      value.indices[i] += static_cast<typename Value::element>(origin);
    group.sync();
  }
}

template <class Group, class Shape, class Keys, class... Values>
PSORT_DEVICE void check_sort(const char* operation, const Group& group, [[maybe_unused]] const Shape& shape,
                             [[maybe_unused]] std::size_t origin, const Keys& keys, const Values&... values) {
  constexpr division kind = division_of<Shape>;
  const std::size_t length = keys.array.extent[Keys::array_type::rank - 1];
  check_bound(operation, length, kind == division::segments && !is_merged<Shape> ? unbounded : Keys::bound);
  check_part_extents(operation, keys);
  (check_extents(operation, keys.array, storage_of(values)), ...);
  (check_holds<std::conditional_t<is_order_sink<Values>, typename Values::element, u64>>(
       operation, larger(origin + length, 1) - 1),
   ...);
  if constexpr (is_listed<Shape>) {
    check_parts_disjoint(operation, keys, shape.begins, shape.ends, storage_of(values)...);
    check_listed(operation, group, shape.begins, shape.ends, length, Keys::bound);
    group.sync();
  } else if constexpr (kind == division::segments || kind == division::bins) {
    check_parts_disjoint(operation, keys, shape.offsets, storage_of(values)...);
    if constexpr (kind == division::segments) {
      check_offsets(operation, group, shape.offsets, length, Keys::bound);
      if constexpr (is_merged<Shape>) {
        group.sync();
        check_runs(operation, group, shape.offsets, source_keys(keys));
      }
    } else {
      require(shape.offsets.size() > 0, operation, "the offsets have length", 0, "but need at least", 1);
      check_holds<typename decltype(shape.offsets)::element>(operation, origin + length);
      check_below(operation, group, "the bin", bins_in<true>(source_keys(keys)), shape.limit());
    }
    group.sync();
  } else {
    check_parts_disjoint(operation, keys, storage_of(values)...);
  }
}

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
      check_sort(operation.name, group, operation.shape, operation.origin, keys, values...);
      PSORT_NO_UNROLL
      for (std::size_t p = 0; p < count_segments(operation.shape, keys.array); ++p) {
        const segment part = segment_at(operation.shape, keys.array, p);
        keys.apply([&](const auto&... parts) { copy_sources<kind>(group, part, parts.array..., values...); });
        sort_segment<std::conditional_t<std::is_void_v<Algorithm>, own, Algorithm>>(
            group, memory, part.first, keys_in<kind>(keys, part), part_of<kind>(values, part)...);
      }
      if constexpr (kind == division::whole || kind == division::bins) {
        if (operation.origin > 0) (count_from(group, operation.origin, values), ...);
      }
    }
  });
  if constexpr (kind == division::bins) write_starts(group, operation);
}

template <class Algorithm, class Group, class Scratch, class Sort, int Index>
PSORT_DEVICE void run(const Group& group, Scratch memory, const inverting_operation<Sort, Index>& operation) {
  const Sort& sort = operation.sort;
  using scatter = order_scatter<decltype(part_of<Sort::kind>(operation.places(), segment{}))>;
  group.sync();
  scatter::check(operation.name, memory, sort.shape, sort.keys.array);
  group::run<Algorithm>(group, memory, sort);
  PSORT_NO_UNROLL
  for (std::size_t p = 0; p < count_segments(sort.shape, sort.keys.array); ++p) {
    const segment part = segment_at(sort.shape, sort.keys.array, p);
    const scatter places(group, memory, part_of<Sort::kind>(operation.places(), part), sort.origin + part.first);
    for (std::size_t i = group.rank(); i < part.count; i += group.size()) places.put(i, i);
    places.finish(group, sort.origin + part.first);
  }
}

}  // namespace psort::detail::group
