#include "conformance/time_steps.hpp"

#include "conformance/rebin.hpp"
#include "conformance/tiles.hpp"
#include "emulation/device.hpp"

TEST_CASE("time steps") { test::check_time_steps(test::emulated_device<false>{24000}); }

TEST_CASE("tiles") { test::check_tiles(test::emulated_device<false>{24000}); }

TEST_CASE("rebin") {
  test::check_rebin(test::emulated_device<false>{18000});
  test::check_rebin_errors(psort::par_device, [](const std::vector<int>& values) { return test::on_emulated(values); });
}
