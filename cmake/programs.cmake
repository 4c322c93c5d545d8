# What the tests, the examples and the benchmarks share.

# Without separable_compilation, a CUDA Kokkos would put its launcher in front of every compiler call in the project.
find_package(Kokkos CONFIG QUIET OPTIONAL_COMPONENTS separable_compilation)
psort_mend_kokkos()
set(PSORT_HAS_GPU OFF)
if(PSORT_ENABLE_CUDA OR PSORT_ENABLE_HIP)
  set(PSORT_HAS_GPU ON)
endif()
# PSORT_KOKKOS_DEVICE is CUDA, HIP, SYCL or empty.
string(REGEX MATCH "CUDA|HIP|SYCL" PSORT_KOKKOS_DEVICE "${Kokkos_DEVICES}")
if(PSORT_KOKKOS_DEVICE MATCHES "CUDA|HIP" AND NOT PSORT_ENABLE_${PSORT_KOKKOS_DEVICE})
  message(STATUS "psort: leaving out the Kokkos programs, since PSORT_ENABLE_${PSORT_KOKKOS_DEVICE} is off")
  set(Kokkos_FOUND OFF)
  set(PSORT_KOKKOS_DEVICE "")
endif()
string(COMPARE EQUAL "${PSORT_KOKKOS_DEVICE}" CUDA PSORT_KOKKOS_CUDA)
message(STATUS "psort: CUDA ${PSORT_ENABLE_CUDA}, HIP ${PSORT_ENABLE_HIP}, Kokkos ${Kokkos_FOUND} ${Kokkos_VERSION} ${Kokkos_DEVICES}")

# What scripts/report builds.
add_custom_target(report_programs)

# Where no kernel will run, checking their code takes a fraction of the time of compiling it.
option(PSORT_ONLY_CHECK_KERNELS "Generate no device code for the tests, examples and benchmarks" OFF)
mark_as_advanced(PSORT_ONLY_CHECK_KERNELS)
if(PSORT_ONLY_CHECK_KERNELS)
  add_compile_options("$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-fdevice-syntax-only>")
endif()

# A program exits with this when it needs a GPU and finds none.
set(PSORT_SKIP_CODE 77)

# psort_add_program(<name> [KOKKOS] <sources>...)
function(psort_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 given KOKKOS "" "")
  add_executable(${name} ${given_UNPARSED_ARGUMENTS})
  psort_set_gpu_language(${given_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE psort::psort)
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--extended-lambda>)
  set_target_properties(${name} PROPERTIES CUDA_RUNTIME_LIBRARY None)
  psort_add_warnings(${name})
  if(given_KOKKOS)
    target_link_libraries(${name} PRIVATE Kokkos::kokkos)
    if(PSORT_KOKKOS_CUDA)
      kokkos_compilation(TARGET ${name})
    endif()
  else()
    target_compile_options(${name} PRIVATE ${PSORT_HOST_ONLY})
  endif()
endfunction()

# psort_add_binding_program(<name> <c or fortran> <source>)
function(psort_add_binding_program name language source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE psort::${language})
  set_target_properties(${name} PROPERTIES CUDA_RUNTIME_LIBRARY None)
  psort_add_warnings(${name})
endfunction()

# psort_add_test(<name> <command>...)
function(psort_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  # The tests start more threads than a small machine has cores.
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE ${PSORT_SKIP_CODE} ENVIRONMENT OMP_WAIT_POLICY=passive)
endfunction()

# psort_add_mpi_test(<name> <ranks> <program> <arguments>...)
function(psort_add_mpi_test name ranks program)
  psort_add_test(${name} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
                 $<TARGET_FILE:${program}> ${ARGN})
  # Open MPI would refuse more ranks than cores, and the root of a container.
  set(permissions OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
                  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${permissions};OMP_NUM_THREADS=1;OMPI_MCA_mpi_yield_when_idle=1" RUN_SERIAL ON TIMEOUT 600)
endfunction()

# Stands for a test that this build leaves out, so that ctest lists it as skipped.
function(psort_add_skipped_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
endfunction()
