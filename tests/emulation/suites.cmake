# The GPU's kernels on the emulated platform, which need no GPU and no GPU compiler.
include(${PROJECT_SOURCE_DIR}/backends/gpu/platform/emulated/target.cmake)

set(suites calls comparators conformance defaults differential key_forms methods orderly sharing surroundings)
list(TRANSFORM suites REPLACE ".+" "emulation/\\0.cpp" OUTPUT_VARIABLE sources)
add_executable(test_emulated_gpu ${sources})
target_include_directories(test_emulated_gpu PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_emulated_gpu PRIVATE psort_emulated test_main doctest::doctest Threads::Threads)
psort_add_warnings(test_emulated_gpu)
# These two hold no kernel, and would take twice as long to compile with the sanitizers.
set_source_files_properties(emulation/calls.cpp emulation/conformance.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
foreach(suite ${suites})
  psort_add_test(emulated_${suite} test_emulated_gpu --source-file=*/${suite}.cpp)
endforeach()
