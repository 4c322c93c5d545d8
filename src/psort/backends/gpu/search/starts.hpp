// Where each bin starts among sorted keys.
#pragma once

#include <psort/backends/gpu/runtime/launch.hpp>

namespace psort::detail::gpu {

void search_starts(const launcher& launch, const integer_view& sorted, u64 count, const integer_view& starts, u64 bins,
                   const guard& allowed);

}  // namespace psort::detail::gpu
