// The general way of copy_into: each source is copied to its target, and the plans then work on the targets in place.
#pragma once

#include <psort/backends/gpu/device.hpp>
#include <psort/backends/gpu/runtime/call_scope.hpp>

namespace psort::detail::gpu {

// Queues the copies. If the guard has offsets, only the range that they cover is copied.
void copy_sources(const launcher& launch, std::span<const argument> arguments, const guard& allowed);

// The same before the plan of a sort or a fold. Offsets are checked first, with a verdict in the first word of
// `memory`, which the plan is free to use afterwards. Bins are not: the plan checks them in their target.
void copy_sources(call_scope& scope, const sort_request& wanted, arena memory);

// Does what `scope.execute(plan)` does, and queues the copies before a plan that needs them runs.
template <class Plan>
void execute_on_targets(call_scope& scope, const sort_request& wanted, Plan& plan) {
  scope.execute_steps([&](arena& memory, bool runs) {
    const arena whole = memory;
    plan.lay_out(memory);
    if (!runs) return;
    if (!plan.reads_sources()) copy_sources(scope, wanted, whole);
    plan.run(scope);
  });
}

}  // namespace psort::detail::gpu
