#define PSORT_NO_VENDOR_IN_KERNELS
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cuda/std/complex>

#include "kernel/backend.cuh"

TEST_CASE("sums are accurate in kernels") {
  test::check_sums<__half, __nv_bfloat16>(test::in_kernel(psort::block, 1000, 0), test::many_floats());
  test::check_sums<__half, __nv_bfloat16>(test::in_kernel(psort::warp, test::lanes, 0), test::many_floats());
  test::check_sums<__half, __nv_bfloat16>(test::in_kernel(psort::seq, 1, 0), test::many_floats());
}

TEST_CASE_TEMPLATE("sums and products of complex numbers", Number, std::complex<float>, cuda::std::complex<double>) {
  const auto folded = [](auto combine) {
    const test::device_array keys(std::vector{1, 1, 1});
    const test::device_array values(std::vector<Number>{{3, 0}, {4, -7}, {7, 4}});
    psort::reduce_by_key(psort::par, keys.span(), values.span(), combine);
    return values.read()[0];
  };
  CHECK((folded(std::plus<>{}) == Number(14, -3)));
  CHECK((folded(std::multiplies<>{}) == Number(168, -99)));
}
