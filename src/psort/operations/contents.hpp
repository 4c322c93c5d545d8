// The tests that operations give to a backend's check, to examine what the arrays hold before anything is written.
#pragma once

#include <psort/base/backend.hpp>

namespace psort::detail {

// The counterpart of integer_view whose type is known at compile time.
template <class Array>
struct typed_integers {
  static constexpr bool is_signed = std::is_signed_v<typename Array::element>;
  Array array;

  PSORT_FUNCTION u64 load(u64 i) const { return static_cast<u64>(+array[i]); }
};

// A host loop is faster on a known type. A device gets an integer_view, so that one compiled kernel serves all types.
template <class Backend, class Array>
auto integers_for(const Array& array) {
  if constexpr (Backend::on_device && requires { array.data; }) {
    return integers_in(array);
  } else {
    return typed_integers<Array>{array};
  }
}

template <class Integers>
struct is_below {
  Integers values;
  u64 limit;
  fault_kind otherwise;
  u64 origin = 0;  // A message counts positions from there.

  PSORT_FUNCTION fault operator()(u64 i) const {
    const u64 value = values.load(i);
    return value < limit ? fault{} : fault{otherwise, values.is_signed, nullptr, origin + i, value, limit};
  }
};

template <class Backend, class Array>
void check_below(Backend& backend, const Array& array, u64 limit, fault_kind otherwise, u64 origin = 0) {
  const auto values = integers_for<Backend>(array);
  backend.check(array.size(), is_below<std::remove_const_t<decltype(values)>>{values, limit, otherwise, origin});
}

template <class Integers>
struct is_good_offset {
  Integers offsets;
  u64 length;
  u64 bound;  // Of at_most.

  PSORT_FUNCTION fault operator()(u64 s) const {
    fault found = check_offset(s, offsets.load(larger(s, 1) - 1), offsets.load(s), length, bound);
    found.is_signed = offsets.is_signed;
    return found;
  }
};

struct is_good_listed {
  integer_view begins;
  integer_view ends;
  u64 length;
  u64 bound;  // Of at_most.

  PSORT_FUNCTION fault operator()(u64 s) const {
    fault found = check_listed(s, begins.load(s), ends.load(s), length, bound);
    found.is_signed = (found.kind == fault_kind::end_outside ? ends : begins).is_signed;
    return found;
  }
};

// To find an index that repeats, each position writes its number to the index's entry of `owners`, and then looks
// whether it is still there. Of the positions that hold one index, only one can have written last.
struct claim_index {
  integer_view order;
  integer_view owners;

  PSORT_FUNCTION void operator()(u64 i) const { owners.store(order.load(i), i); }
};

struct owns_index {
  claim_index claims;

  PSORT_FUNCTION fault operator()(u64 i) const {
    const u64 index = claims.order.load(i);
    return claims.owners.load(index) == i ? fault{} : fault{fault_kind::index_repeats, false, nullptr, i, index, 0};
  }
};

template <class Backend>
void check_distinct(Backend& backend, u64 count, const claim_index& indices) {
  backend.for_each(count, indices);
  backend.check(count, owns_index{indices});
}

}  // namespace psort::detail
