// Finishes elements that the passes have ordered by a prefix. A block orders the keys of a leaf as the sample sort does
// (block_sort.cuh), and then gathers the elements from the spare buffer, which L2 mostly still holds.
#include <psort/backends/gpu/leaf/block_sort.cuh>
#include <psort/backends/gpu/partition/radix/radix_sort.hpp>

namespace psort::detail::gpu::radix_sort {
namespace {

using kind = sample_sort::item_kind<u32, u32, true>;
using sample_sort::leaf_items;

constexpr u32 leaf_threads = element_leaf_threads;

PSORT_DEVICE void sort_leaf(const state& given, sample_sort::short_range where) {
  const sample_sort::leaf_share leaf{{where.count()}};
  const quad* from =
      in_global<const quad>(given.buckets_after(where.in() == sample_sort::source::spare ? 1 : 2).payload) +
      where.first();
  u32 keys[leaf_items] = {};
  leaf.for_each_key(
      [&](int i) { keys[i] = from[leaf.own() + i * warp_size].words[given.format.key_offset / sizeof(u32)]; });
  const extremes<u32> bounds = sample_sort::admit_keys<kind>(leaf, given.narrow_coder, keys);
  sample_sort::order_leaf<kind>(leaf, keys, bounds.high - bounds.low, {given.narrow_coder, bounds.low});
  sync_block();

  constexpr u32 rows = 6;  // Loads in flight.
  const u32 index_mask = sample_sort::abbreviation::of(0U, leaf.count).index_mask();
  quad* to = in_global<quad>(given.home.payload) + where.first();
  PSORT_NO_UNROLL
  for (u32 first = thread_rank(); first < leaf.count; first += rows * leaf_threads) {
    quad held[rows];
    PSORT_UNROLL
    for (u32 k = 0; k < rows; ++k)
      held[k] = from[leaf.stage()[smaller(first + k * leaf_threads, leaf.count - 1)] & index_mask];
    PSORT_UNROLL
    for (u32 k = 0; k < rows; ++k) {
      if (first + k * leaf_threads < leaf.count) to[first + k * leaf_threads] = held[k];
    }
  }
}

PSORT_KERNEL(leaf_threads, 4)
void element_leaves_kernel(PSORT_GRID_CONSTANT state given) {
  if (*given.route != route::prefix) return;
  const sample_sort::work_lists& lists = given.lists;
  u32& next = *shared_at<u32>(sample_sort::leaf_slots_offset);
  if (thread_rank() == 0) *shared_at<bool>(sample_sort::copies_offset) = false;
  for (u32 l = block_index(); l < lists.counts->leaves.length; l = next) {
    const u32 ticket = thread_rank() == 0 ? atomic_add(&lists.counts->leaves.drawn, 1) : 0;
    sort_leaf(given, lists.leaves[l]);
    if (thread_rank() == 0) next = grid_blocks() + ticket;
    sync_block();
  }
}

}  // namespace

void sort_element_leaves(const launcher& launch, const state& given) {
  const std::size_t bytes = sample_sort::leaf_layout{leaf_threads}.bytes<kind>();
  const u32 blocks = launch.resident_blocks(reinterpret_cast<const void*>(element_leaves_kernel), leaf_threads, bytes);
  launch(element_leaves_kernel, {blocks, leaf_threads, bytes}, given);
}

}  // namespace psort::detail::gpu::radix_sort
