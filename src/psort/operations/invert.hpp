// A sort one of whose values is an inverse_into. The default lets the sort write its order to temporary memory, and
// then writes each position to the place that the order names.
#pragma once

#include <psort/operations/sort.hpp>
#include <psort/operations/step.hpp>

namespace psort::detail {

// If `row_length` is not 0, the order and the places count within rows.
struct invert_order {
  integer_view order;
  integer_view places;
  u64 length;
  u64 row_length;
  u64 origin;

  PSORT_FUNCTION void operator()(u64 i) const {
    const u64 place = row_length == 0 ? i : i % row_length;
    if (const u64 source = order.load(i) - origin; source < length) places.store(i - place + source, origin + place);
  }
};

// Value number Index of the sort is an order_into of the array that is to receive the inverse.
template <class Sort, int Index>
struct inverting_operation {
  using operands = typename Sort::operands;
  // Such a sort may leave some of the order unwritten, or all of it if a check fails.
  static constexpr bool may_leave_gaps = Sort::kind == division::segments || Sort::kind == division::bins;

  const char* name;
  Sort sort;

  PSORT_FUNCTION const auto& places() const { return value_at<Index>(sort.values).indices; }

  template <bool OnDevice, bool CallsOnHost>
  PSORT_FUNCTION static constexpr bool check_types() {
    PSORT_RULE(!in_registers<typename decltype(Sort::keys)::array_type>,
               "psort: inverse_into does not take registers.");
    return Sort::template check_types<OnDevice, CallsOnHost>();
  }

  template <class Visit>
  void for_each_array(const Visit& visit) const {
    sort.for_each_array([&](const auto& array, label named) {
      if (static_cast<const void*>(&array) == &places()) named.name = "places";
      visit(array, named);
    });
  }

  void check_sizes(std::span<const argument> arguments) const {
    sort.check_sizes(arguments);
    for (const argument& item : arguments) {
      if (may_leave_gaps && item.purpose == role::indices) check_holds(name, item, sort.origin + sort.length());
    }
  }

  template <backend_type Backend>
  void run_default(Backend& backend) const {
    const u64 count = raw_array_of(places()).elements();
    const auto lay_out = [&](arena& memory) {
      Sort into_temporary = sort;
      auto& order = value_at<Index>(into_temporary.values).indices;
      order.data = take_span<std::remove_pointer_t<decltype(order.data)>>(memory, count).data;
      order.stride[0] = static_cast<std::ptrdiff_t>(order.components());
      order.stride[order.rank - 1] = 1;
      return std::pair(integers_in(order), detail::plan_step(backend, memory, into_temporary));
    };
    backend.with_memory(lay_out, [&](const auto& memory) {
      const auto& [order, inner] = memory;
      if (may_leave_gaps) backend.for_each(count, fill_integers{order, ~u64{0}});
      inner.run(backend);
      const u64 row_length = Sort::kind == division::rows ? sort.length() : 0;
      backend.for_each(count, invert_order{order, integers_in(places()), sort.length(), row_length, sort.origin});
    });
  }
};

}  // namespace psort::detail
