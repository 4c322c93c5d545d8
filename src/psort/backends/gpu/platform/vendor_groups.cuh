// The toolkit's sorts for a thread, a warp and a block, on the platform of this build.
#pragma once

#include <psort/base/config.hpp>

#ifdef PSORT_HAS_HIP
#include <psort/backends/gpu/platform/hip/vendor_groups.cuh>
#else
#include <psort/backends/gpu/platform/cuda/vendor_groups.cuh>
#endif
