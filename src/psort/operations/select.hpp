// The operation behind select_k. The default finds the order of each whole row or segment, and copies its first k keys.
#pragma once

#include <psort/operations/sort.hpp>
#include <psort/operations/step.hpp>

namespace psort::detail {

// Whether OutKeys can receive copies of Keys.
template <class Keys, class OutKeys>
PSORT_FUNCTION constexpr bool mirrors() {
  if constexpr (Keys::parts > 1 && Keys::parts == OutKeys::parts) {
    if (!mirrors<typename Keys::rest_type, typename OutKeys::rest_type>()) return false;
  }
  using key = typename Keys::key;
  return check_not_copied<typename OutKeys::array_type>() && Keys::parts == OutKeys::parts &&
         std::is_same_v<key, typename OutKeys::key> && (bitwise<key> || std::is_copy_assignable_v<key>);
}

// Calls `visit(from, to)` with the arrays of each part of two keys.
PSORT_EITHER_SIDE
template <class Keys, class OutKeys, class Visit>
PSORT_FUNCTION void for_each_part(const Keys& keys, const OutKeys& out_keys, const Visit& visit) {
  visit(keys.array, out_keys.array);
  if constexpr (Keys::parts > 1) detail::for_each_part(keys.rest, out_keys.rest, visit);
}

// The places of the output are numbered row by row, with a row of k for each segment.
struct segment_fronts {
  segments parts;
  u64 k;
  integer_view order;

  PSORT_FUNCTION bool is_written(u64 place) const { return place % k < parts.at(place / k).size(); }
  PSORT_FUNCTION u64 source(u64 place) const { return order.load(parts.start(place / k) + place % k); }
};

struct write_front_index : segment_fronts {
  integer_view indices;

  PSORT_FUNCTION void operator()(u64 place) const {
    if (is_written(place)) indices.store(place, source(place));
  }
};

struct copy_front_key : segment_fronts {
  flat_view from;
  flat_view to;
  std::size_t bytes;
  int unit;

  PSORT_FUNCTION void operator()(u64 place) const {
    if (is_written(place)) copy_in_units(from.address(source(place)), to.address(place), bytes, unit);
  }
};

template <class Keys, class OutKeys, class Indices, class Shape>
struct select_operation {
  using operands = operands_of<Keys, OutKeys, Indices, Shape>;
  static constexpr division kind = division_of<Shape>;
  static constexpr division out_kind = kind == division::whole ? kind : division::rows;
  static constexpr const char* name = "select_k";

  Keys keys;
  OutKeys out_keys;
  Indices out_indices;
  Shape shape;

  template <bool OnDevice, bool CallsOnHost>
  PSORT_FUNCTION static constexpr bool check_types() {
    PSORT_RULE(Keys::rank == 1 || Keys::rank == 2, "psort: the keys of select_k must have rank 1 or 2.");
    if constexpr (kind == division::segments) {
      PSORT_RULE(Keys::rank == 1 && OutKeys::rank == 2,
                 "psort: select_k by segments takes keys of rank 1 and outputs of rank 2.");
      if (!check_indices<typename Shape::offsets_type>()) return false;
    }
    PSORT_RULE((mirrors<Keys, OutKeys>() && (kind == division::segments || Keys::rank == OutKeys::rank)),
               "psort: out_keys must have the parts, element types and rank of the keys, which must be copyable.");
    PSORT_RULE(OutKeys::moved, "psort: an array that is written must not be const.");
    PSORT_RULE(!is_order_sink<Indices>, "psort: only a sort can fill order_into.");
    return check_keys<OnDevice, CallsOnHost, Keys>() && check_value<OnDevice, OutKeys::rank, order_sink<Indices>>() &&
           check_no_registers<typename Keys::array_type, typename OutKeys::array_type, Indices>();
  }

  template <class Visit>
  void for_each_array(const Visit& visit) const {
    detail::visit_operand(visit, keys, {"keys", role::read_keys});
    detail::visit_operand(visit, out_keys, {"out_keys", role::value});
    detail::visit_operand(visit, out_indices, {"out_indices", role::indices});
    detail::visit_operand(visit, shape, {"offsets", role::input});
  }

  // The length of the array or of a row, and the number of keys to select.
  PSORT_FUNCTION std::size_t length() const { return keys.array.extent[Keys::rank - 1]; }
  PSORT_FUNCTION std::size_t k() const { return out_keys.array.extent[OutKeys::rank - 1]; }

  void check_sizes(std::span<const argument> arguments) const {
    const argument& input = argument_for(role::read_keys, arguments);
    const argument& output = argument_for(role::value, arguments);
    for (const argument& item : arguments) {
      for (int d = 0; d < OutKeys::rank && item.purpose != role::input; ++d)
        check_extent(name, item, is_key(item.purpose) ? input : output, d);
    }
    if (kind == division::rows) check_extent(name, output, input, 0);
    if (kind != division::segments) {
      check_bound(name, input, length(), Keys::bound);
      if (k() > length()) throw_error(name, "out_keys asks for %zu of only %zu keys", k(), length());
    } else if (const std::size_t rows = count_segments(shape, keys.array); out_indices.size() != rows) {
      throw_error(name, "out_keys has %zu rows, but offsets has %zu segments", out_indices.size(), rows);
    }
    if (k() > 0 && length() > 0) check_holds(name, argument_for(role::indices, arguments), length() - 1);
  }

  template <class Backend>
  void check_contents(Backend& backend) const {
    sort_operation<Shape, Keys>{name, shape, keys, {}}.check_contents(backend);
  }

  // The step gets segments that stay empty unless the offsets are good.
  template <backend_type Backend>
    requires(kind == division::segments)
  void run_default(Backend& backend) const {
    using index = typename Indices::element;
    using order_type = order_sink<span<index, 1, space::any>>;
    const auto lay_out = [&](arena& memory) {
      const own_segments checked{read_only(take_span<u64>(memory, shape.offsets.size()))};
      const order_type order{take_span<index>(memory, length())};
      return detail::plan_step(backend, memory,
                               sort_operation<own_segments, Keys, order_type>{name, checked, keys, {order}});
    };
    backend.with_memory(lay_out, [&](const auto& sort) {
      if (shape.offsets.size() == 0) return;
      const segments parts = segments_in(sort.operation.shape, keys.array);
      backend.for_each(shape.offsets.size(), fill_integers{parts.offsets, 0});
      check_contents(backend);
      backend.for_each(shape.offsets.size(), copy_indices{integers_in(shape.offsets), parts.offsets, 0});
      sort.run(backend);
      copy_fronts(backend, {parts, k(), integers_in(sort.operation.values.array.indices)});
    });
  }

  template <backend_type Backend>
    requires(kind != division::segments)
  void run_default(Backend& backend) const {
    const u64 selected = raw_array_of(out_indices).elements();
    const auto lay_out = [&](arena& memory) { return detail::lay_out_sort(backend, memory, shape, keys, 0); };
    backend.with_memory(lay_out, [&](const auto& memory) {
      if (selected == 0) return;
      memory.find_order({0, raw_array_of(keys.array).elements()});
      integer_view fronts = memory.order;  // The first k indices of each row.
      fronts.place.row_length = k();
      fronts.place.gap = fronts.place.stride * static_cast<std::ptrdiff_t>(length() - k());
      backend.for_each(selected, copy_indices{fronts, integers_in(out_indices), length()});
      detail::for_each_part(keys, out_keys, [&](const auto& from, const auto& to) {
        detail::gather_array(backend, selected, fronts, from, to, kind == division::rows);
      });
    });
  }

 private:
  template <class Backend>
  void copy_fronts(Backend& backend, const segment_fronts& fronts) const {
    const u64 places = out_indices.size() * k();
    backend.for_each(places, write_front_index{fronts, integers_in(out_indices)});
    detail::for_each_part(keys, out_keys, [&]<class From, class To>(const From& from, const To& to) {
      using key = typename To::element;
      if constexpr (bitwise<key>) {
        const flat_view source = flat_view_of(raw_array_of(from), false);
        const flat_view target = flat_view_of(raw_array_of(to), true);
        const auto unit = static_cast<int>(smaller(source.unit(sizeof(key)), target.unit(sizeof(key))));
        backend.for_each(places, copy_front_key{fronts, source, target, sizeof(key), unit});
      } else {
        backend.for_each(places, [&](u64 place) {
          if (fronts.is_written(place)) to.row(place / k())[place % k()] = from[fronts.source(place)];
        });
      }
    });
  }
};

template <class Keys, class OutKeys, class Indices, class Shape>
PSORT_GUIDE select_operation(Keys, OutKeys, Indices, Shape) -> select_operation<Keys, OutKeys, Indices, Shape>;

}  // namespace psort::detail
