# Adds the GPU backend to the library, on CUDA.
set(folder ${CMAKE_CURRENT_LIST_DIR}/src)
target_sources(psort PRIVATE ${PSORT_GPU_SOURCES} ${PSORT_GPU_SOURCE_DIR}/runtime/toolkit.cpp ${folder}/memory.cpp
                             ${folder}/runtime.cu ${folder}/vendor_group_sort.cu ${folder}/vendor_sort.cu)
target_include_directories(psort PRIVATE ${PSORT_GPU_SOURCE_DIR})
target_compile_definitions(psort PUBLIC PSORT_HAS_CUDA)
target_link_libraries(psort PUBLIC CUDA::cudart PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(psort PROPERTIES CUDA_RUNTIME_LIBRARY None)
