# psort_kokkos_architecture(<result> <CUDA or HIP> <pattern>): the architecture of the project's Kokkos, if it has one.
# A Kokkos that was found names it. One that is a part of the project has only its option, Kokkos_ARCH_<pattern>.
function(psort_kokkos_architecture result toolkit pattern)
  set(found "${Kokkos_${toolkit}_ARCHITECTURES}")
  get_cmake_property(variables VARIABLES)
  list(FILTER variables INCLUDE REGEX "^Kokkos_ARCH_")
  foreach(name IN LISTS variables)
    if(NOT found AND ${name} AND name MATCHES "^Kokkos_ARCH_${pattern}(_APU)?$")
      string(REGEX MATCH "(GFX)?[0-9][0-9A]+" found "${name}")
      string(TOLOWER "${found}" found)
    endif()
  endforeach()
  set(${result} "${found}" PARENT_SCOPE)
endfunction()
