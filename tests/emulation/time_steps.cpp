#include "conformance/time_steps.hpp"

#include "conformance/tiles.hpp"
#include "emulation/device.hpp"

TEST_CASE("time steps") { test::check_time_steps(test::emulated_device<false>{24000}); }

TEST_CASE("tiles") { test::check_tiles(test::emulated_device<false>{24000}); }
