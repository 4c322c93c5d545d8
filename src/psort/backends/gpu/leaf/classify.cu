// Checks the segments of a sort. In the same pass, it lists each segment that is too long for a warp, either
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

// Returns a listed segment, or none if it is bad.
PSORT_DEVICE range mark_listed(const segment_check& check, const begin_marks& marks, u64 s) {
  const range part = check.parts.at(s);
  fault found = check_listed(s, part.first, part.last, check.count, check.bound);
  if (found.kind == fault_kind::none && part.size() > 0) {
    // Few words hold the coarse marks, so of neighbours in the list only the first sets theirs.
    const range before = s > 0 ? check.parts.at(s - 1) : range{0, 0};
    if (before.size() == 0 || before.first / 1024 != part.first / 1024)
      atomic_or(marks.coarse + part.first / 32768, 1U << part.first / 1024 % 32);
    if ((atomic_or(marks.fine + part.first / 32, 1U << part.first % 32) >> part.first % 32 & 1) != 0)
      found = segments_overlap(part.first);
  }
  if (found.kind == fault_kind::none) return part;
  check.report.raise(found, (found.kind == fault_kind::end_outside ? check.parts.ends : check.parts.offsets).is_signed);
  return {0, 0};
}

// Segments are disjoint if none begins within another. So many threads share each.
PSORT_DEVICE void check_overlap(const segment_check& check, const begin_marks& marks, u32 sharing) {
  if (load_relaxed(check.report.failed) != 0) return;
  for (u64 s = grid_rank() / sharing; s < check.parts.count; s += grid_threads() / sharing) {
    const range all = check.parts.at(s);
    const u64 share = round_up(divide_up(all.size(), sharing), 32);
    const u64 begin = all.first + 1 + thread_rank() % sharing * share;
    const range part{begin, smaller(begin + share, all.last)};
    for (u64 place = part.first; place < part.last;) {
      if (place % 1024 == 0) {
        const u32 later = marks.coarse[place / 32768] >> place / 1024 % 32;
        place = later == 0 ? round_up(place + 1, 32768) : place + u64{1024} * lowest_bit(later);
        if (later == 0 || place >= part.last) continue;
      }
      const u32 later = marks.fine[place / 32] >> place % 32;
      if (later != 0 && place + lowest_bit(later) < part.last)
        return check.report.raise(segments_overlap(place + lowest_bit(later)), false);
      place = round_up(place + 1, 32);
    }
  }
}

PSORT_KERNEL(256)
void overlap_kernel(segment_check check, begin_marks marks, u32 sharing) {
  await_previous_kernel();
  check_overlap(check, marks, sharing);
}

// A lone block also clears so many words before, and checks the overlap afterwards.
PSORT_KERNEL(1024)
void classify_kernel(segment_check check, work_lists lists, begin_marks marks, const u32* skip, u32 cleared_words,
                     u32 sharing) {
  await_previous_kernel();
  for (u32 w = thread_rank(); w < cleared_words; w += block_size()) reinterpret_cast<u32*>(lists.counts)[w] = 0;
  sync_block();
  if (skip != nullptr && *skip != 0) return;
  const u64 count = check.count;
  const bool is_listed = check.parts.ends.exists();
  for (u64 s = grid_rank(); s < check.parts.count + (is_listed ? 0 : 1); s += grid_threads()) {
    const range part = is_listed ? mark_listed(check, marks, s) : check.segment_before(s);
    if (part.size() <= short_limit) continue;
    if (part.size() <= class_limit(0) && lists.classes[0] != nullptr) {
      add_leaf(&lists.counts->classes[0], lists.classes[0], class_room(0, count), part);
    } else if (part.size() <= class_limit(1) && lists.classes[1] != nullptr) {
      add_leaf(&lists.counts->classes[1], lists.classes[1], class_room(1, count), part);
    } else if (part.size() <= lists.capacity) {
      add_leaf(&lists.counts->leaves, lists.leaves, lists.leaves_per_level, part);
    } else {
      lists.add_subarray(0, part.first, part.size(), count / (lists.capacity + 1));
    }
  }
  sync_block();
  if (is_listed && cleared_words > 0) check_overlap(check, marks, sharing);
}

}  // namespace

void classify(const launcher& launch, const segment_check& check, const work_lists& lists, const begin_marks& marks,
              std::size_t cleared_bytes, const u32* skip) {
  const u64 segments = check.parts.count;
  const auto sharing = static_cast<u32>(smaller(power_of_two_at_most(check.count / larger(segments, 1) / 16), 32));
  const auto words = static_cast<u32>(smaller(cleared_bytes / sizeof(u32), ~0U));
  const bool is_listed = check.parts.ends.exists();
  if (const launch_shape shape = launch.alone_or_cover(is_listed ? larger(segments, words) : segments);
      shape.blocks == 1) {
    const auto fitting = static_cast<u32>(power_of_two_at_most(larger(shape.threads / larger(segments, 1), 1)));
    return launch.chained(classify_kernel, shape, check, lists, marks, skip, words, smaller(sharing, fitting));
  }
  launch.clear(lists.counts, cleared_bytes);
  launch.chained(classify_kernel, launch.cover(segments + 1), check, lists, marks, skip, 0, 0);
  if (is_listed) launch.chained(overlap_kernel, launch.cover(segments * sharing), check, marks, sharing);
}

}  // namespace psort::detail::gpu::sample_sort
