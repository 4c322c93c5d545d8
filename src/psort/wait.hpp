// Waiting for asynchronous calls, and hearing of their errors.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <psort/backends/gpu/device.hpp>
#include <psort/policy.hpp>

namespace psort {

// Synchronises the policy's stream, then throws the first error in the contents of a call that was queued or captured
// on it, and clears that error. Calls of a policy without a stream have finished already.
template <class Policy>
void wait(const Policy& policy) {
  [[maybe_unused]] const auto resolved = detail::policy_of(policy);
  if constexpr (detail::has_gpu) {
    if (resolved.where.asynchronous) detail::gpu::synchronize("wait", resolved.where);
  }
}

}  // namespace psort

#include <psort/base/epilogue.hpp>
