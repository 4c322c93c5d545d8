#include "linking/calls.hpp"

bool host_compiler_is_right(bool on_device) { return calls_are_right(on_device); }
