#include "conformance/tiles.hpp"

#include "device/backend.hpp"

TEST_CASE("tiles") {
  for (const std::size_t count : {3000, 3000000}) test::check_tiles(test::from_host(psort::par_device, count));
}

TEST_CASE("tiles, validated") { test::check_tiles(test::from_host(psort::validated(psort::par_device), 3000)); }
