find_package(benchmark REQUIRED)

# The peers need libstdc++'s parallel mode.
if(PSORT_ENABLE_OPENMP AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  psort_add_program(psort_bench_host host/main.cpp host/rows.cpp host/time_step.cpp)
  target_include_directories(psort_bench_host PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(psort_bench_host PRIVATE benchmark::benchmark OpenMP::OpenMP_CXX)
  if(PSORT_ENABLE_HIGHWAY)
    target_link_libraries(psort_bench_host PRIVATE hwy::hwy_contrib)
    target_compile_definitions(psort_bench_host PRIVATE PSORT_HAS_HIGHWAY PSORT_BENCH_HIGHWAY="${hwy_VERSION}")
  endif()
  find_path(PSORT_BENCH_IPS4O ips4o.hpp)
  if(PSORT_BENCH_IPS4O)
    target_include_directories(psort_bench_host SYSTEM PRIVATE ${PSORT_BENCH_IPS4O})
    target_link_libraries(psort_bench_host PRIVATE atomic)
    target_compile_definitions(psort_bench_host PRIVATE PSORT_BENCH_IPS4O="${PSORT_BENCH_IPS4O}")
  endif()
  if(Kokkos_FOUND AND NOT PSORT_KOKKOS_CUDA)
    target_link_libraries(psort_bench_host PRIVATE Kokkos::kokkos)
    target_compile_definitions(psort_bench_host PRIVATE PSORT_BENCH_KOKKOS)
  endif()
endif()

if(PSORT_ENABLE_MPI)
  psort_add_program(psort_bench_mpi mpi.cpp)
  target_link_libraries(psort_bench_mpi PRIVATE psort::mpi)
endif()

# Kokkos has sort_by_key since 4.3.
if(Kokkos_FOUND AND Kokkos_VERSION VERSION_GREATER_EQUAL 4.3)
  psort_add_program(psort_bench_portable KOKKOS portable.cpp)
  add_dependencies(report_programs psort_bench_portable)
  psort_add_program(psort_bench_kokkos KOKKOS kokkos_sort.cpp)
  find_package(Cabana CONFIG QUIET)
  if(Cabana_FOUND)
    target_link_libraries(psort_bench_kokkos PRIVATE Cabana::Core)
    target_compile_definitions(psort_bench_kokkos PRIVATE PSORT_BENCH_CABANA)
  endif()
endif()

if(PSORT_HAS_GPU)
  psort_add_program(psort_bench_quick quick.cpp)
  add_dependencies(report_programs psort_bench_quick)
endif()

if(NOT PSORT_ENABLE_CUDA)
  return()
endif()

set(PSORT_BENCH_CUB "" CACHE PATH "A folder with newer headers of CUB, Thrust and libcu++ for the peers")
include_directories(${PSORT_BENCH_CUB})

psort_add_program(psort_bench_random random/arrays.cu random/calls.cpp random/case.cpp random/companions.cu
                  random/cub_sorts.cu random/main.cpp random/peer.cu)
target_include_directories(psort_bench_random PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})

psort_add_program(psort_bench_steps steps/main.cu)
psort_add_program(psort_bench_rebin steps/rebin.cu)
psort_add_program(psort_bench_lean lean.cu)
foreach(name steps rebin lean)
  target_include_directories(psort_bench_${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(psort_bench_${name} PRIVATE PSORT_NO_VENDOR_IN_KERNELS)
endforeach()

# A library of its own, so that a CUDA Kokkos does not send these files through its compiler wrapper.
add_library(psort_bench_rows STATIC array_rows.cpp comparator_rows.cu cub_merge.cu cub_radix.cu cub_segmented.cu
                                    cub_then_finish.cu device_arrays.cpp fold_rows.cpp gather_peers.cu harness.cpp
                                    inputs.cu kernel_rows.cu key_form_rows.cu matrix_rows.cu motion.cu psort_calls.cpp
                                    segment_rows.cpp selection_rows.cpp sharing_rows.cu sorted_rows.cu
                                    thrust_peers.cu
                                    time_step_rows.cpp workload.cu)
target_include_directories(psort_bench_rows PRIVATE ${PROJECT_SOURCE_DIR}/tests)  # For the other work on the GPU.
target_link_libraries(psort_bench_rows PUBLIC psort::psort benchmark::benchmark)
target_compile_options(psort_bench_rows PRIVATE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--extended-lambda>)
set_target_properties(psort_bench_rows PROPERTIES CUDA_RUNTIME_LIBRARY None)
psort_add_warnings(psort_bench_rows)

if(PSORT_KOKKOS_CUDA)
  psort_add_program(psort_bench KOKKOS main_with_kokkos.cpp)
else()
  psort_add_program(psort_bench main.cpp)
endif()
target_link_libraries(psort_bench PRIVATE psort_bench_rows)
