#include "device/backend.hpp"

PSORT_CONFORMANCE_BUILT_IN("par_device", test::from_host<true>(psort::par_device, SIZE_MAX))
PSORT_CONFORMANCE_BUILT_IN("vendor(par) on a stream",
                           test::from_host<true>(psort::vendor(psort::par.on(cudaStreamPerThread)), 100000))

TEST_CASE("a few very wide rows") { test::check_wide_rows(test::from_host(psort::par_device, SIZE_MAX), 130000); }

TEST_CASE("sums are accurate on the device") {
  using psort::detail::vendor_bfloat16;
  using psort::detail::vendor_half;
  const auto whole = test::from_host(psort::par_device, 0);
  test::check_sums<vendor_half, vendor_bfloat16>(whole, test::many_floats());
  test::check_sorted_sums(whole, test::many_floats());
  test::check_sorted_sums(test::from_host(psort::vendor(psort::par_device), 0), test::many_floats());
  test::check_sums(test::from_host(psort::block, 0), test::many_floats());
}
