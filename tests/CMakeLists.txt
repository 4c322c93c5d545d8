find_package(doctest REQUIRED)
find_package(Threads REQUIRED)

# psort_add_suite(<name> [KOKKOS] <sources>...)
function(psort_add_suite name)
  psort_add_program(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/backends/gpu/src)
  target_link_libraries(${name} PRIVATE doctest::doctest Threads::Threads)
  # The host side of a test is mostly templates that run for milliseconds.
  if(NOT ("KOKKOS" IN_LIST ARGN AND PSORT_KOKKOS_DEVICE))
    target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Og>)
  elseif(PSORT_KOKKOS_DEVICE STREQUAL "HIP")
    target_compile_options(${name} PRIVATE -O1)
  endif()
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:HIP>:-O1>)
endfunction()

# psort_add_objects(<name> <source>): compiled once for several suites, and without their sanitizers.
function(psort_add_objects name source)
  add_library(${name} OBJECT ${source})
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE psort::psort doctest::doctest)
  psort_add_warnings(${name})
endfunction()

psort_add_objects(test_main support/main.cpp)
psort_add_objects(test_allocations support/allocations.cpp)
target_compile_options(test_main PRIVATE -Og)

psort_add_suite(test_host host/bad_comparators.cpp host/companions.cpp host/conformance.cpp host/containers.cpp host/copies.cpp
                host/errors.cpp host/key_forms.cpp host/merge_methods.cpp host/orderly.cpp host/overlap.cpp host/planning.cpp host/threads.cpp differential/host.cpp
                ${PROJECT_SOURCE_DIR}/backends/gpu/src/permute/fields.cpp)
target_link_libraries(test_host PRIVATE test_main)
if(PSORT_ENABLE_OPENMP)
  target_link_libraries(test_host PRIVATE OpenMP::OpenMP_CXX)
endif()
add_dependencies(report_programs test_host)
psort_add_test(host test_host --test-case-exclude=huge*)
psort_add_test(host_huge test_host --test-case=huge*)

psort_add_suite(test_faults faults/host.cpp)
target_link_libraries(test_faults PRIVATE test_main test_allocations)
psort_add_test(faults test_faults)

psort_add_suite(test_extending extending/conformance.cpp)
target_link_libraries(test_extending PRIVATE test_main)
psort_add_test(extending test_extending)

# A compiler for HIP or SYCL would take the emulated kernels for its own.
if(PSORT_ENABLE_HIP OR PSORT_KOKKOS_DEVICE STREQUAL "SYCL")
  psort_add_skipped_test(emulated "built for HIP or SYCL")
else()
  include(emulation/suites.cmake)
endif()

psort_add_test(compile_errors ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
               "-DINCLUDES=$<JOIN:$<TARGET_PROPERTY:psort,INTERFACE_INCLUDE_DIRECTORIES>,$<SEMICOLON>>"
               -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/compile_errors/cases.cpp
               -P ${CMAKE_CURRENT_SOURCE_DIR}/compile_errors/check.cmake)

add_subdirectory(docs)
add_subdirectory(flags)
add_subdirectory(frozen)

if(Kokkos_FOUND)
  psort_add_suite(test_kokkos KOKKOS kokkos/main.cpp kokkos/containers.cpp kokkos/portable_host.cpp
                  kokkos/radix_teams.cpp kokkos/teams.cpp kokkos/tools.cpp kokkos/views.cpp)
  add_dependencies(report_programs test_kokkos)
  psort_add_test(kokkos test_kokkos)
  psort_add_suite(test_exit KOKKOS kokkos/exit.cpp)
  psort_add_test(exit test_exit)
else()
  psort_add_skipped_test(kokkos "no Kokkos")
endif()

if(PSORT_KOKKOS_DEVICE)
  target_sources(test_kokkos PRIVATE kokkos/portable_device.cpp)
  psort_add_suite(test_untuned KOKKOS kokkos/main.cpp kokkos/untuned.cpp)
  psort_add_test(kokkos_untuned test_untuned)
else()
  psort_add_skipped_test(kokkos_device "no Kokkos with a device")
endif()
# The others have a platform, which tests/kernel covers.
if(PSORT_KOKKOS_DEVICE STREQUAL "SYCL")
  target_sources(test_kokkos PRIVATE kokkos/in_kernels.cpp)
endif()

if(PSORT_ENABLE_MPI)
  psort_add_suite(test_mpi mpi/main.cpp mpi/errors.cpp mpi/host.cpp)
  target_link_libraries(test_mpi PRIVATE psort::mpi test_allocations)
  foreach(ranks 1 2 3 4 7)
    psort_add_mpi_test(mpi_${ranks} ${ranks} test_mpi --test-case-exclude=huge*)
  endforeach()
  psort_add_mpi_test(mpi_huge 2 test_mpi --test-case=huge*)
  psort_add_suite(test_mpi_session mpi/session.cpp)
  target_link_libraries(test_mpi_session PRIVATE psort::mpi)
  psort_add_mpi_test(mpi_session 3 test_mpi_session)
  if(PSORT_KOKKOS_DEVICE)
    psort_add_suite(test_mpi_kokkos KOKKOS mpi/main.cpp mpi/kokkos.cpp)
    target_link_libraries(test_mpi_kokkos PRIVATE psort::mpi)
    if(PSORT_HAS_GPU)
      target_compile_definitions(test_mpi_kokkos PRIVATE PSORT_TEST_NEEDS_GPU)
    endif()
    psort_add_mpi_test(mpi_kokkos 3 test_mpi_kokkos)
  endif()
else()
  psort_add_skipped_test(mpi "built without MPI")
endif()

if(PSORT_HAS_GPU)
  include(gpu.cmake)
  add_subdirectory(linking)
else()
  foreach(name device kernel linking sharing)
    psort_add_skipped_test(${name} "built without CUDA or HIP")
  endforeach()
endif()
