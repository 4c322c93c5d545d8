# Every name that the manual gives, used as a program would use it, with known answers. A new name goes into
# operations.hpp, which runs on host data and on device data, a new header into headers.cpp, and a new option into
# options.cmake. Each type of call is compiled anew, so the cases keep to arrays of int where they can.

# psort_add_interface_suite(<name> <main> [KOKKOS] <sources>...)
function(psort_add_interface_suite name main)
  psort_add_suite(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ..)
  target_link_libraries(${name} PRIVATE ${main})
  # The inputs are small, so optimising the host's code would take longer than running it.
  if(NOT ("KOKKOS" IN_LIST ARGN AND PSORT_KOKKOS_DEVICE))
    target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  endif()
endfunction()

psort_add_interface_suite(test_interface test_main headers.cpp host.cpp)
target_compile_definitions(test_interface PRIVATE EXPECTS_CUDA=$<BOOL:${PSORT_ENABLE_CUDA}>
                                                  EXPECTS_HIP=$<BOOL:${PSORT_ENABLE_HIP}>)
psort_add_test(interface test_interface)

if(PSORT_ENABLE_CUDA)
  psort_add_interface_suite(test_interface_device test_gpu_main device.cpp nvcc.cu)
  psort_add_test(interface_device test_interface_device)
else()
  psort_add_skipped_test(interface_device "built without CUDA")
endif()

if(Kokkos_FOUND)
  psort_add_interface_suite(test_interface_kokkos test_main KOKKOS kokkos.cpp)
  psort_add_test(interface_kokkos test_interface_kokkos)
else()
  psort_add_skipped_test(interface_kokkos "no Kokkos")
endif()

if(PSORT_ENABLE_MPI)
  psort_add_interface_suite(test_interface_mpi test_main mpi.cpp)
  target_link_libraries(test_interface_mpi PRIVATE psort::mpi)
  psort_add_mpi_test(interface_mpi 2 test_interface_mpi)
else()
  psort_add_skipped_test(interface_mpi "built without MPI")
endif()

# An option that is on in this build has what it needs on this machine.
set(usable PSORT_BUILD_TESTS PSORT_BUILD_EXAMPLES PSORT_ENABLE_ASSERTS PSORT_WARNINGS_AS_ERRORS)
foreach(option PSORT_ENABLE_CUDA PSORT_ENABLE_OPENMP PSORT_ENABLE_MPI PSORT_ENABLE_HIGHWAY)
  if(${option})
    list(APPEND usable ${option})
  endif()
endforeach()
if(PSORT_BUILD_BENCHMARKS AND (PSORT_ENABLE_CUDA OR PSORT_ENABLE_MPI))
  list(APPEND usable PSORT_BUILD_BENCHMARKS)
endif()
set(settings "-G${CMAKE_GENERATOR}" -DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON)
foreach(variable CMAKE_CXX_COMPILER CMAKE_CUDA_COMPILER CMAKE_CUDA_HOST_COMPILER CMAKE_MAKE_PROGRAM MPI_CXX_COMPILER
                 benchmark_DIR doctest_DIR hwy_DIR)
  if(${variable})
    list(APPEND settings "-D${variable}=${${variable}}")
  endif()
endforeach()
list(JOIN usable $<SEMICOLON> usable)
list(JOIN settings $<SEMICOLON> settings)
psort_add_test(interface_options ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/options
               -DUSABLE=${usable} -DSETTINGS=${settings} -P ${CMAKE_CURRENT_SOURCE_DIR}/options.cmake)
