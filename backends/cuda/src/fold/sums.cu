// The folds that need no nvcc in the caller's file. Signed integers add as unsigned ones do.
#include <psort/backends/cuda/fold_few.cuh>

namespace psort::detail::cuda {

folder sum_folder(key_format numbers) {
  if (numbers.exponent > 0)
    return numbers.bytes == 8 ? folder_of<double, sum>(nullptr) : folder_of<float, sum>(nullptr);
  folder kernels = numbers.bytes == 8   ? folder_of<u64, sum>(nullptr)
                   : numbers.bytes == 4 ? folder_of<u32, sum>(nullptr)
                   : numbers.bytes == 2 ? folder_of<u16, sum>(nullptr)
                                        : folder_of<u8, sum>(nullptr);
  kernels.adds_integers = true;
  return kernels;
}

}  // namespace psort::detail::cuda
