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

// Sets to[i] to from[order[i]].
template <class Order, class Bytes>
void gather_rows(const Order order, std::size_t first, std::size_t last, const flat_view from, const flat_view to,
                 Bytes bytes) {
  constexpr std::size_t ahead = 32;  // So many reads are in flight.
  const auto source = [&](std::size_t i) { return from.data + static_cast<std::ptrdiff_t>(order[i]) * from.stride; };
  const auto copy = [&](std::size_t i) {
    std::memcpy(to.data + static_cast<std::ptrdiff_t>(i) * to.stride, source(i), bytes);
  };
  for (; first + ahead < last; ++first) {
    __builtin_prefetch(source(first + ahead));
    copy(first);
  }
  for (; first < last; ++first) copy(first);
}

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
