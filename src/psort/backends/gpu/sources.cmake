# The compiled part of the GPU backend, which is the same on every platform.
file(GLOB_RECURSE PSORT_GPU_SOURCES CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp ${CMAKE_CURRENT_LIST_DIR}/*.cu)
list(FILTER PSORT_GPU_SOURCES EXCLUDE REGEX "/gpu/platform/")
