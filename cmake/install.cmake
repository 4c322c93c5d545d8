# Installs the library with what find_package(psort) needs.
include(CMakePackageConfigHelpers)

set(destination ${CMAKE_INSTALL_LIBDIR}/cmake/psort)
install(TARGETS psort EXPORT psort INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT psort NAMESPACE psort:: FILE psortTargets.cmake DESTINATION ${destination})
if(PSORT_ENABLE_MPI)
  install(TARGETS psort_mpi EXPORT psort_mpi INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT psort_mpi NAMESPACE psort:: FILE psortMpiTargets.cmake DESTINATION ${destination})
  set_target_properties(psort_mpi PROPERTIES INSTALL_RPATH $ORIGIN)
endif()
configure_package_config_file(cmake/psortConfig.cmake.in psortConfig.cmake INSTALL_DESTINATION ${destination})
write_basic_package_version_file(psortConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/psortConfig.cmake ${PROJECT_BINARY_DIR}/psortConfigVersion.cmake
              cmake/mend_kokkos.cmake DESTINATION ${destination})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR "")
  include(CPack)
endif()

include(cmake/mend_kokkos.cmake)
