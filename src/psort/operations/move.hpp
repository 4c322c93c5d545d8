// The steps with which the defaults move elements by an order. They move one component of one array at a time, so that
// the buffer needs room for only one element for each index. A copy_into is gathered from its source, without a buffer.
#pragma once

#include <new>
#include <psort/base/backend.hpp>
#include <psort/operations/operands.hpp>
#include <utility>

namespace psort::detail {

// Says that to[i] comes from from[order[i]], or from from[i] if the order does not exist.
struct transfer {
  integer_view order;
  flat_view from;
  flat_view to;
  std::size_t bytes;

  PSORT_FUNCTION std::byte* source(u64 i) const { return from.address(order.exists() ? order.load(i) : i); }
};

// For a body that is compiled once for all types. The unit is one for which both addresses are aligned.
PSORT_FUNCTION void copy_in_units(std::byte* from, std::byte* to, std::size_t bytes, int unit) {
  const integer_view original{{from, unit}, unit};
  const integer_view copy{{to, unit}, unit};
  for (u32 word = 0; word * unit < bytes; ++word) copy.store(word, original.load(word));
}

template <class Word>
struct copy_words : transfer {
  PSORT_FUNCTION void operator()(u64 i) const {
    const std::byte* original = source(i);
    std::byte* copy = to.address(i);
    for (std::size_t b = 0; b < bytes; b += sizeof(Word)) store_bits(copy + b, load_bits<Word>(original + b));
  }
};

template <class Backend>
void copy_by_words(Backend& backend, u64 count, const transfer& route) {
  const std::size_t unit = smaller(route.from.unit(route.bytes), route.to.unit(route.bytes));
  if (unit == sizeof(u64)) return backend.for_each(count, copy_words<u64>{route});
  if (unit == sizeof(u32)) return backend.for_each(count, copy_words<u32>{route});
  backend.for_each(count, copy_words<u8>{route});
}

// Calls `visit(transfer)` for each component. With `rows`, the flat index runs over the first two dimensions.
template <class Visit>
void for_each_component(const integer_view& order, const raw_array& from, const raw_array& to, bool rows,
                        const Visit& visit) {
  transfer route{order, flat_view_of(from, rows), flat_view_of(to, rows), to.element_bytes};
  for (std::size_t c = 0; c < (rows ? 1 : to.extent[1]) * to.extent[2]; ++c) {
    route.from.data = from.address(0, c / to.extent[2], c % to.extent[2]);
    route.to.data = to.address(0, c / to.extent[2], c % to.extent[2]);
    visit(route);
  }
}

// A backend that has no faster way implements its gather with this.
template <class Backend>
void gather_by_for_each(Backend& backend, const integer_view& order, const raw_array& from, const raw_array& to) {
  for_each_component(order, from, to, false,
                     [&](const transfer& route) { copy_by_words(backend, to.extent[0], route); });
}

// Copies plain bytes. The backend's gather takes those that lie at even distances.
template <backend_type Backend>
void copy_elements(Backend& backend, u64 count, const transfer& route) {
  if (route.from.row_length > 0 || route.to.row_length > 0) return detail::copy_by_words(backend, count, route);
  backend.gather(route.order, route.from.as_array(count, route.bytes), route.to.as_array(count, route.bytes));
}

// Copies elements of type T, which need not be plain bytes on the host.
template <class T, backend_type Backend>
void copy_along(Backend& backend, u64 count, const transfer& route) {
  if constexpr (bitwise<T>) {
    detail::copy_elements(backend, count, route);
  } else {
    backend.for_each(count, [&](u64 i) {
      *reinterpret_cast<T*>(route.to.address(i)) = *reinterpret_cast<const T*>(route.source(i));
    });
  }
}

// Moves the objects `source(i)` into the buffer, and from there to `targets[i]`. Only the host has such objects.
template <class T, class Loops, class Source, class Targets>
void move_objects(Loops& loops, u64 count, std::byte* buffer, const Source& source, const Targets& targets) {
  T* moved = reinterpret_cast<T*>(buffer);
  loops.for_each(count, [&](u64 i) { new (moved + i) T(std::move(source(i))); });
  loops.for_each(count, [&](u64 i) {
    const_cast<T&>(targets[i]) = std::move(moved[i]);
    moved[i].~T();
  });
}

// Gathers elements of type T into the buffer, and then moves them from there to where the route ends.
template <class T, backend_type Backend>
void move_through_buffer(Backend& backend, u64 count, const transfer& route, std::byte* buffer) {
  if constexpr (bitwise<T>) {
    const flat_view spare{buffer, static_cast<std::ptrdiff_t>(route.bytes)};
    detail::copy_elements(backend, count, {route.order, route.from, spare, route.bytes});
    detail::copy_elements(backend, count, {{}, spare, route.to, route.bytes});
  } else {
    const auto source = [&](u64 i) -> T& { return *reinterpret_cast<T*>(route.source(i)); };
    detail::move_objects<T>(backend, count, buffer, source, flat_array<T>{route.to});
  }
}

// Writes an order for the caller. If `row_length` is not 0, flat indices become indices within their rows.
struct copy_indices {
  integer_view from;
  integer_view to;
  u64 row_length;

  PSORT_FUNCTION void operator()(u64 i) const {
    to.store(i, row_length == 0 ? from.load(i) : from.load(i) % row_length);
  }
};

constexpr bool is_moved(role purpose) { return purpose == role::keys || purpose == role::value; }

// Where the elements of a copy_into stand when a step begins.
enum class held_in : u8 { sources, targets };

// The bytes that the buffer of permute_arrays needs for each index.
template <held_in Held = held_in::sources, operation_type Operation>
std::size_t widest_moved(const Operation& operation) {
  std::size_t widest = 0;
  operation.for_each_array([&](const auto& array, label named) {
    if (!is_moved(named.purpose)) return;
    detail::for_each_with_source(array, [&](const raw_array& view, const raw_array& source) {
      if (Held == held_in::targets || !source.exists()) widest = larger(widest, view.element_bytes);
    });
  });
  return widest;
}

// Applies the `active` part of an order to the keys and values of an operation, and writes it to each order_into.
// `row_length` is 0 unless the flat index runs over rows.
template <held_in Held = held_in::sources, backend_type Backend, operation_type Operation>
void permute_arrays(Backend& backend, const Operation& operation, const integer_view& whole_order, range active,
                    u64 row_length, std::byte* buffer) {
  PSORT_ASSERT(row_length == 0 || active.first == 0);
  if (active.size() == 0) return;
  const integer_view order = whole_order.from(active.first);
  operation.for_each_array([&]<class Array>(const Array& array, label named) {
    using element = typename Array::element;
    if constexpr (std::is_integral_v<element> && !has_pieces<Array>) {
      if (named.purpose == role::indices)
        backend.for_each(active.size(), copy_indices{order, integers_in(array).from(active.first), row_length});
    }
    if constexpr (!std::is_const_v<element>) {
      if (!is_moved(named.purpose)) return;
      detail::for_each_with_source(array, [&](const raw_array& view, const raw_array& source) {
        const bool copies = Held == held_in::sources && source.exists();
        detail::for_each_component(order, copies ? source : view, view, row_length > 0, [&](transfer route) {
          route.to = route.to.from(active.first);
          if constexpr (may_copy<Array>) {
            if (copies) return detail::copy_along<element>(backend, active.size(), route);
          }
          detail::move_through_buffer<element>(backend, active.size(), route, buffer);
        });
      });
    }
  });
}

// Copies `count` elements of a span by an order. With `rows`, the flat index runs over the first two dimensions.
template <backend_type Backend, class From, class To>
void gather_array(Backend& backend, u64 count, const integer_view& order, const From& from, const To& to, bool rows) {
  const pieces all(to, from, sequence::any);
  for (std::size_t p = 0; p < all.count(); ++p) {
    detail::for_each_component(order, all.of(from, p), all.of(to, p), rows, [&](const transfer& route) {
      detail::copy_along<typename To::element>(backend, count, route);
    });
  }
}

}  // namespace psort::detail
