# cmake -DSOURCE=<psort's sources> -DWORK=<a folder to fill> -DUSABLE=<options> -DSETTINGS=<-D arguments> -P options.cmake
# Configures psort, but builds nothing. Each documented option must be declared, and each of the USABLE ones, whose
# dependencies this machine has, must change what would be built.
cmake_minimum_required(VERSION 3.22)

set(on_where_found PSORT_ENABLE_CUDA PSORT_ENABLE_OPENMP PSORT_ENABLE_MPI PSORT_ENABLE_HIGHWAY)
set(off_by_default PSORT_ENABLE_HIP PSORT_ENABLE_ASSERTS PSORT_BUILD_TESTS PSORT_BUILD_EXAMPLES PSORT_BUILD_BENCHMARKS
                   PSORT_WARNINGS_AS_ERRORS)
list(TRANSFORM on_where_found REPLACE ".+" "-D\\0=OFF" OUTPUT_VARIABLE bare)

# Sets `plan` to the compiler calls and the libraries of the build.
function(configure)
  execute_process(COMMAND ${CMAKE_COMMAND} -S ${SOURCE} -B ${WORK} --graphviz=${WORK}/graph/links
                          -DCMAKE_EXPORT_COMPILE_COMMANDS=ON --no-warn-unused-cli ${SETTINGS} ${ARGN}
                  OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
  file(READ ${WORK}/compile_commands.json commands)
  file(READ ${WORK}/graph/links links)
  set(plan "${commands}${links}" PARENT_SCOPE)
endfunction()

function(expect_in_cache entry)
  file(STRINGS ${WORK}/CMakeCache.txt found REGEX "^${entry}$")
  if(NOT found)
    message(SEND_ERROR "The cache has no ${entry}")
  endif()
endfunction()

file(REMOVE_RECURSE ${WORK})
configure(${bare})
foreach(option IN LISTS on_where_found off_by_default)
  expect_in_cache(${option}:BOOL=OFF)
endforeach()

# Each option stays on for the next, since the benchmarks need the optional parts.
foreach(option IN LISTS on_where_found off_by_default)
  if(NOT option IN_LIST USABLE)
    message(STATUS "${option} is not turned on here")
    continue()
  endif()
  set(earlier_plan "${plan}")
  configure(-D${option}=ON -DCMAKE_CUDA_ARCHITECTURES=89)
  if(plan STREQUAL earlier_plan)
    message(SEND_ERROR "${option} changes nothing")
  elseif(option STREQUAL "PSORT_ENABLE_CUDA" AND NOT plan MATCHES "sm_89")
    message(SEND_ERROR "CMAKE_CUDA_ARCHITECTURES is ignored")
  endif()
endforeach()

# This shows that PSORT_ENABLE_HIP is read, also on a machine without HIP.
execute_process(COMMAND ${CMAKE_COMMAND} -DPSORT_ENABLE_CUDA=ON -DPSORT_ENABLE_HIP=ON ${WORK}
                OUTPUT_QUIET ERROR_VARIABLE refusal)
if(NOT refusal MATCHES "either CUDA or HIP")
  message(SEND_ERROR "PSORT_ENABLE_HIP is not refused beside PSORT_ENABLE_CUDA")
endif()
