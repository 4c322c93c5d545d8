// The part of each array that `within` lets a call cover.
#pragma once

#include <psort/backends/group/checks.hpp>
#include <psort/base/refusal.hpp>
#include <psort/base/sort_keys.hpp>
#include <vector>

namespace psort::detail {

// It holds what the part refers to.
template <class Array>
struct covered {
  static_assert(!in_registers<Array>, "psort: within does not take registers.");

  Array part;

  PSORT_FUNCTION covered(const char* operation, const Array& whole, const arrangement& asked) : part(whole) {
    const auto narrow = [&](auto& array) {
      // The address of a refused container stands for its flaw, which the call reports.
      if (PSORT_BY_PASS(false, refusal_at(array.data).kind != flaw::none)) return;
      if (array.size() < asked.end) refuse(operation, array.size(), asked);
      if constexpr (is_computed<Array>) {
        array.first = asked.begin;
      } else if (array.data != nullptr) {
        array.data = array.address(asked.begin);
      }
      array.extent[0] = asked.end - asked.begin;
    };
    if constexpr (is_order_sink<Array>) {
      narrow(part.indices);
    } else {
      narrow(part);
    }
    if constexpr (is_copied<Array>) narrow(part.source);
  }

  PSORT_FUNCTION static void refuse(const char* operation, std::size_t length, const arrangement& asked) {
    group::trap(operation, "an array has length", static_cast<long long>(length), "but within ends at",
                static_cast<long long>(asked.end));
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
      for (const raw_array& array : std::span(list, list != nullptr ? whole.count : 0)) {
        const bool is_usable = array.exists() && refusal_at(array.data).kind == flaw::none;
        if (is_usable && array.extent[0] < asked.end)
          covered<span<int, 1, space::any>>::refuse(operation, array.extent[0], asked);
        arrays.push_back(is_usable ? array.slice(array.data != nullptr ? asked.begin : 0, asked.end - asked.begin)
                                   : array);
      }
    }
    part = {arrays.data(), whole.count, whole.sources != nullptr ? arrays.data() + whole.count : nullptr};
  }
  // nvcc would compile an implicit one for the device too.
  ~covered() {}  // NOLINT(modernize-use-equals-default)
};

}  // namespace psort::detail
