#include "faults/operations.hpp"

namespace {

constexpr auto make = [](const std::vector<int>& values) { return test::host_array{values}; };

}  // namespace

TEST_CASE("each allocation on the host fails in turn") {
  test::check_failing_allocations<test::failing_allocation>(psort::par_host, make);
  test::check_failing_allocations<test::failing_allocation>(psort::reference, make);
}

TEST_CASE("10,000 calls on the host leak nothing") {
  test::check_no_leaks(psort::par_host, make, test::live_allocations);
}
