#include "conformance/merges.hpp"
#include "emulation/device.hpp"

PSORT_CONFORMANCE_COMPARED("par_device", test::emulated_device<false>{12000})

namespace test {
namespace {

using device = emulated_device<false>;

gpu::tuning limits() {
  gpu::emulated::selected_device = gpu::emulated::small_device;
  return gpu::platform::describe_current_device("test").limits;
}

TEST_CASE("the merge sort is stable around each threshold") {
  check_merges<marked_key<u32, 1>>(device{70000}, limits());
  check_merges<marked_key<u32, 8>>(device{60000}, limits());
}

TEST_CASE("the merge sort treats each segment by itself") { check_merged_segments<marked_key<u32, 8>>(device{20000}); }

TEST_CASE("the merge sort loses nothing to a bad comparator") {
  check_bad_merges(device{36000}, limits(), false);
  check_bad_pair_sorts(device{}, {4000, 12000});
  check_lying_unique<marked_key<u32, 8>>(device{10000}, limits());
}

}  // namespace
}  // namespace test
