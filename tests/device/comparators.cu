#define PSORT_NO_VENDOR_IN_KERNELS
#include "conformance/merges.hpp"
#include "device/backend.hpp"

PSORT_CONFORMANCE_COMPARED("par_device", test::from_host(psort::par_device, SIZE_MAX))
PSORT_CONFORMANCE_COMPARED("launched seq", test::from_host(psort::seq, 1100))
PSORT_CONFORMANCE_COMPARED("launched warp", test::from_host(psort::warp, 5000))
PSORT_CONFORMANCE_COMPARED("launched block", test::from_host(psort::block, 20000))

namespace test {
namespace {

auto whole_device() { return from_host(psort::par_device, quick() ? 150000 : 1000000); }

// No GPU has another threshold for the merge sort than the default one.
constexpr psort::detail::gpu::tuning limits;

TEST_CASE("the merge sort is stable around each threshold") {
  check_merges<marked_key<u32, 1>>(whole_device(), limits);
  check_merges<marked_key<std::uint16_t, 3>>(whole_device(), limits);
  check_merges<marked_key<u32, 4>>(whole_device(), limits);
  check_merges<marked_key<u32, 8>>(whole_device(), limits);
}

TEST_CASE("the merge sort treats each segment by itself") {
  check_merged_segments<marked_key<u32, 1>>(whole_device());
  check_merged_segments<marked_key<u32, 8>>(whole_device());
}

TEST_CASE("the merge sort loses nothing to a bad comparator") {
  check_bad_merges(whole_device(), limits, !quick());
  check_lying_unique<marked_key<u32, 1>>(whole_device(), limits);
}

}  // namespace
}  // namespace test
