// psort for Kokkos: views as arrays, execution space instances as policies, and teams as groups.
#pragma once

#include <Kokkos_Core.hpp>
#include <psort/base/prologue.hpp>
//
#include <psort/backends/kokkos/backend.hpp>
#include <psort/frontend/cabana.hpp>
#include <psort/frontend/kokkos_views.hpp>
#include <psort/psort.hpp>
#include <type_traits>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

#if PSORT_HAS_PASSES && !defined(PSORT_COMPILES_KERNELS)
#include <psort/backends/kokkos/team.hpp>
#endif

namespace psort::detail {

// The execution spaces that psort has a backend of its own for.
template <class Execution>
inline constexpr bool is_tuned_space = false;
#ifdef KOKKOS_ENABLE_SERIAL
template <>
inline constexpr bool is_tuned_space<Kokkos::Serial> = true;
#endif
#ifdef KOKKOS_ENABLE_OPENMP
template <>
inline constexpr bool is_tuned_space<Kokkos::OpenMP> = true;
#endif

#if defined(KOKKOS_ENABLE_CUDA) && defined(PSORT_HAS_CUDA)
template <>
inline constexpr bool is_tuned_space<Kokkos::Cuda> = true;
template <bool PerThread = PSORT_PER_THREAD_STREAM>
queue queue_on_device(const Kokkos::Cuda& instance) {
  return {true, instance.cuda_device(), instance.cuda_stream(), 0, PerThread};
}
#elif defined(KOKKOS_ENABLE_HIP) && defined(PSORT_HAS_HIP)
template <>
inline constexpr bool is_tuned_space<Kokkos::HIP> = true;
template <bool PerThread = PSORT_PER_THREAD_STREAM>
queue queue_on_device(const Kokkos::HIP& instance) {
  return {true, instance.hip_device(), instance.hip_stream(), 0, PerThread};
}
#endif

template <class Execution>
  requires(Kokkos::is_execution_space<Execution>::value != 0)
struct instance_adapter<Execution> {
  static constexpr bool on_device = is_device_space<Execution>;
  static constexpr bool is_tuned = is_tuned_space<Execution>;

  static queue queue_of(const Execution& instance) {
    if constexpr (on_device) {
      return queue_on_device(instance);
    } else {
      // The kernels of Serial and OpenMP are done when they return. A fence would hang inside one.
      if constexpr (!is_tuned) instance.fence();
      return {false, -1, nullptr, static_cast<int>(instance.concurrency())};
    }
  }

  static kokkos::backend<Execution> backend_of(const Execution& instance, const call_context& call) {
#ifdef KOKKOS_ENABLE_OPENMP
    if (std::is_same_v<Execution, Kokkos::OpenMP> && omp_get_level() > 0)
      throw_error(call.operation, "portable launches kernels, so inside a kernel or a parallel region use seq");
#endif
    if constexpr (on_device && is_tuned) {
      if (call.memory.query == nullptr && !call.memory.is_step) gpu::synchronize(call.operation, queue_of(instance));
    }
    return {call, instance};
  }

#if PSORT_HAS_PASSES && !defined(PSORT_COMPILES_KERNELS)
  template <bool WholeTeam, class... Arguments>
  PSORT_DEVICE static void run_in_team(const Arguments&... arguments) {
    kokkos::run_in_team<WholeTeam>(arguments...);
  }
#endif
};

template <class Policy>
  requires(is_device_space<Kokkos::DefaultExecutionSpace> && !is_tuned_space<Kokkos::DefaultExecutionSpace> &&
           is_policy<Policy>)
struct device_fallback<Policy> {
  static void wait() { Kokkos::DefaultExecutionSpace().fence(); }

  static kokkos::backend<Kokkos::DefaultExecutionSpace> backend_of(const call_context& call) {
    Kokkos::fence();
    return {call, Kokkos::DefaultExecutionSpace()};
  }
};

// They are installed while a file that includes this header is loaded.
struct installed_kokkos_hooks : kokkos_hooks {
  installed_kokkos_hooks() noexcept : kokkos_hooks{push, [] { Kokkos::Profiling::popRegion(); }, has_other_threads} {
    installed_hooks = this;
  }
  ~installed_kokkos_hooks() {
    const kokkos_hooks* own = this;
    installed_hooks.compare_exchange_strong(own, nullptr);
  }

  static bool push(const char* name) {
    if (!Kokkos::Profiling::profileLibraryLoaded()) return false;
    Kokkos::Profiling::pushRegion(name);
    return true;
  }

  static bool has_other_threads() {
#ifdef KOKKOS_ENABLE_OPENMP
    return omp_in_parallel() != 0;
#else
    return false;
#endif
  }
};
inline const installed_kokkos_hooks hooks_for_kokkos;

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

namespace psort {

// Runs on this instance through Kokkos' own constructs, as every call does on a space without a tuned backend.
template <detail::execution_instance Instance>
auto portable(const Instance& instance) {
  return detail::policy<detail::executor::par>{}.portably_on(instance);
}

}  // namespace psort

#include <psort/base/epilogue.hpp>
