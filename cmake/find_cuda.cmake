# Finds nvcc, and enables CUDA for the architectures that the caller or the machine names.

set(PSORT_CUDA_FOUND OFF)
if(NOT DEFINED PSORT_ENABLE_CUDA OR PSORT_ENABLE_CUDA)
  if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    find_program(PSORT_NVCC nvcc PATHS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
    mark_as_advanced(PSORT_NVCC)
    if(PSORT_NVCC)
      set(CMAKE_CUDA_COMPILER "${PSORT_NVCC}" CACHE FILEPATH "The CUDA compiler" FORCE)
    endif()
  endif()
  if(CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX})
    set(PSORT_CUDA_FOUND ON)
  endif()
endif()

# A macro, since enable_language must run at file scope.
macro(psort_enable_cuda)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # The GPUs of this machine; without one, sm_90, whose PTX also serves later GPUs.
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE psort_gpus RESULT_VARIABLE psort_status ERROR_QUIET)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" psort_gpus "${psort_gpus}")
    string(REPLACE "." "" psort_gpus "${psort_gpus}")
    list(REMOVE_DUPLICATES psort_gpus)
    if(NOT psort_status EQUAL 0 OR NOT psort_gpus)
      set(psort_gpus 90)
    endif()
    set(CMAKE_CUDA_ARCHITECTURES "${psort_gpus}" CACHE STRING "CUDA architectures")
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
endmacro()
