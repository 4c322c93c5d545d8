// The operation behind permute. The default checks that the order is a permutation, and then applies it to each value.
#pragma once

#include <psort/operations/arguments.hpp>
#include <psort/operations/contents.hpp>
#include <psort/operations/move.hpp>
#include <psort/operations/type_rules.hpp>

namespace psort::detail {

template <class Order, class... Values>
struct permute_operation {
  using operands = operands_of<Order, Values...>;
  static constexpr const char* name = "permute";

  Order order;
  value_pack<Values...> values;
  bool is_trusted = false;  // If so, the order is known to repeat no index, although one may lie outside.

  template <bool OnDevice, bool CallsOnHost>
  PSORT_FUNCTION static constexpr bool check_types() {
    PSORT_RULE(!(is_order_sink<Values> || ...), "psort: only a sort can fill order_into.");
    return check_indices<Order>() && (check_no_registers<Values...>() && ... && check_value<OnDevice, 1, Values>());
  }

  template <class Visit>
  void for_each_array(const Visit& visit) const {
    detail::visit_operand(visit, order, {"order", role::input});
    detail::visit_operand(visit, values, {"value", role::value});
  }

  void check_sizes(std::span<const argument> arguments) const {
    const argument& model = argument_for(role::input, arguments);
    for (const argument& item : arguments) check_extent(name, item, model, 0);
    if (order.size() > 0) check_holds(name, model, order.size() - 1);
  }

  // Each backend has its own way to find an index that repeats, since that needs memory.
  template <class Backend>
  void check_contents(Backend& backend) const {
    detail::check_below(backend, order, order.size(), fault_kind::index_outside);
  }

  template <backend_type Backend>
  void run_default(Backend& backend) const {
    const u64 count = order.size();
    const integer_view indices = integers_in(order);
    const auto lay_out = [&](arena& memory) { return memory.take(count * larger(widest_moved(*this), indices.bytes)); };
    backend.with_memory(lay_out, [&](std::byte* buffer) {
      check_contents(backend);
      if (!is_trusted) detail::check_distinct(backend, count, {indices, dense_integers(buffer, indices.bytes)});
      detail::permute_arrays(backend, *this, indices, {0, count}, 0, buffer);
    });
  }
};

}  // namespace psort::detail
