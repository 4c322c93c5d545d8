# What the compiled part of the host backend uses. None of it reaches the caller's files.
target_include_directories(psort PRIVATE ${PROJECT_SOURCE_DIR}/backends/serial/src)

# The radix sort moves the caller's keys and values as unsigned words.
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/src/radix.cpp PROPERTIES COMPILE_OPTIONS -fno-strict-aliasing)

if(PSORT_ENABLE_OPENMP)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  target_link_libraries(psort PRIVATE OpenMP::OpenMP_CXX)
endif()
