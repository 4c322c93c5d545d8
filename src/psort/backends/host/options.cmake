# What the compiled part of the host backend uses. None of it reaches the caller's files.

# These sorts move the caller's keys and values as unsigned words.
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/radix.cpp ${CMAKE_CURRENT_LIST_DIR}/serial/vector_sort.cpp
                            PROPERTIES COMPILE_OPTIONS -fno-strict-aliasing)

if(PSORT_ENABLE_OPENMP)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  # A consumer needs the runtime that psort was built with, whether or not its own compiler has OpenMP.
  set(runtime ${OpenMP_CXX_LIBRARIES})
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    set(runtime ${OpenMP_CXX_LIB_NAMES})
  endif()
  list(TRANSFORM runtime REPLACE ".+" "$<INSTALL_INTERFACE:\\0>")
  target_link_libraries(psort PRIVATE $<BUILD_INTERFACE:OpenMP::OpenMP_CXX> ${runtime})
endif()

if(PSORT_ENABLE_HIGHWAY)
  find_package(hwy CONFIG REQUIRED)
  target_link_libraries(psort PRIVATE hwy::hwy hwy::hwy_contrib)
  set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/serial/vector_sort.cpp
                              PROPERTIES COMPILE_DEFINITIONS PSORT_HAS_HIGHWAY)
endif()
