// Merges sorted runs stably. Neighbours that are in order count as one run, and the runs then choose the method:
//
// - If one run has nearly all the elements, the others are inserted into it (insertions.cpp).
// - Up to 128 runs are merged a tile at a time (tiles.cpp).
// - More runs are sorted, which gives the same result sooner.
//
// No array changes in place before the last comparison, so a comparator that throws loses nothing.
#include <algorithm>
#include <atomic>
#include <psort/backends/host/memory.hpp>
#include <psort/backends/host/merge/methods.hpp>
#include <psort/backends/host/order.hpp>
#include <psort/base/fault.hpp>
#include <psort/operations/move.hpp>

namespace psort::detail::host {
namespace {

// Whether each element can go to its target as soon as its place is known.
bool only_copies(const merge_task& task) {
  const auto is_in_place = [](const argument& item) { return is_moved(item.purpose) && !item.source.exists(); };
  return task.is_plain && std::ranges::none_of(task.arguments, is_in_place);
}

// The sizes of the three parts of the memory.
struct layout {
  std::size_t order;
  std::size_t work;
  std::size_t buffer;  // It also serves the sort of many runs.

  layout(thread_team team, const merge_task& task) {
    const std::size_t length = task.runs.length;
    const bool may_sort = task.runs.count > most_tiled_runs;
    order = may_sort || !only_copies(task) ? aligned(length * host::index_bytes(length)) : 0;
    work = larger(tile_bytes(team, task), task.is_plain ? insertion_bytes(team, task) : 0);
    buffer = larger(aligned(length * task.widest), may_sort ? task.keys.sort_bytes(team, length) : 0);
  }
};

struct run_list {
  range first[most_tiled_runs];
  std::size_t count = 0;
  range longest{};

  explicit run_list(const merge_task& task) {
    range open{task.runs.start(0), task.runs.start(0)};
    for (u64 s = 0; s < task.runs.count; ++s) {
      const range run = task.runs.at(s);
      if (run.size() == 0) continue;
      if (open.size() == 0 || task.keys.precedes(run.first, run.first - 1)) {
        open.first = run.first;
        ++count;
      }
      open.last = run.last;
      if (count <= most_tiled_runs) first[count - 1] = open;
      if (open.size() > longest.size()) longest = open;
    }
  }
};

range extent_of(const segments& runs) { return {runs.start(0), runs.start(runs.count)}; }

}  // namespace

std::size_t merge_bytes(thread_team team, const merge_task& task) {
  const layout sizes(team, task);
  return sizes.order + sizes.work + sizes.buffer;
}

void check_runs(const char* operation, thread_team team, const merge_task& task) {
  const segments& runs = task.runs;
  const range all = extent_of(runs);
  std::atomic<u64> descent = all.last;
  team.share(all.size(), [&](std::size_t first, std::size_t last) {
    const range own{all.first + first, all.first + last};
    u64 s = partition_point(u64{0}, runs.count, [&](u64 run) { return runs.start(run + 1) <= own.first; });
    for (; s < runs.count && runs.start(s) < own.last; ++s) {
      const range part{larger(runs.start(s), own.first), smaller(runs.start(s + 1), own.last + 1)};
      const u64 found = task.keys.first_descent(part);
      if (found == part.last) continue;
      for (u64 seen = descent; found < seen && !descent.compare_exchange_weak(seen, found);) {
      }
      return;
    }
  });
  if (descent < all.last) throw_fault(operation, run_out_of_order(descent));
}

merge_result merge(thread_team team, const merge_task& task, std::byte* memory) {
  const range all = extent_of(task.runs);
  if (all.size() == 0) return {};
  const layout sizes(team, task);
  std::byte* const work = memory + sizes.order;
  merge_result result{dense_integers(memory, host::index_bytes(task.runs.length)), work + sizes.work};
  const run_list runs(task);

  if (task.is_plain && all.size() - runs.longest.size() <= most_inserted(all.size())) {
    merge_by_inserting(team, task, all, runs.longest, work, result.buffer);
    return {};
  }
  if (runs.count <= most_tiled_runs) {
    if (only_copies(task)) result = {};
    merge_by_tiles(team, task, {runs.first, runs.count}, result.order, work);
    return result;
  }
  auto* const list = reinterpret_cast<u64*>(result.buffer);
  team.for_each(all.size(), [=](std::size_t i) { list[i] = all.first + i; });
  task.keys.sort(team, all.size(), result.buffer);
  team.for_each(all.size(), [=](std::size_t i) { result.order.store(i, list[i] - all.first); });
  return result;
}

}  // namespace psort::detail::host
