// The operation behind sort, sort_by_key, argsort, segmented_sort, sort_rows, argsort_rows, bin_by_key and
// argsort_bins.
//
// The default checks the offsets or the bins, asks the backend for the order of the keys, and applies that order to
// every array. Nothing of the caller's is written before the order is complete, so bad contents or a comparator that
// throws lose nothing. listed_segments.hpp, merge_runs.hpp and interleave.hpp have the defaults for their shapes.
#pragma once

#include <psort/operations/arguments.hpp>
#include <psort/operations/contents.hpp>
#include <psort/operations/move.hpp>
#include <psort/operations/type_rules.hpp>

namespace psort::detail {

// The temporary memory of an operation that sorts and then moves. The buffer lies over the memory of the sort.
template <class Sort>
struct sort_memory {
  integer_view order;
  Sort find_order;
  std::byte* buffer;
};

template <backend_type Backend, class Shape, class Keys>
auto lay_out_sort(Backend& backend, arena& memory, const Shape& shape, const Keys& keys, std::size_t buffer_bytes) {
  const u64 count = raw_array_of(keys.array).elements();
  const integer_view order = take_integers(memory, count, index_bytes(count));
  const std::size_t mark = memory.mark();
  auto find_order = backend.plan_sort(memory, shape, keys, order);
  memory.rewind(mark);
  return sort_memory<decltype(find_order)>{order, std::move(find_order), memory.take(buffer_bytes)};
}

template <class Keys>
concept are_bins = Keys::parts == 1 && std::is_integral_v<typename Keys::compared> && Keys::coded && !Keys::descending;

// Finds where a bin starts among keys that are sorted, or that an order sorts.
template <class Integers>
struct write_start {
  Integers bins;
  u64 count;
  integer_view starts;
  integer_view order = {};

  PSORT_FUNCTION void operator()(u64 bin) const {
    const auto is_before = [&](u64 i) { return bins.load(order.exists() ? order.load(i) : i) < bin; };
    starts.store(bin, partition_point(u64{0}, count, is_before));
  }
};

struct add_to_each {
  integer_view integers;
  u64 amount;

  PSORT_FUNCTION void operator()(u64 i) const { integers.store(i, integers.load(i) + amount); }
};

// Segments whose offsets are in temporary memory.
using own_segments = each_segment<span<const u64, 1, space::any>>;

template <class Shape, class Keys, class... Values>
struct sort_operation {
  using operands = operands_of<Shape, Keys, Values...>;
  static constexpr division kind = division_of<Shape>;
  static constexpr role key_role = Keys::moved ? role::keys : role::read_keys;

  const char* name;
  Shape shape;
  Keys keys;
  value_pack<Values...> values;
  std::size_t origin = 0;  // What `within` has cut off the front of the arrays. Orders and offsets count it too.

  template <bool OnDevice, bool CallsOnHost>
  PSORT_FUNCTION static constexpr bool check_types() {
    using array = typename Keys::array_type;
    PSORT_RULE(kind == division::rows || Keys::rank == 1, "psort: the keys must have rank 1.");
    PSORT_RULE(kind != division::rows || Keys::rank == 2,
               "psort: the keys of sort_rows must have rank 2, and so must those of argsort_rows.");
    PSORT_RULE(kind != division::bins || are_bins<Keys>, "psort: the bins of bin_by_key must be plain integers.");
    if constexpr (is_listed<Shape>) {
      if (!check_indices<decltype(Shape::begins)>() || !check_indices<decltype(Shape::ends)>()) return false;
    } else if constexpr (kind == division::segments || kind == division::bins) {
      using offsets = typename Shape::offsets_type;
      PSORT_RULE(kind != division::bins || !std::is_const_v<typename offsets::element>,
                 "psort: an array that is written must not be const.");
      if (!check_indices<offsets>()) return false;
    }
    if constexpr (kind == division::whole) {
      PSORT_RULE(((register_count<Values> == register_count<array>) && ...),
                 "psort: keys and values must all be registers of one length, or none.");
    } else if (!check_no_registers<array, Values...>()) {
      return false;
    }
    return (check_keys<OnDevice, CallsOnHost, Keys>() && ... && check_value<OnDevice, Keys::rank, Values>());
  }

  template <class Visit>
  void for_each_array(const Visit& visit) const {
    detail::visit_operand(visit, keys, {kind == division::bins ? "bins" : "keys", key_role});
    detail::visit_operand(visit, shape, {"offsets", kind == division::bins ? role::starts : role::input});
    detail::visit_operand(visit, values, {"value", role::value});
  }

  // The same sort of other arrays. `convert(array)` is called for each part of the keys and each value in turn.
  template <class Convert>
  auto map(const Convert& convert) const {
    return values.apply([&](const Values&... each) {
      using result = sort_operation<Shape, decltype(keys.map(convert)), decltype(convert(each))...>;
      return result{name, shape, keys.map(convert), {convert(each)...}, origin};
    });
  }

  // The sort of the same arrays in other segments.
  auto over(const span<u64, 1, space::any>& offsets) const {
    return sort_operation<own_segments, Keys, Values...>{name, {read_only(offsets)}, keys, values};
  }

  // The length of the whole array, or of a row.
  std::size_t length() const { return keys.array.extent[Keys::rank - 1]; }

  void check_sizes(std::span<const argument> arguments) const {
    const argument& model = argument_for(key_role, arguments);
    if ((kind != division::segments || is_merged<Shape>) && length() > Keys::bound)
      check_bound(name, model, length(), Keys::bound);
    if constexpr (is_listed<Shape>) check_extent(name, arguments[Keys::parts + 1], arguments[Keys::parts], 0);
    for (const argument& item : arguments) {
      if (item.purpose == role::starts) {
        if (item.array.extent[0] == 0) throw_error(name, "offsets is empty, but needs the number of bins plus one");
        check_holds(name, item, origin + length());
      } else if (item.purpose != role::input && &item != &model) {
        for (int d = 0; d < Keys::rank; ++d) check_extent(name, item, model, d);
        if (kind == division::rows && has_tiles({&item, 1}))
          throw_error(name, "%s lies in tiles; pass each such array as a value of its own", argument_name(item).text);
        if (item.purpose == role::indices && length() > 0) check_holds(name, item, origin + length() - 1);
      }
    }
  }

  template <class Backend>
  void check_contents([[maybe_unused]] Backend& backend) const {
    if constexpr (is_listed<Shape>) {
      const is_good_listed test{integers_in(shape.begins), integers_in(shape.ends), length(), Keys::bound};
      backend.check(shape.begins.size(), test);
    } else if constexpr (kind == division::segments) {
      using test = is_good_offset<decltype(integers_for<Backend>(shape.offsets))>;
      backend.check(shape.offsets.size(), test{integers_for<Backend>(shape.offsets), length(), Keys::bound});
    } else if constexpr (kind == division::bins) {
      detail::check_below(backend, bins_in<Backend::on_device>(detail::source_keys(keys)), shape.limit(),
                          fault_kind::bin_outside, origin);
    }
  }

  template <class Backend>
  void count_from_origin(Backend& backend) const {
    if (origin == 0) return;
    for_each_array([&]<class Array>([[maybe_unused]] const Array& array, [[maybe_unused]] label named) {
      if constexpr (index_type<typename Array::element> && Array::rank == 1) {
        if (named.purpose == role::indices || named.purpose == role::starts)
          backend.for_each(array.size(), add_to_each{integers_in(array), origin});
      }
    });
  }

  // The last steps, once everything has moved by `order`. Keys that are not only read need none.
  template <class Backend>
  void finish(Backend& backend, [[maybe_unused]] const integer_view& order = {}) const {
    if constexpr (kind == division::bins) {
      auto bins = integers_for<Backend>(bins_in<Backend::on_device>(keys));
      backend.for_each(shape.offsets.size(), write_start<decltype(bins)>{bins, length(), integers_in(shape.offsets),
                                                                         Keys::moved ? integer_view{} : order});
    }
    count_from_origin(backend);
  }

  template <backend_type Backend>
    requires(!basic_shape<Shape>)
  void run_default(Backend& backend) const {
    run_shape_default(backend, *this);
  }

  template <backend_type Backend>
    requires basic_shape<Shape>
  void run_default(Backend& backend) const {
    const u64 count = raw_array_of(keys.array).elements();
    const auto unsorted = detail::source_keys(keys);
    const auto lay_out = [&](arena& memory) {
      return detail::lay_out_sort(backend, memory, shape, unsorted, count * detail::widest_moved(*this));
    };
    backend.with_memory(lay_out, [&](const auto& memory) {
      check_contents(backend);
      range active{0, count};
      if constexpr (kind == division::segments) {
        if (shape.offsets.size() == 0) return;
        const segments parts = segments_in(shape, keys.array);
        active = {read_integer(backend, parts.offsets, 0), read_integer(backend, parts.offsets, parts.count)};
      }
      if (active.size() > 0) memory.find_order(active);
      detail::permute_arrays(backend, *this, memory.order, active, Keys::rank == 2 ? length() : 0, memory.buffer);
      finish(backend, memory.order);
    });
  }
};

}  // namespace psort::detail
