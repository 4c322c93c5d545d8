// The second step of the near sort for buckets between splitters: a block gathers the keys of one, and sorts them as a
// leaf. Their sources wait meanwhile in global memory, which L2 holds.
#include <psort/backends/gpu/leaf/block_sort.cuh>
#include <psort/backends/gpu/partition/near/runs.cuh>

namespace psort::detail::gpu::near_sort {
namespace {

using sample_sort::leaf_items;

template <class Word>
using kind = sample_sort::item_kind<Word, u32, true>;

// The runs follow the leaf's memory.
template <class Word>
constexpr std::size_t runs_offset = sample_sort::leaf_layout{threads}.bytes<kind<Word>>();

template <class Word>
PSORT_DEVICE void sort_bucket(const state& given, u32 number) {
  auto& runs = *shared_at<bucket_runs>(runs_offset<Word>);
  const opened_bucket bucket = runs.open(given, number);
  if (bucket.length == 0) return;
  const sample_sort::leaf_share leaf{{bucket.length}};
  u32* waiting = given.sources + bucket.first;
  u32 sources[leaf_items];
  u32 ignored[leaf_items];
  runs.pull(given, bucket.runs, leaf.own() - lane_rank(), bucket.length, sources, ignored);
  Word keys[leaf_items] = {};
  leaf.for_each_key([&](int i) {
    keys[i] = in_global<const Word>(given.input.keys)[sources[i]];
    waiting[leaf.own() + i * warp_size] = sources[i];
  });
  const codec<Word>& coder = given.coder<Word>();
  const extremes<Word> bounds = sample_sort::admit_keys<kind<Word>>(leaf, coder, keys);
  sample_sort::order_leaf<kind<Word>>(leaf, keys, bounds.high - bounds.low, {coder, bounds.low});
  sync_block();

  const u32 index_mask = sample_sort::abbreviation::of(0U, leaf.count).index_mask();
  write_result<Word>(
      given, bucket.first, bucket.length, [](u64 i) { return i; },
      [&](u32 i) { return waiting[leaf.stage()[i] & index_mask]; },
      [&](u32 i) { return shared_at<Word>(leaf.layout().keys())[leaf.stage()[i] & index_mask]; });
}

template <class Word>
PSORT_KERNEL(threads, 3)
void near_leaves_kernel(PSORT_GRID_CONSTANT state given) {
  await_previous_kernel();
  if (given.decided->route != route::near_splitters) return;
  if (thread_rank() == 0) *shared_at<bool>(sample_sort::copies_offset) = false;
  tile_queue{given.leaves, given.shared->tickets + 1}.for_each(
      [&](u64 number) { sort_bucket<Word>(given, static_cast<u32>(number)); });
}

}  // namespace

void sort_buckets_as_leaves(const launcher& launch, const state& given) {
  const bool is_wide = given.keys.bytes == sizeof(u64);
  const auto kernel = is_wide ? near_leaves_kernel<u64> : near_leaves_kernel<u32>;
  const std::size_t bytes = (is_wide ? runs_offset<u64> : runs_offset<u32>)+sizeof(bucket_runs);
  const u32 resident = launch.resident_blocks(reinterpret_cast<const void*>(kernel), threads, bytes);
  launch.chained(kernel, {smaller(given.leaves, resident), threads, bytes}, given);
}

}  // namespace psort::detail::gpu::near_sort
