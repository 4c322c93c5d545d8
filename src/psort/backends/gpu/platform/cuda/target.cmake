# Adds the GPU backend to the library, on CUDA.
set(sources ../toolkit.cpp memory.cpp runtime.cu vendor_group_sort.cu vendor_sort.cu)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
target_sources(psort PRIVATE ${PSORT_GPU_SOURCES} ${sources})
target_compile_definitions(psort PUBLIC PSORT_HAS_CUDA)
# A Python process may hold another version of the runtime.
if(SKBUILD)
  set(PSORT_RUNTIME_SUFFIX _static)
endif()
target_link_libraries(psort PUBLIC CUDA::cudart${PSORT_RUNTIME_SUFFIX} PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(psort PROPERTIES CUDA_RUNTIME_LIBRARY None)
