// Each public header includes this first, and epilogue.hpp last. In between, the macros that programs and system
// headers commonly define, such as I from <complex.h>, are set aside. It has no include guard.
#if __cplusplus < 202002L
#error "psort: C++20 is needed; compile with -std=c++20."
#include <psort_stops_here_without_cpp20>
#endif

// Clang warns if it does not unroll a loop as psort asks, which only costs speed.
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wpass-failed"
#endif

#pragma push_macro("A")
#undef A
#pragma push_macro("C")
#undef C
#pragma push_macro("I")
#undef I
#pragma push_macro("N")
#undef N
#pragma push_macro("T")
#undef T
#pragma push_macro("X")
#undef X
#pragma push_macro("Y")
#undef Y
#pragma push_macro("min")
#undef min
#pragma push_macro("max")
#undef max
