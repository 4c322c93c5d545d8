# A project of its own that uses psort as the README says: from a package, fetched from PSORT_URL, or as the
# subdirectory PSORT_FOLDER. It sets no language standard and no flag, since psort's targets must bring those.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

if(PSORT_URL)
  include(FetchContent)
  FetchContent_Declare(psort GIT_REPOSITORY ${PSORT_URL} GIT_TAG ${PSORT_TAG})
  FetchContent_MakeAvailable(psort)
elseif(PSORT_FOLDER)
  add_subdirectory(${PSORT_FOLDER} psort)
else()
  find_package(psort 0.1 REQUIRED)  # An older version than this, which a newer psort must serve.
  find_package(psort REQUIRED)  # Several parts of a project may each ask for it.
endif()

add_executable(plain plain.cpp)
target_link_libraries(plain PRIVATE psort::psort)

# A .cu file must get C++20 from the target too.
if(psort_HAS_CUDA OR ((PSORT_URL OR PSORT_FOLDER) AND PSORT_ENABLE_CUDA))
  find_package(CUDAToolkit REQUIRED)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
  set(CMAKE_CUDA_ARCHITECTURES 90)
  enable_language(CUDA)
  configure_file(plain.cpp with_cuda.cu COPYONLY)
  add_executable(with_cuda ${CMAKE_CURRENT_BINARY_DIR}/with_cuda.cu)
  target_link_libraries(with_cuda PRIVATE psort::psort)
endif()

find_package(Kokkos QUIET)
if(Kokkos_FOUND)
  add_executable(with_kokkos with_kokkos.cpp)
  target_link_libraries(with_kokkos PRIVATE psort::psort Kokkos::kokkos)
endif()

# NEEDS_MPI says that this psort has MPI, so that a missing target is an error.
if(NEEDS_MPI OR TARGET psort::mpi)
  add_executable(with_mpi with_mpi.cpp)
  target_link_libraries(with_mpi PRIVATE psort::mpi)
  # The program leaves out MPI's C++ bindings, so any need for their library is psort's.
  target_compile_definitions(with_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()
