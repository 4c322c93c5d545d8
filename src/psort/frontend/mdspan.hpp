// The mdspan of the standard, of Kokkos and of cuda::std, recognised by its interface so that psort includes none.
#pragma once

#include <cstddef>
#include <memory>
#include <psort/base/span.hpp>
#include <type_traits>
#include <utility>

namespace psort::detail {

// The views of Kokkos 5 have this interface too, and data() besides.
template <class Given>
concept is_mdspan = requires(const Given& given) {
  typename Given::accessor_type;
  typename Given::mapping_type;
  Given::rank();
  given.data_handle();
} && !requires(const Given& given) { given.data(); };

// Whether access(p, i) is p[i]. Only the compiler calls this.
template <class Accessor>
constexpr bool indexes_like_a_pointer() {
  std::allocator<std::remove_cv_t<typename Accessor::element_type>> memory;
  auto* const first = memory.allocate(64);
  bool same = true;
  for (std::size_t i = 0; i < 8; ++i) same = same && std::addressof(Accessor{}.access(first, i)) == first + i;
  memory.deallocate(first, 64);
  return same;
}

template <class>
inline constexpr bool wraps_plain_accessor = false;

template <class Accessor>
concept gives_references = requires(typename Accessor::data_handle_type handle) {
  requires std::is_same_v<typename Accessor::reference, typename Accessor::element_type&>;
  static_cast<typename Accessor::element_type*>(handle);
};

template <class Accessor>
concept is_stateless = std::is_empty_v<Accessor> && std::is_default_constructible_v<Accessor> &&
                       !std::is_class_v<typename Accessor::data_handle_type>;

// Whether an accessor reads plain memory. The compiler tries one that has no state. Those that it cannot try, since
// they count references or check which side calls them, must be wrappers around a plain one.
template <class Accessor>
constexpr bool is_plain_accessor() {
  if constexpr (!gives_references<Accessor>) {
    return false;
  } else if constexpr (requires { typename Accessor::memory_space::execution_space; }) {
    return wraps_plain_accessor<Accessor>;
  } else if constexpr (requires {
                         requires is_stateless<Accessor>;
                         typename std::bool_constant<indexes_like_a_pointer<Accessor>()>;
                       }) {
    return indexes_like_a_pointer<Accessor>();
  } else {
    return is_stateless<Accessor> && wraps_plain_accessor<Accessor>;
  }
}

template <template <class...> class Wrapper, class... Inner>
inline constexpr bool wraps_plain_accessor<Wrapper<Inner...>> = (is_plain_accessor<Inner>() || ...);

// Specialised by <psort/kokkos.hpp>, with the `where` of a memory space.
template <class Memory>
struct memory_adapter;

// The side that the accessor names, as that of a Kokkos view's to_mdspan() does. Otherwise space::any.
template <class Mdspan>
constexpr space named_side() {
  using accessor = typename Mdspan::accessor_type;
  if constexpr (requires { memory_adapter<typename accessor::memory_space>::where; }) {
    return memory_adapter<typename accessor::memory_space>::where;
  } else {
    static_assert(
        !requires { typename accessor::memory_space::execution_space; },
        "psort: include <psort/kokkos.hpp> for an mdspan that has a Kokkos memory space.");
    return space::any;
  }
}

template <class Mdspan>
inline constexpr space side_of_mdspan = named_side<Mdspan>();
template <class Mdspan>
inline constexpr bool has_plain_accessor = is_plain_accessor<typename Mdspan::accessor_type>();
template <class Mdspan>
inline constexpr bool has_strides = Mdspan::is_always_strided();
template <class Mdspan>
inline constexpr int rank_of_mdspan = static_cast<int>(Mdspan::rank());

// One of rank 0 becomes an array of length 1.
template <space Where, class Mdspan>
using span_for = span<typename Mdspan::element_type, larger(rank_of_mdspan<Mdspan>, 1), Where>;

// A layout may put the first element at an offset.
template <class Mdspan, std::size_t... Dimensions>
PSORT_FUNCTION std::ptrdiff_t first_offset(const Mdspan& given, std::index_sequence<Dimensions...> /*dimensions*/) {
  return static_cast<std::ptrdiff_t>(given.mapping()(static_cast<typename Mdspan::index_type>(Dimensions * 0)...));
}

template <space Where, class Mdspan>
PSORT_FUNCTION span_for<Where, Mdspan> span_of_mdspan([[maybe_unused]] const Mdspan& given) {
  constexpr int rank = rank_of_mdspan<Mdspan>;
  static_assert(has_plain_accessor<Mdspan>,
                "psort: the accessor of an mdspan must give plain references to plain memory, as default_accessor "
                "does, and in a constexpr function.");
  static_assert(has_strides<Mdspan>,
                "psort: the layout of an mdspan must have a stride in each dimension, as layout_left, layout_right, "
                "layout_stride and the padded layouts do.");
  span_for<Where, Mdspan> array{nullptr, {1}, {1}};
  if constexpr (has_plain_accessor<Mdspan> && has_strides<Mdspan>) {
    array.data = static_cast<typename Mdspan::element_type*>(given.data_handle());
    if constexpr (rank > 0) {
      PSORT_UNROLL
      for (int d = 0; d < rank; ++d) {
        array.extent[d] = static_cast<std::size_t>(given.extent(d));
        array.stride[d] = static_cast<std::ptrdiff_t>(given.stride(d));
      }
    }
    if (array.size() * array.components() > 0) array.data += first_offset(given, std::make_index_sequence<rank>{});
  }
  return array;
}

}  // namespace psort::detail
