// The part of each array that `within` lets a call cover.
#pragma once

#include <psort/backends/group/checks.hpp>
#include <psort/base/sort_keys.hpp>
#include <psort/base/tiled.hpp>
#include <vector>

namespace psort::detail {

PSORT_FUNCTION void check_covers(const char* operation, std::size_t length, const arrangement& asked) {
  if (length < asked.end) {
    group::trap(operation, "an array has length", static_cast<long long>(length), "but within ends at",
                static_cast<long long>(asked.end));
  }
}

// The address of a refused container stands for its flaw, which the call reports.
PSORT_FUNCTION bool is_refused([[maybe_unused]] const void* address) {
  return PSORT_BY_PASS(false, refusal_at(address).kind != flaw::none);
}

PSORT_FUNCTION void narrow(const char* operation, raw_array& array, const arrangement& asked) {
  if (array.element_bytes == 0 || is_refused(array.data)) return;
  check_covers(operation, array.extent[0], asked);
  array = array.slice(array.data != nullptr ? asked.begin : 0, asked.end - asked.begin);
}

template <class Array>
PSORT_FUNCTION void narrow(const char* operation, Array& array, const arrangement& asked) {
  if constexpr (is_order_sink<Array>) {
    detail::narrow(operation, array.indices, asked);
  } else if constexpr (is_tiled_list<Array>) {
    for (raw_array& view : array.views) detail::narrow(operation, view, asked);
    for (raw_array& source : array.sources) detail::narrow(operation, source, asked);
  } else if constexpr (is_tiled<Array>) {
    detail::narrow(operation, array.home, asked);
    detail::narrow(operation, array.source_home, asked);
    array.extent[0] = array.home.extent[0];
    if constexpr (is_copied<Array>) array.source.extent[0] = array.source_home.extent[0];
  } else {
    if constexpr (is_copied<Array>) detail::narrow(operation, array.source, asked);
    if (is_refused(array.data)) return;
    check_covers(operation, array.size(), asked);
    if constexpr (is_computed<Array>) {
      array.first = asked.begin;
    } else if (array.data != nullptr) {
      array.data = array.address(asked.begin);
    }
    array.extent[0] = asked.end - asked.begin;
  }
}

// It holds what the part refers to.
template <class Array>
struct covered {
  static_assert(!in_registers<Array>, "psort: within does not take registers.");

  Array part;

  PSORT_FUNCTION covered(const char* operation, const Array& whole, const arrangement& asked) : part(whole) {
    detail::narrow(operation, part, asked);
  }
};

template <>
struct covered<array_list> {
  std::vector<raw_array> arrays;  // The views, and then their sources.
  array_list part;

  covered(const char* operation, const array_list& whole, const arrangement& asked) : part(whole) {
    PSORT_TRY { arrays.reserve(2 * whole.count); }
    PSORT_CATCH(const std::bad_alloc&) { throw_error(operation, "out of host memory"); }
    for (const raw_array* list : {whole.views, whole.sources}) {
      for (const raw_array& array : std::span(list, list != nullptr ? whole.count : 0))
        detail::narrow(operation, arrays.emplace_back(array), asked);
    }
    part = {arrays.data(), whole.count, whole.sources != nullptr ? arrays.data() + whole.count : nullptr};
  }
  // nvcc would compile an implicit one for the device too.
  ~covered() {}  // NOLINT(modernize-use-equals-default)
};

}  // namespace psort::detail
