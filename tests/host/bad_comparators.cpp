#include "conformance/bad_comparators.hpp"

#include "host/backend.hpp"

using test::on_host;

TEST_CASE("bad comparators: par_host") {
  test::check_bad_comparators(on_host(test::with_threads(1), 0), test::lengths_up_to(5000));
  test::check_bad_comparators(on_host(test::with_threads(5), 0), test::lengths_up_to(20000));
}
