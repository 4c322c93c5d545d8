#include <psort/backends/gpu/leaf/group_order.cuh>
#include <psort/backends/gpu/leaf/group_sort.hpp>

namespace psort::detail::gpu {

void find_with_group(const coded_keys& keys, const order_task& task) {
  if (task.method.who == scope::thread) return launch_group_order<scope::thread>(keys, task);
  if (task.method.who == scope::warp) return launch_group_order<scope::warp>(keys, task);
  launch_group_order<scope::block>(keys, task);
}

}  // namespace psort::detail::gpu
