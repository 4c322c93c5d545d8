#define PSORT_NO_VENDOR_IN_KERNELS
#include "conformance/time_steps.hpp"
#include "device/backend.hpp"

TEST_CASE("time steps") {
  for (const std::size_t count : {3000, 300000}) test::check_time_steps(test::from_host(psort::par_device, count));
}

TEST_CASE("time steps, by a launched block") { test::check_time_steps(test::from_host(psort::block, 3000)); }
