// What Kokkos gets of a loop body.
#pragma once

#include <Kokkos_Core.hpp>
#include <psort/base/arithmetic.hpp>
#include <type_traits>

namespace psort::detail::kokkos {

#ifdef KOKKOS_ENABLE_SYCL
// Intel's compiler rebuilds each structure with pointers that a kernel takes, and loses the widths of its bit fields,
// such as flat_view's. It leaves a union alone.
template <class Body>
struct sealed {
  using value_type = u64;  // Of a scan.
  union {
    Body body;
  };

  template <class... Arguments>
  void operator()(Arguments&&... arguments) const {
    body(arguments...);
  }
};

// Kokkos copies other bodies to the device by itself.
template <class Body>
  requires std::is_trivially_copyable_v<Body>
sealed<Body> as_functor(const Body& body) {
  return {{body}};
}
#endif

template <class Body>
Body as_functor(const Body& body) {
  return body;
}

}  // namespace psort::detail::kokkos
