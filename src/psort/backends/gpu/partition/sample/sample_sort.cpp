#include <psort/backends/gpu/partition/sample/sample_sort.hpp>
#include <psort/base/seed.hpp>

namespace psort::detail::gpu::sample_sort {
namespace {

template <class Word>
kernel_set kernels_of_width(const problem& given) {
  if (given.payload_bytes == 8) return kernels_for<Word, u64, true>();
  if (given.payload_bytes == 4) return kernels_for<Word, u32, true>();
  // Equal floats can differ in their bits, so their order is visible and the sort must be stable.
  return given.format.exponent > 0 ? kernels_for<Word, no_payload, true>() : kernels_for<Word, no_payload, false>();
}

}  // namespace

plan::plan(const launcher& launch, const problem& given)
    : launch_(launch),
      problem_(given),
      whole_(!given.parts.offsets.exists() && given.parts.count == 1),
      tuning_(launch.device->limits),
      kernels_(given.format.bytes == 8 ? kernels_of_width<u64>(given) : kernels_of_width<u32>(given)) {
  if (whole_ && given.format.exponent > 0 && given.payload_bytes == 0 && given.count >= tuning_.least_for_unstable) {
    first_attempt_ =
        given.format.bytes == 8 ? kernels_for<u64, no_payload, false>() : kernels_for<u32, no_payload, false>();
  }
  const auto fits = [&](const kernel_set& kernels) {
    return kernels.partition_bytes(most_threads) <= tuning_.shared_bytes;
  };
  threads_ = fits(kernels_) && fits(first_attempt_.value_or(kernels_)) ? most_threads : most_threads / 2;
  state_.whole = whole_;
  state_.lists.capacity = smaller(threads_ * leaf_items, tuning_.longest_leaf);
  for (int c = 0; c < block_classes; ++c) {
    if (!may_have(class_limit(c - 1), class_limit(c))) continue;
    const u32 resident = launch.resident_blocks(reinterpret_cast<const void*>(kernels_.leaves), class_threads(c),
                                                kernels_.leaf_bytes(class_threads(c)));
    class_blocks_[c] = static_cast<u32>(smaller(class_room(c, given.count), resident));
  }
  if (partitions()) {
    const auto resident = [&](const kernel_set& kernels) {
      return launch.resident_blocks(reinterpret_cast<const void*>(kernels.partition), threads_,
                                    kernels.partition_bytes(threads_));
    };
    state_.shares = static_cast<u32>(smaller(
        divide_up(given.listed > 0 ? given.listed : given.count, tuning_.least_block_share), resident(kernels_)));
    if (first_attempt_) state_.shares = smaller(state_.shares, resident(*first_attempt_));
    state_.lists.tile_length = smaller(tile_length_of(kernels_), tile_length_of(first_attempt_.value_or(kernels_)));
  } else if (ranks()) {
    chunk_ = given.listed > 0 ? chunk_length(static_cast<u32>(given.listed), 0)
                              : chunk_length(static_cast<u32>(given.count), tuning_.longest_lone_chunk);
  }
}

bool plan::may_have(u64 above, u64 up_to) const {
  return !whole_ && problem_.listed == 0 && problem_.longest > above &&
         (problem_.parts.offsets.exists() || problem_.longest <= up_to);
}

u32 plan::tile_length_of(const kernel_set& kernels) const {
  return tile_length(problem_.listed > 0 ? problem_.listed : problem_.count, state_.shares,
                     kernels.batch_items * warp_size, kernels.tile_items * threads_);
}

bool plan::partitions() const {
  if (problem_.listed > 0) return problem_.listed > tuning_.most_ranked_outliers;
  return problem_.longest > (whole_ ? tuning_.longest_rank_sort : class_limit(block_classes - 1));
}

void plan::lay_out(arena& memory, bool needs_home_keys) {
  const u64 count = problem_.count;
  const auto key_bytes = static_cast<std::size_t>(problem_.format.bytes);
  work_lists& lists = state_.lists;
  for (int c = 0; c < block_classes; ++c) {
    if (may_have(class_limit(c - 1), class_limit(c))) lists.classes[c] = memory.take<short_range>(class_room(c, count));
  }
  if (ranks() && count > chunk_) {
    chunk_codes_ = memory.take(round_up(count, chunk_) * key_bytes);
    state_.data.spare = {memory.take(count * key_bytes), memory.take(count * problem_.payload_bytes)};
  }
  if (!partitions()) return;

  const level_limits most = level_limits::of(count, lists.capacity, lists.tile_length);
  lists.counts = memory.take<counters>(1);
  lists.leaves_per_level = static_cast<u32>(most.leaves);
  lists.leaves = memory.take<short_range>(2 * most.leaves);
  for (subarray*& side : lists.subarrays) side = memory.take<subarray>(most.subarrays);
  if (problem_.longest <= lists.capacity) return;
  state_.rules = memory.take<bucket_rule>(most.subarrays);
  state_.splitters = memory.take(most.subarrays * max_buckets * key_bytes);
  state_.starts = memory.take<u64>(most.subarrays * max_buckets);
  state_.tiles = memory.take<tile>(most.tiles);
  state_.tile_counts = memory.take<u32>(most.tiles * max_buckets);
  state_.block_counts = memory.take<u64>(std::size_t{state_.shares} * max_buckets);
  state_.buckets = memory.take<u8>(count);
  state_.data.spare = {memory.take(count * key_bytes), memory.take(count * problem_.payload_bytes)};
  if (needs_home_keys) home_keys_ = memory.take(count * key_bytes);
}

void plan::launch_partition(const kernel_set& kernels, bool second_attempt, bool opens) {
  state_.seed = next_seed();
  state_.second_attempt = second_attempt;
  state_.opens = opens;
  state_.lists.tile_length = tile_length_of(kernels);
  launch_.chained(kernels.partition, {opens ? 1 : state_.shares, threads_, kernels.partition_bytes(threads_)}, state_);
}

void plan::launch_rank_sort() const {
  const rank_sort_state state{state_.data, chunk_codes_, chunk_, length_};
  const u64 chunks = divide_up(problem_.count, chunk_);
  const bool is_listed = problem_.listed > 0;
  PSORT_ASSERT(!is_listed || problem_.payload_bytes == sizeof(u32));
  const u32 threads = is_listed ? chunk_ / 2 : smaller(chunk_, chunk_threads);
  launch_.chained(kernels_.sort_chunks, {chunks, threads, chunk_ * (problem_.format.bytes + sizeof(u16))}, state);
  if (chunks == 1) return;
  const u64 rows = divide_up(problem_.count, warp_size);
  const int processors = launch_.device->processors;
  if (is_listed) {
    launch_.chained(kernels_.merge_listed_chunks, {smaller(rows, 16 * processors), listed_warps * warp_size}, state);
  } else {
    launch_.chained(kernels_.merge_chunks, {smaller(rows, 12 * processors), small_threads}, state);
  }
}

void plan::sort_ranges(buffer in_place, const short_range* list, list_counters* counts) const {
  constexpr u32 threads = class_threads(block_classes - 1);
  const std::size_t bytes = kernels_.leaf_bytes(threads);
  const u32 blocks = launch_.resident_blocks(reinterpret_cast<const void*>(kernels_.leaves), threads, bytes);
  const arrays data{codec<u32>::of(problem_.format), codec<u64>::of(problem_.format), in_place, in_place, {}, true,
                    {nullptr, problem_.parts}};
  launch_.chained(kernels_.leaves, {blocks, threads, bytes}, data, list, counts);
}

void plan::run(buffer input, buffer home, const guard& allowed, counters* counts, const segment_check& check) {
  const bool wants_keys = home.keys != nullptr;
  if (!wants_keys) home.keys = home_keys_;
  state_.data = {codec<u32>::of(problem_.format),
                 codec<u64>::of(problem_.format),
                 input,
                 home,
                 state_.data.spare,
                 wants_keys,
                 allowed};
  work_lists& lists = state_.lists;
  if (counts != nullptr) lists.counts = counts;
  if (classifies()) classify(launch_, check, lists);
  if (ranks()) launch_rank_sort();
  if (may_have(0, short_limit)) launch_short_segments(launch_, problem_, state_.data);
  for (int c = 0; c < block_classes; ++c) {
    if (class_blocks_[c] == 0) continue;
    launch_.chained(kernels_.leaves, {class_blocks_[c], class_threads(c), kernels_.leaf_bytes(class_threads(c))},
                    state_.data, lists.classes[c], &lists.counts->classes[c]);
  }
  if (!partitions()) return;
  if (whole_ && counts == nullptr) launch_partition(first_attempt_.value_or(kernels_), false, true);
  if (first_attempt_) launch_partition(*first_attempt_, false, false);
  launch_partition(kernels_, first_attempt_.has_value(), false);
}

void plan::run_listed(buffer input, buffer home, const u32* skip, const u32* length) {
  length_ = length;
  run(input, home, {skip, {{}, 1, problem_.count}}, nullptr, {});
}

}  // namespace psort::detail::gpu::sample_sort
