#include "conformance/routes.hpp"

#include "emulation/device.hpp"

using namespace test;

TEST_CASE("routes") {
  gpu::emulated::selected_device = gpu::emulated::small_device;
  check_routes(emulated_device<false>{0}, gpu::platform::describe_current_device(nullptr).limits);
}

TEST_CASE("explain lists the stages of each call, and touches nothing") {
  gpu::emulated::selected_device = gpu::emulated::small_device;
  const std::vector<int> given = random_below<int>(2000, 200, 1);
  const auto bins = on_emulated(given);
  const auto starts = on_emulated(std::vector<int>(201));
  const auto to = on_emulated(given);
  const auto bin = [&](const auto& policy) { psort::bin_by_key(policy, starts.span(), bins.span()); };
  const std::string text = psort::explain(psort::par, [&](const auto& asking) {
    bin(asking);
    psort::gather(asking, bins.span(), bins.span(), to.span());
    psort::sort(asking, std::vector<int>());
  });
  CHECK(text == "bin_by_key on the device: " + std::to_string(psort::scratch_bytes(psort::par, bin)) +
                    " bytes of temporary memory\n"
                    "  survey: 1 launch\n"
                    "  radix sort: 1 launch, on route all digits\n"
                    "gather on the device: 0 bytes of temporary memory\n"
                    "  check and gather: 1 launch\n"
                    "sort on the host: 0 bytes of temporary memory\n");
  CHECK((bins.values == given && to.values == given));
}
