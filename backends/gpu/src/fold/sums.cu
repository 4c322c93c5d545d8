// The fold kernels for sums of built-in numbers, which need no nvcc in the caller's file. Signed integers add as
// unsigned ones do.
#include <psort/backends/gpu/fold/hash_fold.cuh>

namespace psort::detail::gpu {

fold_kernels sum_kernels(key_format numbers) {
  auto kernels = with_unsigned(numbers.bytes, []<class T>(T /*type*/) { return kernels_of<T, sum>(nullptr); });
  if (numbers.exponent > 0)
    kernels = numbers.bytes == 8 ? kernels_of<double, sum>(nullptr) : kernels_of<float, sum>(nullptr);
  kernels.adds_integers = numbers.exponent == 0;
  kernels.summed = numbers;
  return kernels;
}

}  // namespace psort::detail::gpu
