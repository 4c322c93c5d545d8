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

TEST_CASE("the scratch that a call asks for is enough for its usual plan") {
  gpu::emulated::selected_device = gpu::emulated::small_device;
  constexpr std::size_t n = 6000;
  const auto keys = on_emulated(std::vector<int>(n));
  const auto order = on_emulated(std::vector<int>(n));
  const auto values = on_emulated(std::vector<double>(12 * n));
  const auto column = [&](std::size_t c) { return psort::device_span(values.span().data() + c * n, n); };
  const auto check = [](const auto& call) {
    const auto memory = on_emulated(std::vector<std::byte>(psort::scratch_bytes(psort::par, call)));
    const auto with_scratch = [&](const auto& policy) {
      call(policy.with(psort::scratch{memory.span().data(), memory.values.size()}));
    };
    CHECK(psort::explain(psort::par, with_scratch) == psort::explain(psort::par, call));
  };
  check(
      [&](const auto& p) { psort::permute(p, order.span(), column(0), column(1), column(2), column(3), keys.span()); });
  check([&](const auto& p) { psort::permute(p, order.span(), psort::device_span(values.span().data(), n, 12)); });
  check([&](const auto& p) {
    psort::lower_bound(p, psort::device_span(values.span().data(), 11 * n), column(11), order.span());
  });
}
