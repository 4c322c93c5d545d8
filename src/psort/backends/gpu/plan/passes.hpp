// What radix passes can do for one long array, as far as the host knows: which bits they cover, and where they pay.
#pragma once

#include <psort/backends/gpu/partition/radix/radix_sort.hpp>
#include <psort/backends/gpu/plan/choice.hpp>
#include <psort/backends/gpu/plan/problem.hpp>

namespace psort::detail::gpu {

// That of the scalars, or of the one member by which structures are sorted.
key_format format_of_keys(const sort_problem& given);

// The window of all bits that the call lets vary.
digit_map known_window(const sort_problem& given, u32 digit_bits);

bool may_have_passes(const sort_problem& given);

// Says where the passes beat the sample sort, which is fastest on integers without a payload.
void weigh_passes(const sort_problem& given, const radix_sort::state& passes, const tuning& limits, candidates& may);

}  // namespace psort::detail::gpu
