// Checks the offsets of a segmented sort. In the same pass, it lists each segment that is too long for a warp, either
// as a leaf for the smallest block that holds it or as a subarray to partition.
#include <psort/backends/gpu/partition/sample/sample_sort.hpp>
#include <psort/backends/gpu/plan/checks.hpp>

namespace psort::detail::gpu::sample_sort {
namespace {

// Bad offsets can describe more segments than a list has room for. The call then fails, and no kernel reads the lists.
PSORT_DEVICE void add_leaf(list_counters* counts, short_range* list, u64 room, range part) {
  const u32 place = atomic_add(&counts->length, 1);
  if (place < room) list[place] = short_range::of(part.first, part.size());
}

PSORT_KERNEL(256)
void classify_kernel(segment_check check, work_lists lists) {
  await_previous_kernel();
  const u64 count = check.count;
  for (u64 s = grid_rank(); s <= check.parts.count; s += grid_threads()) {
    const range part = check.segment_before(s);
    if (part.size() <= short_limit) continue;
    if (part.size() <= class_limit(0)) {
      add_leaf(&lists.counts->classes[0], lists.classes[0], class_room(0, count), part);
    } else if (part.size() <= class_limit(1)) {
      add_leaf(&lists.counts->classes[1], lists.classes[1], class_room(1, count), part);
    } else if (part.size() <= lists.capacity) {
      add_leaf(&lists.counts->leaves, lists.leaves, class_room(block_classes, count), part);
    } else {
      lists.add_subarray(0, part.first, part.size(), count / (lists.capacity + 1));
    }
  }
}

}  // namespace

void classify(const launcher& launch, const segment_check& check, const work_lists& lists) {
  launch.chained(classify_kernel, launch.cover(check.parts.count + 1), check, lists);
}

}  // namespace psort::detail::gpu::sample_sort
