#define PSORT_NO_VENDOR_IN_KERNELS
#include "kernel/backend.cuh"

using test::lanes;

PSORT_CONFORMANCE("warp", test::in_kernel(psort::warp, lanes, 5000))
PSORT_CONFORMANCE("the last warp of 1,024 threads", test::in_kernel(psort::warp, {8, 16, 8}, 700, 1024 - lanes))
PSORT_CONFORMANCE("a last warp of 11 lanes", test::in_kernel(psort::warp, lanes + 11, 700, lanes))
