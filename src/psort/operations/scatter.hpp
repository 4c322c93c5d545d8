// The operation behind scatter. The default checks that the indices lie within the target and differ, and then copies.
#pragma once

#include <psort/operations/gather.hpp>

namespace psort::detail {

template <class Word>
struct scatter_words : transfer {
  PSORT_FUNCTION void operator()(u64 i) const {
    const std::byte* original = from.address(i);
    std::byte* copy = to.address(order.load(i));
    for (std::size_t b = 0; b < bytes; b += sizeof(Word)) store_bits(copy + b, load_bits<Word>(original + b));
  }
};

template <class Order, class From, class To>
struct scatter_operation {
  using operands = operands_of<Order, From, To>;
  using element = typename To::element;
  static constexpr const char* name = "scatter";

  Order order;
  From from;
  To to;

  template <bool OnDevice, bool CallsOnHost>
  PSORT_FUNCTION static constexpr bool check_types() {
    return gather_operation<Order, From, To>::template check_types<OnDevice, CallsOnHost>();
  }

  template <class Visit>
  void for_each_array(const Visit& visit) const {
    gather_operation<Order, From, To>{order, from, to}.for_each_array(visit);
  }

  void check_sizes(std::span<const argument> arguments) const {
    check_extent(name, argument_for(role::source, arguments), argument_for(role::input, arguments), 0);
    check_extent(name, argument_for(role::value, arguments), argument_for(role::source, arguments), 1);
    if (const int d = detail::differing_dimension(to, from); d > 0)
      throw_error(name, "to has extent(%d) = %zu, but from has %zu", d, to.extent[d], from.extent[d]);
  }

  // Each backend has its own way to find an index that repeats, since that needs memory.
  template <class Backend>
  void check_contents(Backend& backend) const {
    detail::check_below(backend, order, to.size(), fault_kind::index_outside);
  }

  template <backend_type Backend>
  void run_default(Backend& backend) const {
    const u64 count = order.size();
    const auto lay_out = [&](arena& memory) {
      return take_integers(memory, count > 0 ? to.size() : 0, index_bytes(count));
    };
    backend.with_memory(lay_out, [&](const integer_view& owners) {
      if (count == 0) return;
      check_contents(backend);
      detail::check_distinct(backend, count, {integers_in(order), owners});
      const pieces all(to, from, sequence::any);
      for (std::size_t p = 0; p < all.count(); ++p) {
        detail::for_each_component(integers_in(order), all.of(from, p), all.of(to, p), false,
                                   [&](const transfer& route) { copy(backend, route); });
      }
    });
  }

 private:
  template <class Backend>
  void copy(Backend& backend, const transfer& route) const {
    if constexpr (bitwise<element>) {
      backend.for_each(order.size(), scatter_words<unsigned_of<smaller(alignof(element), sizeof(u64))>>{route});
    } else {
      backend.for_each(order.size(), [&](u64 i) {
        *reinterpret_cast<element*>(route.to.address(route.order.load(i))) =
            *reinterpret_cast<const element*>(route.from.address(i));
      });
    }
  }
};

template <class Order, class From, class To>
PSORT_GUIDE scatter_operation(Order, From, To) -> scatter_operation<Order, From, To>;

}  // namespace psort::detail
