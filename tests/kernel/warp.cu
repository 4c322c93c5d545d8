#define PSORT_NO_VENDOR_IN_KERNELS
#include "kernel/backend.cuh"

PSORT_CONFORMANCE("warp", test::in_kernel(psort::warp, 32, 5000))
PSORT_CONFORMANCE("the last warp of 1,024 threads", test::in_kernel(psort::warp, {8, 16, 8}, 700, 992))
PSORT_CONFORMANCE("a last warp of 11 lanes", test::in_kernel(psort::warp, 43, 700, 32))
