# The warnings for psort's own targets. They do not reach its users.
function(psort_add_warnings target)
  set(host -Wall -Wextra -Wshadow)
  set(by_gfortran -Wall -Wextra -Wno-compare-reals -std=f2018)
  set(by_nvcc "$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>")
  if(PSORT_WARNINGS_AS_ERRORS)
    list(APPEND host -Werror)
    list(APPEND by_gfortran -Werror)
    target_compile_options(${target} PRIVATE $<${by_nvcc}:-Werror=all-warnings>)
  endif()
  list(JOIN host "," joined)
  target_compile_options(${target} PRIVATE "$<$<NOT:$<OR:${by_nvcc},$<COMPILE_LANGUAGE:Fortran>>>:${host}>"
                         "$<${by_nvcc}:-Xcompiler=${joined}>" "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:${by_gfortran}>")
endfunction()
