// Restores the macros that prologue.hpp has set aside. It has no include guard.
#pragma pop_macro("A")
#pragma pop_macro("C")
#pragma pop_macro("I")
#pragma pop_macro("N")
#pragma pop_macro("T")
#pragma pop_macro("X")
#pragma pop_macro("Y")
#pragma pop_macro("min")
#pragma pop_macro("max")
#ifdef __clang__
#pragma clang diagnostic pop
#endif
