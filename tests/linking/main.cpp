// With an argument, runs on device data.
#include "support/gpu.hpp"

bool host_compiler_is_right(bool on_device);
bool cuda_compiler_is_right(bool on_device);

int main(int argc, char** /*argv*/) {
  const bool on_device = argc > 1;
  if (on_device && !test::has_gpu()) return test::skipped;
  return host_compiler_is_right(on_device) && cuda_compiler_is_right(on_device) ? 0 : 1;
}
