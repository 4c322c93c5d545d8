#include "conformance/routes.hpp"

#include <psort/backends/gpu/platform/runtime.hpp>

#include "device/backend.hpp"

TEST_CASE("routes") {
  test::check_routes(test::from_host(psort::par_device, 0),
                     psort::detail::gpu::platform::describe_current_device("test").limits);
}
