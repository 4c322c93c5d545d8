#define PSORT_NO_VENDOR_IN_KERNELS
#include "device/backend.hpp"

PSORT_CONFORMANCE_COMPARED("par_device", test::from_host(psort::par_device, SIZE_MAX))
PSORT_CONFORMANCE_COMPARED("launched seq", test::from_host(psort::seq, 1100))
PSORT_CONFORMANCE_COMPARED("launched warp", test::from_host(psort::warp, 5000))
PSORT_CONFORMANCE_COMPARED("launched block", test::from_host(psort::block, 20000))
