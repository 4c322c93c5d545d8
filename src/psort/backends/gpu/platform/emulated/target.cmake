# The library with its GPU backend on the emulated platform, under sanitizers. Only tests link it.
set(folder ${CMAKE_CURRENT_LIST_DIR})

get_target_property(sources psort SOURCES)
list(FILTER sources INCLUDE REGEX "^core/|^backends/host/(memory|team)")
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/)
# CMake gives a .cu file to the CUDA compiler, so each is included by a C++ file.
foreach(source ${PSORT_GPU_SOURCES})
  if(source MATCHES "([^/]*)/([^/]*)\\.cu$")
    set(wrapper ${CMAKE_CURRENT_BINARY_DIR}/emulated/${CMAKE_MATCH_1}_${CMAKE_MATCH_2}.cpp)
    file(CONFIGURE OUTPUT ${wrapper} CONTENT "#include \"${source}\"\n")
    set(source ${wrapper})
  endif()
  list(APPEND sources ${source})
endforeach()

list(APPEND sources ${folder}/fiber.cpp ${folder}/machine.cpp ${folder}/memory.cpp
     ${folder}/runtime.cpp ${folder}/vendor_sort.cpp)
set_source_files_properties(${folder}/fiber.cpp ${folder}/machine.cpp
                            PROPERTIES COMPILE_OPTIONS "-fno-sanitize=all;-O2")

set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
# Each switch of fibers calls AddressSanitizer, which finds its thread's data much faster if it is linked statically.
include(CheckLinkerFlag)
check_linker_flag(CXX "${sanitizers};-static-libasan;-static-libubsan" PSORT_HAS_STATIC_SANITIZERS)

# psort_emulated has warps of 32 lanes. psort_emulated_amd has 64, and the limits of AMD's GPUs.
foreach(target psort_emulated psort_emulated_amd)
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_definitions(${target} PUBLIC PSORT_EMULATED PSORT_ENABLE_ASSERTS)
  # Kernels read one memory as several types, as GPU compilers allow.
  target_compile_options(${target} PUBLIC ${sanitizers} -Og -fno-strict-aliasing)
  target_link_options(${target} PUBLIC ${sanitizers})
  if(PSORT_HAS_STATIC_SANITIZERS)
    target_link_options(${target} PUBLIC -static-libasan -static-libubsan)
  endif()
  psort_add_warnings(${target})
endforeach()
target_compile_definitions(psort_emulated_amd PUBLIC PSORT_WARP_SIZE=64)
# Of the undefined behaviours, only a shift depends on the warp's width, and the other checks double the time to compile.
target_compile_options(psort_emulated_amd PUBLIC -fno-sanitize=undefined -fsanitize=shift)
