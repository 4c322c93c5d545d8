#define PSORT_NO_VENDOR_IN_KERNELS
#include "kernel/backend.cuh"

PSORT_CONFORMANCE("seq", test::in_kernel_with_scratch(psort::seq, 1, 1100, 200))

TEST_CASE("seq: a row of 5,000") {
  const auto keys = test::array_of(test::make_keys<unsigned>(test::distribution::duplicates, 5000, 1));
  test::agree(test::in_kernel(psort::seq, 1, 0), test::sort_all<>{}, keys, test::array<unsigned>({5000}));
}
