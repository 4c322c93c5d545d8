// The emulated platform has no toolkit. The standard library stands in for its radix sort, so that the steps around
// that sort are tested, and psort's own algorithm stands in for its group sorts.
#include <algorithm>
#include <numeric>
#include <psort/backends/gpu/leaf/group_sort.hpp>
#include <psort/backends/gpu/platform/vendor_sort.hpp>
#include <utility>
#include <vector>

namespace psort::detail::gpu {

void vendor_sort(const launcher& /*launch*/, vendor_buffers& buffers, u64 count) {
  if (buffers.temporary == nullptr) {
    buffers.temporary_bytes = 1;
    return;
  }
  std::vector<u64> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](u64 i) { return buffers.codes.load(i); });
  const auto move_to_spare = [&](integer_view& array, std::byte* spare) {
    const integer_view from = array;
    array.place.data = spare;
    for (u64 i = 0; i < count; ++i) array.store(i, from.load(order[i]));
  };
  move_to_spare(buffers.codes, buffers.spare_codes);
  if (buffers.indices.bytes > 0) move_to_spare(buffers.indices, buffers.spare_indices);
}

void find_with_vendor_group(const coded_keys& keys, const order_task& task) { find_with_group(keys, task); }

}  // namespace psort::detail::gpu
