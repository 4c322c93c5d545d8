// Where each bin starts among sorted keys.
#pragma once

#include <psort/backends/gpu/runtime/launch.hpp>

namespace psort::detail::gpu {

inline constexpr u32 searched_rows = 8;  // The bins that a thread searches at once.

void search_starts(const launcher& launch, const integer_view& sorted, u64 count, const integer_view& starts, u64 bins,
                   const guard& allowed);

}  // namespace psort::detail::gpu
