# The GPU's kernels on the emulated platform, which need no GPU and no GPU compiler.
include(${PROJECT_SOURCE_DIR}/src/psort/backends/gpu/platform/emulated/target.cmake)

# psort_add_emulated(<program> <library> <prefix of the tests> <suites>...)
function(psort_add_emulated program library prefix)
  list(TRANSFORM ARGN REPLACE ".+" "emulation/\\0.cpp" OUTPUT_VARIABLE sources)
  add_executable(${program} ${sources})
  target_include_directories(${program} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(${program} PRIVATE ${library} test_main doctest::doctest Threads::Threads)
  # The linker keeps the first copy of an inline function, and that must be one with the sanitizers.
  target_link_options(${program} PRIVATE "LINKER:--whole-archive,$<TARGET_FILE:${library}>,--no-whole-archive")
  psort_add_warnings(${program})
  foreach(suite ${ARGN})
    psort_add_test(${prefix}_${suite} ${program} --source-file=*/${suite}.cpp)
  endforeach()
endfunction()

option(PSORT_SHORT_EMULATION "Emulate warps of 64 lanes in two suites only, and the groups in fewer cases" OFF)
mark_as_advanced(PSORT_SHORT_EMULATION)

set(main_suites routes time_steps conformance differential)
set(kernel_suites comparators methods orderly ${main_suites})
psort_add_emulated(test_emulated_gpu psort_emulated emulated defaults key_forms lean sharing surroundings
                   ${kernel_suites} calls)
if(PSORT_SHORT_EMULATION)
  psort_add_emulated(test_emulated_amd psort_emulated_amd emulated_amd ${main_suites})
else()
  psort_add_emulated(test_emulated_amd psort_emulated_amd emulated_amd ${kernel_suites})
endif()
# These are linked last, and would take twice as long to compile with the sanitizers. The library's kernels that they run
# have them.
set_source_files_properties(emulation/calls.cpp emulation/conformance.cpp emulation/differential.cpp
                            emulation/lean.cpp emulation/time_steps.cpp
                            PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)

# The algorithms of backends/group, on fibers.
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
psort_add_objects(test_fibers emulation/fibers.cpp)
psort_add_suite(test_emulation emulation/blocks.cpp emulation/warps.cpp)
target_compile_options(test_emulation PRIVATE ${sanitizers} -O0)
target_link_options(test_emulation PRIVATE ${sanitizers})
target_link_libraries(test_emulation PRIVATE test_main test_fibers)
psort_add_test(emulation_blocks test_emulation --source-file=*blocks.cpp)
psort_add_test(emulation_warps test_emulation --source-file=*warps.cpp)
if(PSORT_SHORT_EMULATION)
  set_property(TEST emulation_blocks emulation_warps APPEND PROPERTY ENVIRONMENT PSORT_TEST_QUICK=1)
endif()
