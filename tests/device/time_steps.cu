#define PSORT_NO_VENDOR_IN_KERNELS
#include "conformance/lean.hpp"
#include "conformance/rebin.hpp"
#include "device/backend.hpp"

TEST_CASE("time steps") {
  for (const std::size_t count : {3000, 300000}) test::check_time_steps(test::from_host(psort::par_device, count));
}

TEST_CASE("time steps, by a launched block") { test::check_time_steps(test::from_host(psort::block, 3000)); }

TEST_CASE("rebin") {
  for (const std::size_t count : {20000, 600000}) test::check_rebin(test::from_host(psort::par_device, count));
  test::check_rebin_errors(psort::par_device,
                           [](const std::vector<int>& values) { return test::device_array(values); });
}

TEST_CASE("sorts in little memory") {
  const auto usual = test::from_host(psort::par_device, 0);
  const test::capped_backend<decltype(usual)> backend{usual, 1 << 20};
  for (test::u64 seed = 0; seed < (test::quick() ? 1 : 6) * test::ways_of_a_lean_sort; ++seed) {
    const test::u64 way = seed % test::ways_of_a_lean_sort;
    const std::size_t n = 50000 + test::mix(seed) % (test::quick() ? 100000 : way == 6 ? 12000000 : 1500000);
    test::lean_sort_agrees(backend, n, static_cast<test::distribution>(seed % test::distributions), seed, way);
  }
}
