#include <psort/backends/gpu/leaf/group_order.cuh>
#include <psort/backends/gpu/leaf/group_sort.hpp>
#include <psort/backends/gpu/platform/vendor_groups.cuh>

namespace psort::detail::gpu {

void find_with_vendor_group(const coded_keys& keys, const order_task& task) {
  if (task.method.who == scope::thread)
    return launch_group_order<scope::thread, group::vendor_thread_algorithm>(keys, task);
  if (task.method.who == scope::warp)
    return launch_group_order<scope::warp, group::vendor_warp_algorithm<0>>(keys, task);
  launch_group_order<scope::block, group::vendor_block_algorithm<default_block_threads, 1>>(keys, task);
}

}  // namespace psort::detail::gpu
