// What the code in the manual takes for granted.
#pragma once

#define PSORT_NO_VENDOR_IN_KERNELS
#include <psort/kokkos_sort.hpp>

#ifdef PSORT_MANUAL_MPI
#include <psort/mpi.hpp>
#endif

using Team = Kokkos::TeamPolicy<>::member_type;  // NOLINT(readability-identifier-naming): as Kokkos codes name it
struct particle {
  std::uint64_t morton;
  int cell;
  float mass;
};

using ints = Kokkos::View<int*>;
using reals = Kokkos::View<double*>;
using vectors = Kokkos::View<double* [3]>;

#define PSORT_MANUAL_VARIABLES                                                                                       \
  Kokkos::DefaultExecutionSpace exec, int n, int rows, int k, int longest_row, bool has_charge, ints cell, ints row, \
      ints column, ints offsets, ints came_from, Kokkos::View<std::uint64_t*> morton, reals value, reals mass,       \
      reals charge, vectors position, vectors velocity, Kokkos::View<float**> distance, ints starts, ints next_cell, \
      ints ends, vectors next_position, Kokkos::View<particle*> particles
