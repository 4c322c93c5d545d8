// The operation behind select_k. The default finds the order of each whole row, and copies the first k keys of it.
#pragma once

#include <psort/operations/sort.hpp>

namespace psort::detail {

// Whether OutKeys can receive copies of Keys.
template <class Keys, class OutKeys>
PSORT_FUNCTION constexpr bool mirrors() {
  if constexpr (Keys::parts > 1 && Keys::parts == OutKeys::parts) {
    if (!mirrors<typename Keys::rest_type, typename OutKeys::rest_type>()) return false;
  }
  using key = typename Keys::key;
  return check_not_copied<typename OutKeys::array_type>() && Keys::parts == OutKeys::parts &&
         Keys::rank == OutKeys::rank && std::is_same_v<key, typename OutKeys::key> &&
         (bitwise<key> || std::is_copy_assignable_v<key>);
}

// Calls `visit(from, to)` with the arrays of each part of two keys.
PSORT_EITHER_SIDE
template <class Keys, class OutKeys, class Visit>
PSORT_FUNCTION void for_each_part(const Keys& keys, const OutKeys& out_keys, const Visit& visit) {
  visit(keys.array, out_keys.array);
  if constexpr (Keys::parts > 1) detail::for_each_part(keys.rest, out_keys.rest, visit);
}

template <class Keys, class OutKeys, class Indices>
struct select_operation {
  using operands = operands_of<Keys, OutKeys, Indices>;
  using shape_type = std::conditional_t<Keys::rank == 2, each_row, whole_array>;
  static constexpr division kind = division_of<shape_type>;
  static constexpr const char* name = "select_k";

  Keys keys;
  OutKeys out_keys;
  Indices out_indices;

  template <bool OnDevice, bool CallsOnHost>
  PSORT_FUNCTION static constexpr bool check_types() {
    PSORT_RULE(Keys::rank == 1 || Keys::rank == 2, "psort: the keys of select_k must have rank 1 or 2.");
    PSORT_RULE((mirrors<Keys, OutKeys>()),
               "psort: out_keys must have the parts, element types and rank of the keys, which must be copyable.");
    PSORT_RULE(OutKeys::moved, "psort: an array that is written must not be const.");
    PSORT_RULE(!is_order_sink<Indices>, "psort: only a sort can fill order_into.");
    return check_keys<OnDevice, CallsOnHost, Keys>() && check_value<OnDevice, Keys::rank, order_sink<Indices>>() &&
           check_no_registers<typename Keys::array_type, typename OutKeys::array_type, Indices>();
  }

  template <class Visit>
  void for_each_array(const Visit& visit) const {
    detail::visit_operand(visit, keys, {"keys", role::read_keys});
    detail::visit_operand(visit, out_keys, {"out_keys", role::value});
    detail::visit_operand(visit, out_indices, {"out_indices", role::indices});
  }

  // The length of a row, and the number of keys to select from it.
  PSORT_FUNCTION std::size_t length() const { return keys.array.extent[Keys::rank - 1]; }
  PSORT_FUNCTION std::size_t k() const { return out_keys.array.extent[Keys::rank - 1]; }

  void check_sizes(std::span<const argument> arguments) const {
    const argument& input = argument_for(role::read_keys, arguments);
    check_bound(name, input, length(), Keys::bound);
    for (const argument& item : arguments) {
      if (kind == division::rows) check_extent(name, item, input, 0);
      check_extent(name, item, is_key(item.purpose) ? input : argument_for(role::value, arguments), Keys::rank - 1);
    }
    if (k() > length()) throw_error(name, "out_keys asks for %zu of only %zu keys", k(), length());
    if (k() > 0) check_holds(name, argument_for(role::indices, arguments), length() - 1);
  }

  template <backend_type Backend>
  void run_default(Backend& backend) const {
    const u64 selected = raw_array_of(out_indices).elements();
    const auto lay_out = [&](arena& memory) { return detail::lay_out_sort(backend, memory, shape_type{}, keys, 0); };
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
};

template <class Keys, class OutKeys, class Indices>
PSORT_GUIDE select_operation(Keys, OutKeys, Indices) -> select_operation<Keys, OutKeys, Indices>;

}  // namespace psort::detail
