// What calls would do, as text.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <psort/frontend/dispatch.hpp>
#include <string>

namespace psort {
inline namespace PSORT_COMPILER {

// `call(p)` makes calls from host code with the policy p, which reads and writes no array. Each gets a line with its
// memory and, on a GPU, one for each stage. The wording may change in any release.
template <class Policy, class Call>
std::string explain(const Policy& policy, const Call& call) {
  std::size_t bytes = 0;
  std::string text;
  auto asking = detail::policy_of(policy).template flagged<detail::flag::host_only>();
  asking.memory.query = &bytes;
  asking.memory.stages = &text;
  call(asking);
  return text;
}

}  // namespace PSORT_COMPILER
}  // namespace psort

#include <psort/base/epilogue.hpp>
