# Needs COMPILER, INCLUDES and SOURCE.
list(TRANSFORM INCLUDES PREPEND -I)
foreach(number 1 2 3 4 5)
  execute_process(COMMAND ${COMPILER} -std=c++20 -arch=sm_75 -ptx -o device_case.ptx -DPSORT_HAS_CUDA -DCASE=${number} ${INCLUDES}
                          ${SOURCE} ERROR_VARIABLE output)
  string(REGEX MATCH "error: [^\n]*" first "${output}")
  if(NOT first MATCHES "__host__ function.\"operator|psort: nvcc leaves the arithmetic of std::complex")
    message(SEND_ERROR "case ${number}: expected a call to a host operator, but the first error is \"${first}\"")
  endif()
endforeach()
