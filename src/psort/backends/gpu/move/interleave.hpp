// Turns the plain order of bins into the interleaved one.
#pragma once

#include <psort/backends/gpu/runtime/launch.hpp>
#include <psort/operations/interleave.hpp>

namespace psort::detail::gpu {

void interleave(const launcher& launch, const interleaving& task, u64 count, const guard& allowed);

}  // namespace psort::detail::gpu
