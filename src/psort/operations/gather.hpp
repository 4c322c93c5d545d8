// The operation behind gather. The default checks that every index lies within the source, and then copies.
#pragma once

#include <psort/operations/permute.hpp>

namespace psort::detail {

template <class Order, class From, class To>
struct gather_operation {
  using operands = operands_of<Order, From, To>;
  using element = typename To::element;
  static constexpr const char* name = "gather";

  Order order;
  From from;
  To to;

  template <bool OnDevice, bool CallsOnHost>
  PSORT_FUNCTION static constexpr bool check_types() {
    PSORT_RULE((std::is_same_v<typename From::element, const element> && From::rank == To::rank && !in_registers<From>),
               "psort: the source and the target of gather or scatter must have the same element type and rank.");
    PSORT_RULE(bitwise<element> || std::is_copy_assignable_v<std::remove_const_t<element>>,
               "psort: gather and scatter need elements that can be copied.");
    return check_not_copied<To>() && permute_operation<Order, To>::template check_types<OnDevice, CallsOnHost>();
  }

  template <class Visit>
  void for_each_array(const Visit& visit) const {
    detail::visit_operand(visit, order, {"order", role::input});
    detail::visit_operand(visit, from, {"from", role::source});
    detail::visit_operand(visit, to, {"to", role::value});
  }

  void check_sizes(std::span<const argument> arguments) const {
    const argument& target = argument_for(role::value, arguments);
    for (int d = 0; d < smaller(To::rank, 2); ++d)
      check_extent(name, target, argument_for(d == 0 ? role::input : role::source, arguments), d);
    if (const int d = detail::differing_dimension(to, from); d > 0)
      throw_error(name, "to has extent(%d) = %zu, but from has %zu", d, to.extent[d], from.extent[d]);
  }

  template <class Backend>
  void check_contents(Backend& backend) const {
    detail::check_below(backend, order, from.size(), fault_kind::index_outside);
  }

  template <backend_type Backend>
  void run_default(Backend& backend) const {
    const auto no_memory = [](arena& /*memory*/) { return nullptr; };
    backend.with_memory(no_memory, [&](std::nullptr_t) {
      if (order.size() == 0) return;
      check_contents(backend);
      if constexpr (bitwise<element>) {
        const pieces all(to, from, sequence::any);
        for (std::size_t p = 0; p < all.count(); ++p)
          backend.gather(integers_in(order), all.of(from, p), all.of(to, p));
      } else {
        detail::gather_array(backend, order.size(), integers_in(order), from, to, false);
      }
    });
  }
};

template <class Order, class From, class To>
PSORT_GUIDE gather_operation(Order, From, To) -> gather_operation<Order, From, To>;

}  // namespace psort::detail
