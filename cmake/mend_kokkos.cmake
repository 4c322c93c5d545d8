# Debian 12's Kokkos::kokkos names an include folder that does not exist, which stops any project that links it. This
# points it at the real one, whether the project finds Kokkos before psort or after.
function(psort_mend_kokkos)
  if(NOT TARGET Kokkos::kokkos)
    return()
  endif()
  get_target_property(named Kokkos::kokkos INTERFACE_INCLUDE_DIRECTORIES)
  if(named AND NOT EXISTS "${named}" AND EXISTS "${Kokkos_INCLUDE_DIRS}/Kokkos_Core.hpp")
    file(REAL_PATH "${Kokkos_INCLUDE_DIRS}" real)
    set_target_properties(Kokkos::kokkos PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${real}")
  endif()
endfunction()

psort_mend_kokkos()
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL psort_mend_kokkos)
