// Where random samples come from. No result depends on them, but the path that a sort takes does.
#pragma once

#include <chrono>
#include <psort/base/arithmetic.hpp>

namespace psort::detail {

// It starts from the clock, so that no input is unlucky in every run. A test sets it to replay this thread's calls.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): reading the clock does not throw
inline thread_local u64 sampling_seed = []() noexcept {
  return std::chrono::steady_clock::now().time_since_epoch().count();
}();

inline u32 next_seed() { return static_cast<u32>(scramble(sampling_seed++)); }

}  // namespace psort::detail
