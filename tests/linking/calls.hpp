// The same calls, for g++ and nvcc to compile each in a file of its own. Unoptimised, both leave copies of psort's
// inline functions, and the linker keeps whichever it meets first.
#pragma once

#define PSORT_NO_VENDOR_IN_KERNELS
#include <psort/psort.hpp>

#include "support/gpu.hpp"
#include "support/inputs.hpp"

bool host_compiler_is_right(bool on_device);
bool cuda_compiler_is_right(bool on_device);

namespace {

template <class Array>
bool folds(const Array& keys, const Array& values) {
  psort::sort_by_key(psort::block, psort::descending(keys.span()), values.span());
  return psort::sort_reduce_by_key(psort::par, keys.span(), values.span()) == 3 && keys.read()[0] == 1 &&
         values.read()[2] == 6;
}

inline bool calls_are_right(bool on_device) {
  const std::vector<int> given{3, 1, 3, 2};
  return on_device ? folds(test::device_array(given), test::device_array(given))
                   : folds(test::host_array{given}, test::host_array{given});
}

}  // namespace
