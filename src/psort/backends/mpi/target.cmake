# psort::mpi: a library of its own, so that psort itself never needs MPI.
find_package(MPI REQUIRED COMPONENTS CXX)

set(sources buffers.cpp exchange.cpp global_sort.cpp ranks.cpp shares.cpp splitters.cpp)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
psort_add_library(psort_mpi mpi)
target_sources(psort_mpi PRIVATE ${sources})
target_link_libraries(psort_mpi PUBLIC psort MPI::MPI_CXX)
# Only MPI's C library is needed. Open MPI 4 would bring in its C++ bindings, which Open MPI 5 lacks.
target_compile_definitions(psort_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_options(psort_mpi PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--as-needed>)
