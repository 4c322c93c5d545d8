#include <cstddef>
#include <psort/backends/gpu/platform/runtime.hpp>
#include <psort/frontend/region.hpp>

namespace psort::detail {

constinit std::atomic<const kokkos_hooks*> installed_hooks = nullptr;

region::region(const char* operation) : pushed_(installed_hooks) {
  char name[48] = "psort::";
  // strncat would add a tenth to the time of a very short sort.
  for (std::size_t i = sizeof "psort::" - 1; i + 1 < sizeof name && *operation != '\0'; ++i) name[i] = *operation++;
  if (pushed_ != nullptr && !pushed_->push_region(name)) pushed_ = nullptr;
  if constexpr (has_gpu) gpu::platform::push_range(name);
}

region::~region() {
  if constexpr (has_gpu) gpu::platform::pop_range();
  if (pushed_ != nullptr) pushed_->pop_region();
}

}  // namespace psort::detail
