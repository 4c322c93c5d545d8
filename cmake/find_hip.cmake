# Enables HIP for the architectures that the caller, its Kokkos or the machine names, and finds their PSORT_WARP_SIZE.

# A macro, since enable_language must run at file scope.
macro(psort_enable_hip)
  psort_kokkos_architecture(psort_gpus HIP "AMD_(GFX[0-9A]+)")
  if(NOT DEFINED CMAKE_HIP_ARCHITECTURES AND psort_gpus)
    set(CMAKE_HIP_ARCHITECTURES "${psort_gpus}" CACHE STRING "HIP architectures")
  endif()
  enable_language(HIP)
  find_package(hip CONFIG REQUIRED HINTS ${CMAKE_HIP_COMPILER_ROCM_ROOT})
  # If hipcc is the C++ compiler too, it would take every file for HIP.
  set(PSORT_HOST_ONLY "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-x c++>")
  # The host plans each launch for one width of a wavefront.
  if(CMAKE_HIP_ARCHITECTURES MATCHES "gfx9" AND CMAKE_HIP_ARCHITECTURES MATCHES "gfx1")
    message(FATAL_ERROR "psort: gfx9 has wavefronts of 64 lanes and later families have 32, so each needs its own build.")
  elseif(CMAKE_HIP_ARCHITECTURES MATCHES "gfx9")
    set(PSORT_WARP_SIZE 64)
  else()
    set(PSORT_WARP_SIZE 32)
  endif()
endmacro()

# psort_set_gpu_language(<sources>...): under HIP, those of them that end in .cu are HIP files.
function(psort_set_gpu_language)
  list(FILTER ARGN INCLUDE REGEX "\\.cu$")
  if(PSORT_ENABLE_HIP AND ARGN)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE HIP)
  endif()
endfunction()
