// Turns Kokkos' views into spans, and its memory spaces into sides.
#pragma once

#include <Kokkos_Core.hpp>
#include <psort/backends/kokkos/backend.hpp>
#include <psort/frontend/adapt.hpp>
#include <type_traits>
#include <utility>

// Only the files that use them need to read their headers.
// NOLINTBEGIN(readability-identifier-naming)
namespace Kokkos {
template <class DataType, class... Properties>
class DynRankView;
namespace Experimental {
template <class DataType, class... Properties>
class DynamicView;
}
}  // namespace Kokkos
// NOLINTEND(readability-identifier-naming)

namespace psort::detail {

using kokkos::is_device_space;

// Scratch memory lives where its execution space runs.
template <class Memory>
constexpr space kokkos_space() {
  using execution = typename Memory::execution_space;
  if constexpr (std::is_same_v<Memory, Kokkos::ScratchMemorySpace<execution>>) {
    return kokkos_space<typename execution::memory_space>() == space::host ? space::host : space::device;
  } else if constexpr (!Kokkos::SpaceAccessibility<Kokkos::HostSpace, Memory>::accessible) {
    return space::device;
  } else if constexpr (is_device_space<execution>) {
    return space::managed;
  } else {
    using device = Kokkos::DefaultExecutionSpace;
    return is_device_space<device> && Kokkos::SpaceAccessibility<device, Memory>::accessible ? space::pinned
                                                                                             : space::host;
  }
}

template <class Memory>
  requires(Kokkos::is_memory_space<Memory>::value != 0)
struct memory_adapter<Memory> {
  static constexpr space where = kokkos_space<Memory>();
};

template <>
struct memory_adapter<Kokkos::AnonymousSpace> {
  static constexpr space where = space::any;
};

// These give the view that a class is or derives from. The class itself may have members that hide the view's.
template <class Data, class... Properties>
Kokkos::View<Data, Properties...>* view_behind(const Kokkos::View<Data, Properties...>*);
template <class Data, class... Properties>
Kokkos::DynRankView<Data, Properties...>* dynamic_view_behind(const Kokkos::DynRankView<Data, Properties...>*);

template <class Given>
concept is_dynamic_view = requires(const Given* given) { detail::dynamic_view_behind(given); };
template <class Given>
concept is_static_view = !is_dynamic_view<Given> && requires(const Given* given) { detail::view_behind(given); };

template <class>
inline constexpr bool is_chunked_view = false;
template <class Data, class... Properties>
inline constexpr bool is_chunked_view<Kokkos::Experimental::DynamicView<Data, Properties...>> = true;

template <class Given>
concept is_dual_view = requires(Given& given) { given.view_device(), given.view_host(); };

template <class Given>
  requires(is_chunked_view<Given> || is_dual_view<Given>)
struct container_adapter<Given> {
  static_assert(!is_dual_view<Given>, "psort: a DualView has two arrays; pass its view_device() or its view_host().");
  static_assert(!is_chunked_view<Given>,
                "psort: a DynamicView lies in chunks; the sorts of <psort/kokkos_sort.hpp> take it.");
};

template <built_in_part T, std::size_t N>
  requires(N > 0 && sizeof(Kokkos::Array<T, N>) == N * sizeof(T))
struct key_layout<Kokkos::Array<T, N>> : key_layout<std::array<T, N>> {};

template <is_static_view Given>
struct container_adapter<Given> {
  using view_type = std::remove_pointer_t<decltype(detail::view_behind(std::declval<Given*>()))>;
  using element = typename view_type::value_type;
  static constexpr int rank = static_cast<int>(view_type::rank);
  static constexpr space where = kokkos_space<typename view_type::memory_space>();

  PSORT_FUNCTION static auto scalar_of(const view_type& view)
    requires(rank == 0)
  {
    return span<element, 1, where>{view.data(), {1}, {1}};
  }

  PSORT_FUNCTION static auto array_of(const view_type& view) {
    static_assert(rank > 0, "psort: only count_into takes an array of rank 0.");
    span<element, rank, where> array{view.data(), {}, {}};
    PSORT_UNROLL
    for (int d = 0; d < rank; ++d) {
      array.extent[d] = view.extent(d);
      array.stride[d] = static_cast<std::ptrdiff_t>(view.stride(d));
    }
    return array;
  }
};

template <is_dynamic_view Given>
struct container_adapter<Given> {
  using view_type = std::remove_pointer_t<decltype(detail::dynamic_view_behind(std::declval<Given*>()))>;
  using element = typename view_type::value_type;
  static constexpr space where = kokkos_space<typename view_type::memory_space>();

  PSORT_FUNCTION static auto scalar_of(const view_type& view) {
    auto array = array_of(view);
    if (array.actual_rank == 0) array.actual_rank = 1;
    return detail::with_rank<1>(array);
  }

  PSORT_FUNCTION static auto array_of(const view_type& view) {
    const auto rank = static_cast<int>(view.rank());
    std::size_t strides[highest_dynamic_rank + 2] = {};  // Kokkos writes one more than there are dimensions.
    view.stride(strides);
    span<element, dynamic_rank, where> array{{view.data(), {}, {}}, rank};
    PSORT_UNROLL
    for (int d = 0; d < highest_dynamic_rank; ++d) {
      array.padded.extent[d] = d < rank ? view.extent(d) : 1;
      array.padded.stride[d] = d < rank ? static_cast<std::ptrdiff_t>(strides[d]) : 0;
    }
    if (rank == 0 && view.data() == nullptr) {  // It was never given a shape.
      array.padded.extent[0] = 0;
      array.actual_rank = dynamic_rank;
    }
    return array;
  }
};

}  // namespace psort::detail
