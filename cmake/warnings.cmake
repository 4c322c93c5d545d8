# The warnings for psort's own targets. They do not reach its users.
function(psort_add_warnings target)
  set(host -Wall -Wextra -Wshadow)
  if(PSORT_WARNINGS_AS_ERRORS)
    list(APPEND host -Werror)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
  endif()
  list(JOIN host "," joined)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX,HIP>:${host}>"
                                           "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${joined}>")
endfunction()
