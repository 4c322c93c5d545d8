// The arguments of a call from host code as a run-time list, and the checks on their sizes and addresses.
#pragma once

#include <array>
#include <cstddef>
#include <psort/detail/column.hpp>
#include <psort/detail/sort_keys.hpp>
#include <span>
#include <type_traits>
#include <vector>

namespace psort::detail {

// Stays off the heap unless a view_list makes the count unknown, since host kernels call psort for every short row.
template <class... Values>
class argument_list {
 public:
  template <class Array>
  void add(const Array& array, const char* name, role purpose) {
    push({column_of(array), name, 0, purpose, std::is_signed_v<typename Array::element>});
  }

  template <class Value>
  void add_value(const Value& value) {
    if constexpr (is_column_list<Value>) {
      for (std::size_t i = 0; i < value.count; ++i) push({value.columns[i], "value", ++values_, role::value, false});
    } else if constexpr (is_order_sink<Value>) {
      ++values_;
      add(value.indices, "order", role::indices);
    } else {
      push({column_of(value), "value", ++values_, role::value, false});
    }
  }

  std::span<const argument> view() const { return {items_.data(), count_}; }

 private:
  static constexpr bool grows = (is_column_list<Values> || ...);

  void push(const argument& item) {
    if constexpr (grows) items_.emplace_back();
    items_[count_++] = item;
  }

  std::conditional_t<grows, std::vector<argument>, std::array<argument, sizeof...(Values) + 2>> items_{};
  std::size_t count_ = 0;
  int values_ = 0;
};

// The keys come first, then any offsets, then the values.
template <class Shape, class Keys, class... Values>
argument_list<Values...> sort_arguments(const Shape& shape, const Keys& keys, const Values&... values) {
  constexpr division kind = division_of<Shape>;
  argument_list<Values...> list;
  list.add(keys.array, kind == division::bins ? "bins" : "keys", Keys::moved ? role::keys : role::input);
  if constexpr (kind == division::segments) list.add(shape.offsets, "offsets", role::input);
  if constexpr (kind == division::bins) list.add(shape.offsets, "offsets", role::starts);
  (list.add_value(values), ...);
  return list;
}

// The order comes first, then the values.
template <class Order, class... Values>
argument_list<Values...> permute_arguments(const Order& order, const Values&... values) {
  argument_list<Values...> list;
  list.add(order, "order", role::input);
  (list.add_value(values), ...);
  return list;
}

template <class Order, class From, class To>
argument_list<To> gather_arguments(const Order& order, const From& from, const To& to) {
  argument_list<To> list;
  list.add(order, "order", role::input);
  list.add(from, "from", role::input);
  list.add(to, "to", role::value);
  return list;
}

// Each throws psort::error, having touched no element.
void check_sort(const char* operation, bool on_device, division kind, std::size_t bound,
                std::span<const argument> arguments);
void check_permute(bool on_device, std::span<const argument> arguments);
void check_gather(bool on_device, std::span<const argument> arguments);

// "keys", "value 2", ...
struct argument_name {
  explicit argument_name(const argument& named);
  char text[32];
};

}  // namespace psort::detail
