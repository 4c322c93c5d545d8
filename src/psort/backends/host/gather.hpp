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

// The addresses of a view's elements, with all that a loop needs worked out beforehand.
template <bool Tiled>
struct addresses {
  flat_view view;
  u64 first = view.first_column;
  bool may_shift = view.may_shift();
  int shift = bit_width(u64{view.row_length} / 2);

  std::byte* operator()(u64 i) const {
    if (Tiled && !may_shift) return view.address(i);
    return view.shifted_address<false>(i) + (Tiled ? static_cast<std::ptrdiff_t>((first + i) >> shift) * view.gap : 0);
  }
};

// Calls `visit(addresses...)`.
template <class Visit, class... Views>
void with_addresses(const Visit& visit, const Views&... views) {
  ((views.row_length > 0) || ...) ? visit(addresses<true>{views}...) : visit(addresses<false>{views}...);
}

// Sets to[i] to from[order[i]].
template <class Order, class Bytes>
void gather_rows(const Order& given, std::size_t first, std::size_t last, const flat_view& source,
                 const flat_view& target, Bytes bytes) {
  constexpr std::size_t ahead = 32;  // So many reads are in flight.
  const auto gather = [&](const auto from, const auto to) {
    const Order order = given;
    const Bytes size = bytes;
    const std::size_t end = last;
    std::size_t i = first;
    for (; i + ahead < end; ++i) {
      __builtin_prefetch(from(static_cast<u64>(order[i + ahead])));
      std::memcpy(to(i), from(static_cast<u64>(order[i])), size);
    }
    for (; i < end; ++i) std::memcpy(to(i), from(static_cast<u64>(order[i])), size);
  };
  host::with_addresses(gather, source, target);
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
