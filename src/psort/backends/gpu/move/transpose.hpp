// Copying matrices between two layouts, of which one runs along the rows and the other along the columns.
#pragma once

#include <psort/backends/gpu/runtime/launch.hpp>

namespace psort::detail::gpu {

// Whether the array is a matrix of aligned units whose columns are closer together in memory than its rows.
bool lies_across(const raw_array& rows);

// One of the two lies across.
void transpose(const launcher& launch, const raw_array& from, const raw_array& to, const guard& allowed);

}  // namespace psort::detail::gpu
