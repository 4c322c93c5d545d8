// What the library asks of the kernels that compare keys.
#pragma once

#include <cstddef>
#include <psort/backends/gpu/device.hpp>
#include <psort/backends/gpu/merge/compared/plan.hpp>
#include <psort/backends/gpu/runtime/launch.hpp>
#include <psort/base/flat_view.hpp>

namespace psort::detail::gpu {

// Asks for the keys in the guard's active range to be sorted.
struct order_task {
  launcher launch;
  sorter method;
  guard allowed;

  // A group moves no keys. It fills `order`, which is contiguous, with their flat indices in sorted order.
  integer_view order;
  std::byte* spare;  // 8 bytes for each key.

  merge_sort::plan merges;  // For scope::device.
};

}  // namespace psort::detail::gpu
