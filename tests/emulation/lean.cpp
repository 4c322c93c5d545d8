#include "conformance/lean.hpp"

#include "emulation/device.hpp"
#include "support/messages.hpp"

using namespace test;

TEST_CASE("sorts in little memory") {
  const capped_backend<emulated_device<false>> backend{{0}, 36000};
  for (u64 way = 0; way < ways_of_a_lean_sort; ++way)
    lean_sort_agrees(backend, 7001 + 900 * way, static_cast<distribution>((way + 1) % distributions), way, way);
  lean_sort_agrees(backend, 14500, distribution::random, 1, 0);
}

TEST_CASE("a bad bin in little memory changes nothing") {
  std::vector<int> given = random_below<int>(9000, 50, 1);
  given[77] = 50;
  const auto bins = on_emulated(given);
  const auto starts = on_emulated(std::vector<int>(51, 9));
  psort::workspace capped(36000);
  CHECK(error_of([&] { psort::bin_by_key(psort::par_device.with(capped), starts.span(), bins.span()); }) ==
        "psort::bin_by_key: bins[77] is 50, but offsets has room for 50 bins");
  CHECK((bins.values == given && starts.values == std::vector<int>(51, 9)));
}
