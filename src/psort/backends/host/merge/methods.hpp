// The two ways to merge runs, between which merge.cpp chooses.
#pragma once

#include <psort/backends/host/merge/task.hpp>

namespace psort::detail::host {

// Merges adjacent runs, none of which is empty. The result goes to the order if that exists, and else to the target of
// each array, all of which are copy_into.
void merge_by_tiles(thread_team team, const merge_task& task, std::span<const range> runs, const integer_view& order,
                    std::byte* memory);
std::size_t tile_bytes(thread_team team, const merge_task& task);

// Merges the rest of `all` into one of its runs. The task is plain, and the buffer has `widest` bytes for each index.
void merge_by_inserting(thread_team team, const merge_task& task, range all, range run, std::byte* memory,
                        std::byte* buffer);
std::size_t insertion_bytes(thread_team team, const merge_task& task);

// Whether the key at `i` goes before that at `j` in a stable order.
inline bool goes_before(const merge_keys& keys, u64 i, u64 j) {
  return i < j ? !keys.precedes(j, i) : i > j && keys.precedes(i, j);
}

}  // namespace psort::detail::host
