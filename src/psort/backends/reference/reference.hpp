// The oracle: the contract in the plainest code. It shares no key encoding and no algorithm with another backend.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <psort/backends/reference/rebin.hpp>
#include <psort/backends/reference/steps.hpp>
#include <psort/base/compare.hpp>
#include <psort/base/dense.hpp>
#include <psort/operations/computing.hpp>
#include <psort/operations/fold.hpp>
#include <psort/operations/gather.hpp>
#include <psort/operations/invert.hpp>
#include <psort/operations/is_sorted.hpp>
#include <psort/operations/scatter.hpp>
#include <psort/operations/search.hpp>
#include <psort/operations/select.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace psort::detail::reference {

// The oracle has its own code for every operation. It takes memory as it goes, and needs only the primitives that the
// checks of the operations, dense copies and `validated` call.
struct backend {
  static constexpr bool on_device = false;

  const call_context& call;

  template <class Test>
  void check(u64 count, const Test& test) const {
    for (u64 i = 0; i < count; ++i) {
      if (test(i).kind != fault_kind::none) throw_fault(call.operation, test(i));
    }
  }

  template <class Body>
  void for_each(u64 count, const Body& body) const {
    for (u64 i = 0; i < count; ++i) body(i);
  }

  void gather(const integer_view& /*no order*/, const raw_array& from, const raw_array& to) const {
    copy_on_host(from, to);
  }
  void wait() const {}
  void copy_to_host(void* to, const void* from, std::size_t bytes) const { std::memcpy(to, from, bytes); }

  template <class Shape, class Keys, class... Values>
  void run(const sort_operation<Shape, Keys, Values...>& operation) const {
    constexpr division kind = division_of<Shape>;
    const Keys& keys = operation.keys;
    operation.check_contents(*this);
    if constexpr (is_listed<Shape>) check_disjoint(operation.shape, keys);
    if constexpr (is_merged<Shape>)
      check_runs(each_segment<typename Shape::offsets_type>{operation.shape.offsets}, source_keys(keys));
    std::vector<std::size_t> order;
    std::vector<std::size_t> spare;
    order.reserve(operation.length());
    spare.reserve(operation.length());
    for (std::size_t p = 0; p < count_segments(operation.shape, keys.array); ++p) {
      const segment part = segment_at(operation.shape, keys.array, p);
      fill_targets<kind == division::rows>(operation, part);
      find_order(keys_in<kind>(keys, part), order, spare);
      if constexpr (is_interleaved<Shape>) reference::interleave(keys, operation.shape, order);
      operation.values.apply(
          [&](const Values&... values) { (record<kind>(order, part, operation.origin, values), ...); });
      rearrange<kind == division::rows>(operation, part, order);
    }
    if constexpr (kind == division::bins) {
      const auto& offsets = operation.shape.offsets;
      for (std::size_t bin = 0; bin < offsets.size(); ++bin) offsets[bin] = 0;
      reference::store(offsets, 0, operation.origin);
      for (std::size_t i = 0; i < keys.array.size(); ++i) {
        if (reference::bin_at(keys, i) + 1 < offsets.size()) ++offsets[reference::bin_at(keys, i) + 1];
      }
      for (std::size_t bin = 1; bin < offsets.size(); ++bin) offsets[bin] += offsets[bin - 1];
    }
  }

  template <class Sort, int Index>
  void run(const inverting_operation<Sort, Index>& operation) const {
    const Sort& sort = operation.sort;
    std::vector<std::size_t> order(sort.length());
    run(sort);
    for (std::size_t p = 0; p < count_segments(sort.shape, sort.keys.array); ++p) {
      const segment part = segment_at(sort.shape, sort.keys.array, p);
      const auto places = part_of<Sort::kind>(operation.places(), part);
      for (std::size_t i = 0; i < part.count; ++i) order[i] = static_cast<std::size_t>(places[i]);
      const std::size_t first = sort.origin + part.first;
      for (std::size_t i = 0; i < part.count; ++i) reference::store(places, order[i] - first, first + i);
    }
  }

  template <class Inner>
  void run(const computing_operation<Inner>& operation) const {
    std::vector<std::shared_ptr<void>> arrays;
    const Inner placed = operation.placed_by([&]<class Array>(Array& dense) {
      using element = std::remove_const_t<typename Array::element>;
      struct alignas(element) room {
        std::byte bytes[sizeof(element)];
      };
      arrays.push_back(std::make_shared<room[]>(dense.size() * dense.components()));
      dense.data = static_cast<element*>(arrays.back().get());
    });
    operation.on_copies(*this, placed, [&] { run(placed); });
  }

  template <class Order, class... Values>
  void run(const permute_operation<Order, Values...>& operation) const {
    operation.check_contents(*this);
    std::vector<std::size_t> order(operation.order.size());
    std::vector<bool> seen(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) {
      order[i] = static_cast<std::size_t>(operation.order[i]);
      if (seen[order[i]]) throw_fault({fault_kind::index_repeats, false, call.operation, i, order[i], 0});
      seen[order[i]] = true;
    }
    fill_targets<false>(operation, {0, 0, order.size()});
    rearrange<false>(operation, {}, order);
  }

  template <class... Operands>
  void run(const rebin_operation<Operands...>& operation) const {
    operation.check_contents(*this);
    reference::rebin(operation);
  }

  template <class Order, class From, class To>
  void run(const gather_operation<Order, From, To>& operation) const {
    const auto& [order, from, to] = operation;
    operation.check_contents(*this);
    for (std::size_t i = 0; i < order.size(); ++i) {
      for (std::size_t c = 0; c < to.components(); ++c)
        reference::assign(to.component(c)[i], from.component(c)[static_cast<std::size_t>(order[i])]);
    }
  }

  template <class Order, class From, class To>
  void run(const scatter_operation<Order, From, To>& operation) const {
    const auto& [order, from, to] = operation;
    operation.check_contents(*this);
    std::vector<bool> is_taken(to.size());
    for (std::size_t i = 0; i < order.size(); ++i) {
      const auto place = static_cast<std::size_t>(order[i]);
      if (is_taken[place])
        throw_fault(operation.name, {fault_kind::index_repeats, false, nullptr, i, place, to.size()});
      is_taken[place] = true;
      for (std::size_t c = 0; c < to.components(); ++c) reference::assign(to.component(c)[place], from.component(c)[i]);
    }
  }

  template <bool Sorts, class Keys, class Values, class Count, class Starts, class Ids, class Shape>
  void run(const fold_operation<Sorts, Keys, Values, Count, Starts, Ids, Shape>& operation) const {
    const Keys& keys = operation.keys;
    [[maybe_unused]] const Values& values = operation.values;
    const std::size_t length = keys.array.size();
    std::vector<segment> parts(count_segments(operation.shape, keys.array));
    std::vector<bool> begins_run(length, true);
    std::vector<std::size_t> order(length);
    for (std::size_t i = 0; i < length; ++i) order[i] = i;
    if constexpr (Sorts) {
      run(operation.sorting(order_sink<span<std::size_t, 1, space::host>>{{order.data(), {length}, {1}}}));
    } else {
      fill_targets<false>(operation, {0, 0, length});
    }
    for (std::size_t p = 0; p < parts.size(); ++p) {
      parts[p] = segment_at(operation.shape, keys.array, p);
      for (std::size_t i = parts[p].first + 1; i < parts[p].first + parts[p].count; ++i)
        begins_run[i] = reference::precedes_at(keys, i - 1, i) || reference::precedes_at(keys, i, i - 1);
      if constexpr (has_rounding_sum<Values>) reference::sum_runs(values.array, parts[p], begins_run);
    }

    std::size_t first = 0;
    if constexpr (division_of<Shape> == division::segments)
      first = operation.shape.offsets.size() > 0 ? static_cast<std::size_t>(operation.shape.offsets[0]) : 0;
    std::size_t next = first;  // The place of the next run.
    std::size_t i = first;
    for (std::size_t p = 0; p < parts.size(); ++p) {
      for (; i < parts[p].first + parts[p].count; ++i) {
        if (begins_run[i] && next++ < i) reference::exchange<false>(operation, {}, next - 1, i);
        if constexpr (!is_absent<Starts>) {
          if (begins_run[i]) reference::store(operation.starts.array, next - 1, i);
        }
        if constexpr (!is_absent<Ids>) reference::store(operation.ids.array, order[i], next - 1);
        if constexpr (!is_absent<Values> && !has_rounding_sum<Values>) {
          using element = typename Values::element;
          for (std::size_t c = 0; c < values.array.components() && !begins_run[i]; ++c) {
            const auto items = values.array.component(c);
            reference::assign(items[next - 1],
                              static_cast<element>((*values.combine)(std::move(items[next - 1]), std::move(items[i]))));
          }
        }
      }
      if constexpr (division_of<Shape> == division::segments) reference::store(operation.shape.offsets, p + 1, next);
    }
    if constexpr (!is_absent<Starts>) reference::store(operation.starts.array, next, i);
    operation.set_runs(next - first);
  }

  template <class Keys, class OutKeys, class Indices, class Shape>
  void run(const select_operation<Keys, OutKeys, Indices, Shape>& operation) const {
    constexpr division out_kind = OutKeys::rank == 2 ? division::rows : division::whole;
    operation.check_contents(*this);
    std::vector<std::size_t> order;
    std::vector<std::size_t> spare;
    order.reserve(operation.length());
    spare.reserve(operation.length());
    for (std::size_t p = 0; p < count_segments(operation.shape, operation.keys.array); ++p) {
      const segment part = segment_at(operation.shape, operation.keys.array, p);
      const auto keys = keys_in<division_of<Shape>>(operation.keys, part);
      find_order(keys, order, spare);
      for (std::size_t i = 0; i < std::min(operation.k(), part.count); ++i) {
        reference::store(part_of<out_kind>(operation.out_indices, part), i, part.first + order[i]);
        for_each_part(keys, keys_in<out_kind>(operation.out_keys, part),
                      [&](const auto& from, const auto& to) { reference::assign(to[i], from[order[i]]); });
      }
    }
  }

  template <bool Upper, class Keys, class Queries, class Positions>
  void run(const search_operation<Upper, Keys, Queries, Positions>& operation) const {
    constexpr division kind = Keys::rank == 2 ? division::rows : division::whole;
    for (segment row{0, 0, 0}; row.row < (Keys::rank == 2 ? operation.positions.size() : 1); ++row.row) {
      const auto keys = keys_in<kind>(operation.keys, row);
      const auto queries = keys_in<kind>(operation.queries, row);
      for (std::size_t q = 0; q < queries.array.size(); ++q) {
        std::size_t low = 0;
        for (std::size_t high = keys.array.size(); low < high;) {
          const std::size_t i = (low + high) / 2;
          const bool is_before = Upper ? !reference::precedes_across(queries, q, keys, i)
                                       : reference::precedes_across(keys, i, queries, q);
          is_before ? low = i + 1 : high = i;
        }
        reference::store(part_of<kind>(operation.positions, row), q, low);
      }
    }
  }

  template <class Keys, class Count>
  void run(const is_sorted_operation<Keys, Count>& operation) const {
    *operation.result = 1;
    for (std::size_t i = 1; i < operation.keys.array.size(); ++i) {
      if (reference::precedes_at(operation.keys, i, i - 1)) *operation.result = 0;
    }
    if constexpr (!is_absent<Count>) reference::store(operation.count.array, 0, *operation.result);
  }

 private:
  template <class Shape, class Keys>
  void check_disjoint(const Shape& shape, const Keys& keys) const {
    std::vector<bool> covered(keys.array.size());
    for (std::size_t p = 0; p < count_segments(shape, keys.array); ++p) {
      const segment part = segment_at(shape, keys.array, p);
      for (std::size_t i = part.first; i < part.first + part.count; covered[i++] = true) {
        if (covered[i]) throw_fault(call.operation, segments_overlap(i));
      }
    }
  }

  template <class Shape, class Keys>
  void check_runs(const Shape& runs, const Keys& keys) const {
    for (std::size_t p = 0; p < count_segments(runs, keys.array); ++p) {
      const segment part = segment_at(runs, keys.array, p);
      for (std::size_t i = part.first + 1; i < part.first + part.count; ++i) {
        if (reference::precedes_at(keys, i, i - 1)) throw_fault(call.operation, run_out_of_order(i));
      }
    }
  }
};

}  // namespace psort::detail::reference
