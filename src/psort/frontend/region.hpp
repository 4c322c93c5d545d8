// Shows a call by name to profilers: as a range to the GPU's profiler, and as a region to Kokkos Tools.
#pragma once

#include <psort/base/config.hpp>
#include <psort/frontend/kokkos_hooks.hpp>

namespace psort::detail {

class region : immovable {
 public:
  explicit region(const char* operation);
  ~region();

 private:
  const kokkos_hooks* pushed_;
};

// Stands for a region in calls that a host kernel may make for every row, where one would cost too much.
struct no_region {
  explicit no_region(const char* /*operation*/) {}
};

}  // namespace psort::detail
