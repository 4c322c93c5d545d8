// Gathering elements of any size by an order.
#pragma once

#include <cstring>
#include <psort/backends/host/team.hpp>
#include <psort/base/flat_view.hpp>
#include <type_traits>

namespace psort::detail::host {

template <std::size_t Bytes>
using known_size = std::integral_constant<std::size_t, Bytes>;

// Calls `visit(bytes)`, with a known_size for the common ones.
template <class Visit>
void with_size(std::size_t bytes, const Visit& visit) {
  if (bytes == 4) return visit(known_size<4>{});
  if (bytes == 8) return visit(known_size<8>{});
  visit(bytes);
}

// Calls `visit(at)`, where `at(view, i)` is the address of an element. Views without tiles get the simplest.
template <class Visit>
void with_addresses(const flat_view& a, const flat_view& b, const Visit& visit) {
  if (a.row_length > 0 || b.row_length > 0)
    return visit([](const flat_view& view, u64 i) { return view.quick_address(i); });
  visit([](const flat_view& view, u64 i) { return view.shifted_address<false>(i); });
}

template <class Order, class Bytes, class At>
void gather_rows(const Order order, std::size_t first, std::size_t last, const flat_view from, const flat_view to,
                 Bytes bytes, At at) {
  constexpr std::size_t ahead = 32;  // So many reads are in flight.
  const auto source = [&](std::size_t i) { return at(from, static_cast<u64>(order[i])); };
  const auto copy = [&](std::size_t i) { std::memcpy(at(to, i), source(i), bytes); };
  for (; first + ahead < last; ++first) {
    __builtin_prefetch(source(first + ahead));
    copy(first);
  }
  for (; first < last; ++first) copy(first);
}

// Sets to[i] to from[order[i]].
template <class Order, class Bytes>
void gather_rows(const Order& order, std::size_t first, std::size_t last, const flat_view& from, const flat_view& to,
                 Bytes bytes) {
  with_addresses(from, to, [&](auto at) { host::gather_rows(order, first, last, from, to, bytes, at); });
}

// Copies dense elements to the places [first, last) of an array.
void spread(const std::byte* dense, std::size_t first, std::size_t last, const flat_view& to, std::size_t bytes);

void copy_array(thread_team team, const raw_array& from, const raw_array& to);

struct gathered_field {
  flat_view from;
  flat_view to;
  std::size_t bytes;
};

// Collects fields that go to other arrays, and gathers them all in one parallel region.
class joint_gather {
 public:
  joint_gather(thread_team team, const u32* order, std::size_t count) : team_(team), order_(order), count_(count) {}

  void add(const gathered_field& field) {
    if (used_ == capacity) finish();
    fields_[used_++] = field;
  }
  void finish();

 private:
  static constexpr std::size_t capacity = 16;

  thread_team team_;
  const u32* order_;
  std::size_t count_;
  std::size_t used_ = 0;
  gathered_field fields_[capacity];
};

}  // namespace psort::detail::host
