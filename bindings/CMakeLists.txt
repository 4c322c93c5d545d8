# psort::c, psort::fortran and the Python package.

# install_pkg_config(<language> <its folder among the headers> <its libraries>)
function(install_pkg_config language pc_folder pc_bindings)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/psort-binding.pc.in psort-${language}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/psort-${language}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

psort_add_library(psort_c c)
target_sources(psort_c PRIVATE c/call.cpp c/host.cpp c/host_types.cpp c/interface.cpp)
if(PSORT_ENABLE_CUDA OR PSORT_ENABLE_HIP)
  target_sources(psort_c PRIVATE c/gpu.cpp)
endif()
target_include_directories(psort_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/c/include>)
target_link_libraries(psort_c PRIVATE psort)
set(targets psort_c)
install(DIRECTORY c/include/psort DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install_pkg_config(c "" -lpsort_c)

if(PSORT_ENABLE_FORTRAN)
  psort_add_library(psort_fortran fortran)
  target_sources(psort_fortran PRIVATE fortran/procedures.cpp fortran/psort.f90)
  set_target_properties(psort_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/modules)
  target_include_directories(psort_fortran PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/modules>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/psort/fortran>)
  # The descriptors are those of the Fortran compiler.
  find_file(PSORT_FORTRAN_DESCRIPTORS ISO_Fortran_binding.h REQUIRED
            HINTS ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES} ${CMAKE_Fortran_IMPLICIT_LINK_DIRECTORIES} PATH_SUFFIXES include)
  mark_as_advanced(PSORT_FORTRAN_DESCRIPTORS)
  configure_file(${PSORT_FORTRAN_DESCRIPTORS} descriptors/ISO_Fortran_binding.h COPYONLY)
  target_include_directories(psort_fortran SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/descriptors)
  target_link_libraries(psort_fortran PRIVATE psort_c)
  list(APPEND targets psort_fortran)
  install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/modules/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/psort/fortran)
  install_pkg_config(fortran /psort/fortran "-lpsort_fortran -lpsort_c")
endif()

set_target_properties(${targets} PROPERTIES INSTALL_RPATH $ORIGIN INTERFACE_COMPILE_FEATURES "")
install(TARGETS ${targets} EXPORT psort INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

if(SKBUILD)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(nanobind CONFIG REQUIRED)
  nanobind_add_module(_core NB_SUPPRESS_WARNINGS python/core.cpp)
  target_compile_features(_core PRIVATE cxx_std_20)
  target_link_libraries(_core PRIVATE psort_c)
  # Other modules of the process may hold psort or the CUDA runtime too.
  target_link_options(_core PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
  psort_add_warnings(_core)
  install(TARGETS _core LIBRARY DESTINATION psort COMPONENT python)
endif()
