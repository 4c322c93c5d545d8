# The tests that need a GPU. Without one they are built, and report that they were skipped.
psort_add_objects(test_gpu_main support/main.cpp)
target_compile_definitions(test_gpu_main PRIVATE PSORT_TEST_NEEDS_GPU)
target_compile_options(test_gpu_main PRIVATE -Og)

psort_add_suite(test_device device/calls.cpp device/comparators.cu device/containers.cu device/huge.cu
                device/key_forms.cu device/large.cu device/large_folds.cu device/launched_groups.cpp
                device/long_arrays.cu device/par_device.cpp device/routes.cpp device/streams.cu device/tiles.cpp device/time_steps.cu differential/device.cu)
set_source_files_properties(device/par_device.cpp PROPERTIES COMPILE_DEFINITIONS PSORT_TEST_HALF_TYPES)
if(PSORT_ENABLE_HIP)
  set_source_files_properties(device/par_device.cpp PROPERTIES LANGUAGE HIP)  # hip_bf16.h is not plain C++.
endif()
target_link_libraries(test_device PRIVATE test_gpu_main)
psort_add_test(device test_device --test-case-exclude=huge*)
psort_add_test(device_huge test_device --test-case=huge*)
# Both look at how much of the GPU's memory is free.
set_tests_properties(device device_huge PROPERTIES RUN_SERIAL ON)
# In a process of its own, where no earlier case has configured the kernels.
psort_add_test(device_first_call test_device --test-case=*pending*)
psort_add_test(device_routes_in_64_kib test_device --test-case=routes)
set_tests_properties(device_routes_in_64_kib PROPERTIES ENVIRONMENT PSORT_TUNE_AS=sm_75)

psort_add_suite(test_device_faults faults/device.cpp)
target_link_libraries(test_device_faults PRIVATE test_gpu_main test_allocations)
psort_add_test(device_faults test_device_faults)

psort_add_suite(test_kernel kernel/bad_comparators.cu kernel/block.cu kernel/key_forms.cu kernel/known_shapes.cu
                kernel/memory_kinds.cu kernel/seq.cu kernel/vendor.cu kernel/warp.cu)
target_link_libraries(test_kernel PRIVATE test_gpu_main)
psort_add_test(kernel test_kernel)
add_dependencies(report_programs test_device test_kernel)

# These instantiate the suite of kernel/warp.cu again, so a check reads their cases as templates.
if(PSORT_ONLY_CHECK_KERNELS)
  set_source_files_properties(kernel/block.cu kernel/seq.cu PROPERTIES COMPILE_DEFINITIONS DOCTEST_CONFIG_DISABLE)
endif()

psort_add_suite(test_traps kernel/traps.cu)
foreach(case "lengths:length 3 instead of 4" "aliasing:share memory" "offsets:the offset 5 is not in"
             "bins:the bin 3 is not in" "index:the index 5 is not in" "repeat:repeats an index"
             "warps:works on one array together" "threads:works on one array together")
  string(REPLACE ":" ";" case "${case}")
  list(POP_FRONT case name)
  psort_add_test(trap_${name} test_traps ${name})
  set_tests_properties(trap_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${case}.*trapped")
endforeach()

if(PSORT_ENABLE_MPI)
  psort_add_suite(test_mpi_device mpi/main.cpp mpi/device.cu)
  target_compile_definitions(test_mpi_device PRIVATE PSORT_TEST_NEEDS_GPU)
  target_link_libraries(test_mpi_device PRIVATE psort::mpi)
  foreach(ranks 1 2 3 4 7)
    psort_add_mpi_test(mpi_device_${ranks} ${ranks} test_mpi_device)
  endforeach()
endif()

psort_add_suite(test_sharing sharing/busy.cu sharing/graphs.cpp sharing/lifetime.cpp)
target_link_libraries(test_sharing PRIVATE test_gpu_main ${CMAKE_DL_LIBS})
psort_add_test(sharing_threads test_sharing --test-case=threads*)
psort_add_test(sharing_reset test_sharing --test-case=reset*)
psort_add_test(sharing test_sharing --source-file-exclude=*lifetime.cpp)
# It too looks at the free memory, and each of its streams needs a queue of its own.
set_tests_properties(sharing PROPERTIES RUN_SERIAL ON ENVIRONMENT "CUDA_DEVICE_MAX_CONNECTIONS=32;GPU_MAX_HW_QUEUES=16")

# These need CUDA's driver, its types and the messages of nvcc.
if(PSORT_ENABLE_CUDA)
  target_sources(test_sharing PRIVATE sharing/runtime.cu)
  target_sources(test_kernel PRIVATE kernel/sums.cu)
  psort_add_test(compile_errors_device ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CUDA_COMPILER}
                 "-DINCLUDES=$<JOIN:$<TARGET_PROPERTY:psort,INTERFACE_INCLUDE_DIRECTORIES>,$<SEMICOLON>>"
                 -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/compile_errors/device_cases.cu
                 -P ${CMAKE_CURRENT_SOURCE_DIR}/compile_errors/device_check.cmake)
endif()
