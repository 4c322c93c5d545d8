// Moves host arrays by an order. A permutation in place gathers the elements into a buffer, and copies them back,
// unless it can use local moves. A copy_into is gathered straight from its source into its target.
#pragma once

#include <algorithm>
#include <cstring>
#include <psort/backends/host/gather.hpp>
#include <psort/backends/host/local_moves.hpp>
#include <psort/backends/host/memory.hpp>
#include <psort/backends/host/team.hpp>
#include <psort/operations/move.hpp>
#include <type_traits>

namespace psort::detail::host {

// Components that lie side by side move as one element, up to a size past which that gains nothing.
inline raw_array with_whole_rows(raw_array array) {
  constexpr std::size_t widest_row = 128;
  for (const int d : {2, 1}) {
    const std::size_t bytes = array.element_bytes * array.extent[d];
    if (array.stride[d] != static_cast<std::ptrdiff_t>(array.element_bytes) || bytes == 0 || bytes > widest_row)
      continue;
    array.element_bytes = bytes;
    array.extent[d] = 1;
  }
  return array;
}

// The same for two arrays of one shape, whose components must lie side by side in both.
inline void join_whole_rows(raw_array& from, raw_array& to) {
  for (const int d : {2, 1}) {
    const auto bytes = static_cast<std::ptrdiff_t>(to.element_bytes);
    if (from.stride[d] != bytes || to.stride[d] != bytes) continue;
    from.element_bytes = to.element_bytes *= to.extent[d];
    from.extent[d] = to.extent[d] = 1;
  }
}

template <division Division>
raw_array raw_array_in(const raw_array& view, const segment& part) {
  if (Division != division::rows) return view.slice(part.first, part.count);
  return {view.address(part.row),
          view.element_bytes,
          {view.extent[1], view.extent[2], 1},
          {view.stride[1], view.stride[2], 0},
          view.where};
}

// Returns how many bytes the buffer needs for each index of an array.
template <division Division, class Array>
std::size_t buffer_width([[maybe_unused]] const Array& array) {
  using element = typename Array::element;
  std::size_t widest = 0;
  if constexpr (!is_order_sink<Array> && !std::is_const_v<element>) {
    static_assert(bitwise<element> || alignof(element) <= alignment,
                  "psort: elements that are not trivially copyable may be aligned to 64 bytes at most.");
    detail::for_each_with_source(array, [&](const raw_array& view, const raw_array& source) {
      if (source.exists()) return;
      widest =
          larger(widest, (bitwise<element> ? with_whole_rows(raw_array_in<Division>(view, {})) : view).element_bytes);
    });
  }
  return widest;
}

template <division Division, class... Arrays>
std::size_t widest_buffer(const Arrays&... arrays) {
  return std::max({std::size_t{0}, buffer_width<Division>(arrays)...});
}

// The order that a sort has found. If it has local moves, they occupy the buffer.
template <class Index>
struct found_order {
  const Index* sources;
  const local_moves* local;
  joint_gather* copies = nullptr;  // If it is set, it takes the fields that go to other arrays.

  Index operator[](std::size_t i) const { return sources[i]; }
};

template <class Order, class Bytes>
void gather_bytes(thread_team team, const Order& order, std::size_t count, const flat_view& from, const flat_view& to,
                  Bytes bytes) {
  team.share(count,
             [&](std::size_t first, std::size_t last) { host::gather_rows(order, first, last, from, to, bytes); });
}

// A gather into another array.
template <class Order, class Bytes>
void copy_bytes(thread_team team, const Order& order, std::size_t count, const flat_view& from, const flat_view& to,
                Bytes bytes) {
  if constexpr (std::is_same_v<Order, found_order<u32>>) {
    if (order.copies != nullptr) return order.copies->add({from, to, bytes});
  }
  gather_bytes(team, order, count, from, to, bytes);
}

template <class Order, class Bytes>
void permute_bytes(thread_team team, const Order& order, std::size_t count, std::byte* buffer, const flat_view& array,
                   Bytes bytes) {
  if constexpr (std::is_same_v<Order, found_order<u32>>) {
    if (order.local != nullptr) return order.local->apply(array, bytes);
  }
  gather_bytes(team, order, count, array, {buffer, static_cast<std::ptrdiff_t>(bytes)}, bytes);
  team.share(count,
             [&](std::size_t first, std::size_t last) { spread(buffer + first * bytes, first, last, array, bytes); });
}

template <class Order>
void permute_raw_array(thread_team team, const Order& order, std::byte* buffer, const raw_array& given) {
  const raw_array view = with_whole_rows(given);
  for_each_component({}, view, view, false, [&](const transfer& route) {
    with_size(view.element_bytes,
              [&](auto bytes) { permute_bytes(team, order, view.extent[0], buffer, route.to, bytes); });
  });
}

template <class Order>
void gather_raw_array(thread_team team, const Order& order, raw_array from, raw_array to) {
  if (to.elements() == 0) return;
  join_whole_rows(from, to);
  for_each_component({}, from, to, false, [&](const transfer& route) {
    with_size(to.element_bytes,
              [&](auto bytes) { copy_bytes(team, order, to.extent[0], route.from, route.to, bytes); });
  });
}

template <class Order, class From, class To>
void gather(thread_team team, const Order& order, const From& from, const To& to) {
  using element = typename To::element;
  for (std::size_t c = 0; c < to.components(); ++c) {
    const auto source = from.component(c);
    const auto target = to.component(c);
    if constexpr (bitwise<element>) {
      copy_bytes(team, order, to.size(), flat_view_of(raw_array_of(source), false),
                 flat_view_of(raw_array_of(target), false), known_size<sizeof(element)>{});
    } else {
      team.for_each(to.size(), [&](std::size_t i) { target[i] = source[static_cast<std::size_t>(order[i])]; });
    }
  }
}

// The order of keys that are sorted already.
struct identity {
  std::size_t operator[](std::size_t i) const { return i; }
};

// Applies `order`, which counts from the start of the segment, to that segment of `array`.
template <division Division, class Order, class Array>
void permute([[maybe_unused]] thread_team team, [[maybe_unused]] const Order& order,
             [[maybe_unused]] const segment& part, [[maybe_unused]] std::byte* buffer,
             [[maybe_unused]] const Array& array) {
  using element = typename Array::element;
  if constexpr (is_order_sink<Array>) {
    const auto indices = part_of<Division>(array.indices, part);
    team.for_each(part.count, [&](std::size_t i) { indices[i] = static_cast<element>(part.first + order[i]); });
  } else if constexpr (is_array_list<Array> || (has_pieces<Array> && bitwise<element>)) {
    detail::for_each_with_source(array, [&](const raw_array& view, const raw_array& source) {
      if (source.exists()) {
        gather_raw_array(team, order, raw_array_in<Division>(source, part), raw_array_in<Division>(view, part));
      } else if constexpr (!std::is_same_v<Order, identity>) {
        permute_raw_array(team, order, buffer, raw_array_in<Division>(view, part));
      }
    });
  } else if constexpr (is_copied<Array>) {
    const auto from = part_of<Division>(array.source, part);
    const auto to = part_of<Division>(array, part);
    if constexpr (bitwise<element> && decltype(to)::rank > 1) {
      gather_raw_array(team, order, raw_array_of(from), raw_array_of(to));
    } else {
      host::gather(team, order, from, to);
    }
  } else if constexpr (std::is_const_v<element> || std::is_same_v<Order, identity>) {
    return;
  } else {
    const auto items = part_of<Division>(array, part);
    if constexpr (!bitwise<element>) {
      for (std::size_t c = 0; c < items.components(); ++c) {
        const auto own = items.component(c);
        detail::move_objects<element>(
            team, part.count, buffer, [&](u64 i) -> element& { return own[static_cast<std::size_t>(order[i])]; }, own);
      }
    } else if constexpr (decltype(items)::rank > 1) {
      permute_raw_array(team, order, buffer, raw_array_of(items));
    } else {
      permute_bytes(team, order, part.count, buffer, flat_view_of(raw_array_of(items), false),
                    known_size<sizeof(element)>{});
    }
  }
}

// Copies a segment from the source to the target of each copy_into, for the steps that work only in place.
template <division Division, class... Arrays>
void copy_sources([[maybe_unused]] thread_team team, [[maybe_unused]] const segment& part, const Arrays&... arrays) {
  [[maybe_unused]] const auto copy = [&]<class Array>([[maybe_unused]] const Array& array) {
    if constexpr (may_copy<Array>) host::permute<Division>(team, identity{}, part, nullptr, array);
  };
  (copy(arrays), ...);
}

}  // namespace psort::detail::host
