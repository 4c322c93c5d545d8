#include "conformance/memory.hpp"
#include "faults/operations.hpp"
#include "support/gpu.hpp"

namespace {

constexpr auto make = [](const std::vector<int>& values) { return test::device_array(values); };

test::counting_pool<decltype(make)> pool{make};

struct failing_pool {
  explicit failing_pool(int after) { pool.until_failure = after; }
  ~failing_pool() {
    pool.until_failure = -1;
    CHECK(pool.lent.empty());
    pool.blocks.clear();
  }

  bool fired() const { return pool.until_failure == 0; }
};

}  // namespace

TEST_CASE("each allocation of a call on device data fails in turn") {
  const auto stream = test::make_stream();
  test::check_failing_allocations<failing_pool>(psort::par_device.with(pool), make);
  test::check_failing_allocations<test::failing_allocation>(psort::par_device, make);
  test::check_failing_allocations<failing_pool>(psort::block.on(stream.get()).with(pool), make);
}

TEST_CASE("10,000 calls on the device leak nothing") {
  test::check_no_leaks(psort::par_device, make,
                       [] { return std::pair(test::free_device_bytes(), test::live_allocations()); });
}
