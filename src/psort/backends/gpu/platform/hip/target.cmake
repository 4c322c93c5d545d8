# Adds the GPU backend to the library, on HIP.
target_sources(psort PRIVATE ${PSORT_GPU_SOURCES} ${CMAKE_CURRENT_LIST_DIR}/../toolkit.cpp ${CMAKE_CURRENT_LIST_DIR}/runtime.cpp)
psort_set_gpu_language(${PSORT_GPU_SOURCES})
target_compile_options(psort PRIVATE ${PSORT_HOST_ONLY})
target_compile_definitions(psort PUBLIC PSORT_HAS_HIP PSORT_WARP_SIZE=${PSORT_WARP_SIZE})
target_compile_features(psort PUBLIC "$<$<BOOL:$<HIP_COMPILER_ID>>:hip_std_20>")
target_link_libraries(psort PUBLIC hip::host)
