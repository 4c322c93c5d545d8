#define PSORT_NO_VENDOR_IN_KERNELS
#include "kernel/backend.cuh"

PSORT_CONFORMANCE("block of 96", test::in_kernel(psort::block, 96, 5000))
PSORT_CONFORMANCE("block of 100", test::in_kernel(psort::block, 100, 5000))
PSORT_CONFORMANCE("block of 1,024", test::in_kernel(psort::block, 1024, 20000))
PSORT_CONFORMANCE("block of (1, 128)", test::in_kernel(psort::block, {1, 128}, 5000))
PSORT_CONFORMANCE("block of (8, 16)", test::in_kernel(psort::block, {8, 16}, 5000))
PSORT_CONFORMANCE("block of 5", test::in_kernel(psort::block, 5, 700))
