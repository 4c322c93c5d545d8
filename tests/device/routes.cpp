#include "conformance/routes.hpp"

#include <psort/backends/gpu/platform/runtime.hpp>

#include "conformance/methods.hpp"
#include "device/backend.hpp"

TEST_CASE("routes") {
  test::check_routes(test::from_host(psort::par_device, 0),
                     psort::detail::gpu::platform::describe_current_device("test").limits);
}

TEST_CASE_TEMPLATE("many queries", Key, int, double) {
  const auto limits = psort::detail::gpu::platform::describe_current_device("test").limits;
  test::check_many_queries<Key>(test::from_host(psort::par_device, 0), limits.least_for_search_table + 77);
}

TEST_CASE("rarer methods") {
  const auto backend = test::from_host(psort::par_device, 0);
  test::check_floats_by_value<float>(backend);
  test::check_floats_by_value<double>(backend);
  test::check_orders_of_rows(backend);
  test::check_many_runs(backend, 90000);
  test::check_saved_structures(backend, 1000000);
  if (!test::quick()) test::check_sparse_tail(backend, 12000000);
}
