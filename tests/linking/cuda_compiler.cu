#include "linking/calls.hpp"

bool cuda_compiler_is_right(bool on_device) {
  if (!on_device) return calls_are_right(false);
  const test::device_array keys(std::vector{1, 3, 2});
  psort::sort(psort::par, psort::ordered_by(keys.span(), std::greater<>{}));
  return calls_are_right(true) && keys.read() == std::vector{3, 2, 1};
}
