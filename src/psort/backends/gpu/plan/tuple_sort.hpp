// Sorting by built-in keys other than one array of scalars.
#pragma once

#include <psort/backends/gpu/plan/sort_plan.hpp>

namespace psort::detail::gpu {

std::unique_ptr<sort_plan> plan_tuple_sort(const sort_request& wanted, const launcher& launch, bool may_read_sources);

// Whether the keys are a range of bits that the other plans can sort where they are.
bool needs_no_packing(const sort_request& wanted);

}  // namespace psort::detail::gpu
