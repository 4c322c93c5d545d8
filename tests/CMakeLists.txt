find_package(doctest REQUIRED)

# psort_add_suite(<name> [KOKKOS] <sources>...)
function(psort_add_suite name)
  psort_add_program(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE doctest::doctest)
  # The host side of a test is mostly templates that run for milliseconds.
  if(NOT "KOKKOS" IN_LIST ARGN)
    target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
  endif()
endfunction()

psort_add_suite(test_host support/main.cpp host/conformance.cpp host/containers.cpp host/errors.cpp host/overlap.cpp
                host/planning.cpp ${PROJECT_SOURCE_DIR}/backends/cuda/src/move/strips.cpp)
target_include_directories(test_host PRIVATE ${PROJECT_SOURCE_DIR}/backends/cuda/src)
psort_add_test(host test_host)

set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
add_library(test_fibers OBJECT emulation/fibers.cpp)
target_include_directories(test_fibers PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_features(test_fibers PRIVATE cxx_std_20)
psort_add_warnings(test_fibers)
psort_add_suite(test_emulation support/main.cpp emulation/blocks.cpp emulation/warps.cpp)
set_source_files_properties(emulation/blocks.cpp emulation/warps.cpp PROPERTIES COMPILE_OPTIONS "${sanitizers};-O0")
target_link_options(test_emulation PRIVATE ${sanitizers})
target_link_libraries(test_emulation PRIVATE test_fibers)
psort_add_test(emulation test_emulation)

psort_add_test(compile_errors ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
               "-DINCLUDES=$<JOIN:$<TARGET_PROPERTY:psort,INTERFACE_INCLUDE_DIRECTORIES>,$<SEMICOLON>>"
               -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/compile_errors/cases.cpp
               -P ${CMAKE_CURRENT_SOURCE_DIR}/compile_errors/check.cmake)

if(Kokkos_FOUND)
  psort_add_suite(test_kokkos KOKKOS kokkos/main.cpp kokkos/teams.cpp kokkos/views.cpp)
  psort_add_test(kokkos test_kokkos)
else()
  psort_add_skipped_test(kokkos "no Kokkos")
endif()

if(NOT PSORT_ENABLE_CUDA)
  psort_add_skipped_test(device "built without CUDA")
  psort_add_skipped_test(kernel "built without CUDA")
  return()
endif()

add_library(test_gpu_main OBJECT support/main.cpp)
target_compile_definitions(test_gpu_main PRIVATE PSORT_TEST_NEEDS_GPU)
target_include_directories(test_gpu_main PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_gpu_main PRIVATE psort::psort doctest::doctest)

psort_add_suite(test_device device/calls.cpp device/comparators.cu device/large.cu device/launched_groups.cpp
                device/par_device.cpp device/streams.cu)
set_source_files_properties(device/par_device.cpp PROPERTIES COMPILE_DEFINITIONS PSORT_TEST_HALF_TYPES)
target_include_directories(test_device PRIVATE ${PROJECT_SOURCE_DIR}/backends/cuda/src)
target_link_libraries(test_device PRIVATE test_gpu_main)
psort_add_test(device test_device --test-case-exclude=huge*)
psort_add_test(device_huge test_device --test-case=huge*)
# Both look at how much of the GPU's memory is free.
set_tests_properties(device device_huge PROPERTIES RUN_SERIAL ON)

psort_add_suite(test_kernel kernel/block.cu kernel/known_shapes.cu kernel/memory_kinds.cu kernel/seq.cu kernel/vendor.cu
                kernel/warp.cu)
target_link_libraries(test_kernel PRIVATE test_gpu_main)
psort_add_test(kernel test_kernel)

psort_add_suite(test_traps kernel/traps.cu)
foreach(case "lengths:length 3 instead of 4" "aliasing:share memory" "offsets:the offset 5 is not in")
  string(REPLACE ":" ";" case "${case}")
  list(POP_FRONT case name)
  psort_add_test(trap_${name} test_traps ${name})
  set_tests_properties(trap_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${case}.*trapped")
endforeach()
