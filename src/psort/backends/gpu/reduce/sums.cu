// The fold kernels for sums of built-in numbers, which need no nvcc in the caller's file. Signed integers add as
// unsigned ones do.
#include <psort/backends/gpu/reduce/hash_fold.cuh>
#include <psort/base/float_bits.hpp>

namespace psort::detail::gpu {
namespace {

fold_kernels kernels_for(key_format numbers) {
  if (numbers.exponent == 0)
    return with_unsigned(numbers.bytes, []<class T>(T /*type*/) { return kernels_of<T, sum>(nullptr); });
  if (numbers.bytes == sizeof(double)) return kernels_of<double, sum>(nullptr);
  if (numbers.bytes == sizeof(float)) return kernels_of<float, sum>(nullptr);
  return numbers.exponent == 5 ? kernels_of<float_bits<5>, sum>(nullptr) : kernels_of<float_bits<8>, sum>(nullptr);
}

}  // namespace

fold_kernels sum_kernels(key_format numbers, int parts) {
  fold_kernels kernels = kernels_for(numbers);
  if (parts > 1) return {.runs = kernels.runs, .parts = parts};  // The shortcuts take one number for each key.
  kernels.adds_integers = numbers.exponent == 0;
  kernels.summed = numbers;
  return kernels;
}

}  // namespace psort::detail::gpu
