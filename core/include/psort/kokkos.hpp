// psort for Kokkos: views as arrays, execution space instances as policies, and teams as groups.
#pragma once

#include <Kokkos_Core.hpp>
#include <psort/psort.hpp>
#include <type_traits>

namespace psort::detail {

template <class Execution>
inline constexpr bool is_kokkos_cuda =
#ifdef KOKKOS_ENABLE_CUDA
    std::is_same_v<Execution, Kokkos::Cuda>;
#else
    false;
#endif

// Scratch memory lives where its execution space runs.
template <class Memory>
constexpr space kokkos_space() {
  using execution = typename Memory::execution_space;
  if constexpr (std::is_same_v<Memory, Kokkos::ScratchMemorySpace<execution>>) {
    return kokkos_space<typename execution::memory_space>() == space::host ? space::host : space::device;
#ifdef KOKKOS_ENABLE_CUDA
  } else if constexpr (std::is_same_v<Memory, Kokkos::CudaSpace>) {
    return space::device;
  } else if constexpr (std::is_same_v<Memory, Kokkos::CudaUVMSpace>) {
    return space::managed;
  } else if constexpr (std::is_same_v<Memory, Kokkos::CudaHostPinnedSpace>) {
    return space::pinned;
#endif
  } else {
    static_assert(Kokkos::SpaceAccessibility<Kokkos::HostSpace, Memory>::accessible,
                  "psort: only host and CUDA memory spaces are supported.");
    return space::host;
  }
}

template <class View>
  requires(Kokkos::is_view<View>::value != 0)
struct container_adapter<View> {
  static constexpr int rank = static_cast<int>(View::rank);
  static constexpr space where = kokkos_space<typename View::memory_space>();

  PSORT_FUNCTION static auto scalar_of(const View& view)
    requires(rank == 0)
  {
    return span<typename View::value_type, 1, where>{view.data(), {1}, {1}};
  }

  PSORT_FUNCTION static auto array_of(const View& view) {
    static_assert(rank >= 1 && rank <= column::max_rank, "psort: a view must have rank 1, 2 or 3.");
    span<typename View::value_type, rank, where> array{view.data(), {}, {}};
    PSORT_UNROLL
    for (int d = 0; d < rank; ++d) {
      array.extent[d] = view.extent(d);
      array.stride[d] = static_cast<std::ptrdiff_t>(view.stride(d));
    }
    return array;
  }
};

template <class Execution>
  requires(Kokkos::is_execution_space<Execution>::value != 0)
struct instance_adapter<Execution> {
  static constexpr bool on_device = is_kokkos_cuda<Execution>;

  static queue queue_of(const Execution& instance) {
    if constexpr (on_device) {
      return {true, instance.cuda_device(), instance.cuda_stream()};
    } else {
      static_assert(Kokkos::SpaceAccessibility<Execution, Kokkos::HostSpace>::accessible,
                    "psort: only host and CUDA execution spaces are supported.");
      instance.fence();  // The calling thread sorts, so the instance's earlier work must be done.
      return {false, -1, nullptr, static_cast<int>(instance.concurrency())};
    }
  }
};

// Without a native half type, Kokkos makes these aliases of float.
#if defined(KOKKOS_HALF_T_IS_FLOAT) && !KOKKOS_HALF_T_IS_FLOAT
template <>
inline constexpr int exponent_bits<Kokkos::Experimental::half_t> = 5;
#endif
#if defined(KOKKOS_BHALF_T_IS_FLOAT) && !KOKKOS_BHALF_T_IS_FLOAT
template <>
inline constexpr int exponent_bits<Kokkos::Experimental::bhalf_t> = 8;
#endif

}  // namespace psort::detail
