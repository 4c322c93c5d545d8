// What psort asks of Kokkos in code that may not include it. <psort/kokkos.hpp> installs the hooks.
#pragma once

#include <atomic>

namespace psort::detail {

struct kokkos_hooks {
  bool (*push_region)(const char* name);  // Returns whether a tool is listening.
  void (*pop_region)();
  bool (*is_in_host_kernel)();  // One that runs on several threads.
};

extern std::atomic<const kokkos_hooks*> installed_hooks;

inline bool is_in_host_kernel() {
  const kokkos_hooks* hooks = installed_hooks;
  return hooks != nullptr && hooks->is_in_host_kernel();
}

}  // namespace psort::detail
