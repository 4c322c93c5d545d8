#include <psort/backends/gpu/leaf/short/segments.hpp>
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

planner::planner(const launcher& launch, const problem& given)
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
  const bool is_unclassed = given.parts.offsets.exists() &&
                            smaller(given.parts.count, class_room(0, given.count)) <= tuning_.most_unclassed &&
                            partitions();
  for (int c = 0; c < block_classes && !is_unclassed; ++c) {
    if (!may_have(class_limit(c - 1), class_limit(c))) continue;
    const u32 resident = launch.resident_blocks(reinterpret_cast<const void*>(kernels_.leaves), class_threads(c),
                                                kernels_.leaf_bytes(class_threads(c)));
    class_blocks_[c] = static_cast<u32>(smaller(class_room(c, given.count), resident));
    has_block_for_each_row_ = !given.parts.offsets.exists() && given.parts.count <= resident;
    if (has_block_for_each_row_) class_blocks_[c] = static_cast<u32>(given.parts.count);
  }
  if (partitions()) {
    const auto resident = [&](const kernel_set& kernels) {
      return launch.resident_blocks(reinterpret_cast<const void*>(kernels.partition), threads_,
                                    kernels.partition_bytes(threads_));
    };
    const u32 least_share = is_unclassed ? short_limit : tuning_.least_block_share;
    state_.shares = static_cast<u32>(
        smaller(divide_up(given.listed > 0 ? given.listed : given.count, least_share), resident(kernels_)));
    if (first_attempt_) state_.shares = smaller(state_.shares, resident(*first_attempt_));
    state_.lists.tile_length = smaller(tile_length_of(kernels_), tile_length_of(first_attempt_.value_or(kernels_)));
  } else if (ranks()) {
    chunk_ = given.listed > 0 ? chunk_length(static_cast<u32>(given.listed), 0)
                              : chunk_length(static_cast<u32>(given.count), tuning_.longest_lone_chunk);
  }
}

bool planner::may_have(u64 above, u64 up_to) const {
  return !whole_ && problem_.listed == 0 && problem_.longest > above &&
         (problem_.parts.offsets.exists() || problem_.longest <= up_to);
}

u32 planner::tile_length_of(const kernel_set& kernels) const {
  return tile_length(problem_.listed > 0 ? problem_.listed : problem_.count, state_.shares,
                     kernels.batch_items * warp_size, kernels.tile_items * threads_);
}

bool planner::partitions() const {
  if (problem_.listed > 0) return problem_.listed > tuning_.most_ranked_outliers;
  return problem_.longest > (whole_ ? tuning_.longest_rank_sort : class_limit(block_classes - 1));
}

void planner::take_lists(arena& memory) {
  const u64 count = problem_.count;
  work_lists& lists = state_.lists;
  for (int c = 0; c < block_classes; ++c) {
    if (class_blocks_[c] > 0 && classifies()) lists.classes[c] = memory.take<short_range>(class_room(c, count));
  }
  if (!partitions()) return;
  const level_limits most = level_limits::of(count, lists.capacity, lists.tile_length);
  if (!classifies()) lists.counts = memory.take<counters>(1);
  lists.leaves_per_level = static_cast<u32>(larger(most.leaves, classifies() ? tuning_.most_unclassed : 0));
  lists.leaves = memory.take<short_range>(2 * std::size_t{lists.leaves_per_level});
  for (subarray*& side : lists.subarrays) side = memory.take<subarray>(most.subarrays);
  if (problem_.longest <= lists.capacity) return;
  state_.rules = memory.take<bucket_rule>(most.subarrays);
  state_.splitters = memory.take(most.subarrays * max_buckets * problem_.format.bytes);
  state_.starts = memory.take<u64>(most.subarrays * max_buckets);
}

guard planner::add_classing(plan& made, u64 bound, const u32* skip) {
  const bool is_listed = problem_.parts.ends.exists();
  const std::size_t mark = made.memory.mark();
  state_.lists.counts = made.memory.take<counters>(1);
  const begin_marks marks{made.memory.take<u32>(is_listed ? problem_.count / 32 + 1 : 0),
                          made.memory.take<u32>(is_listed ? problem_.count / 32768 + 1 : 0)};
  u32* verdict = &state_.lists.counts->failed;
  made.add("check the segments and class them by length", classify,
           segment_check{problem_.parts, problem_.count, bound, made.report_to(verdict)}, resuming().lists, marks,
           made.memory.mark() - mark, skip);
  return {skip != nullptr ? skip : verdict, problem_.parts};
}

void planner::take_buffers(arena& memory, buffer input, buffer home, bool wants_keys) {
  const u64 count = problem_.count;
  const auto key_bytes = static_cast<std::size_t>(problem_.format.bytes);
  state_.data = {{codec<u32>::of(problem_.format), codec<u64>::of(problem_.format)},
                 input,
                 home,
                 {},
                 wants_keys,
                 {nullptr, problem_.parts},
                 problem_.numbers_in_segments};
  const bool has_levels = partitions() && problem_.longest > state_.lists.capacity;
  if (!has_levels && !(ranks() && count > chunk_)) return;
  state_.data.spare = {memory.take(count * key_bytes), memory.take(count * problem_.payload_bytes)};
  if (!has_levels) return void(chunk_codes_ = memory.take(round_up(count, chunk_) * key_bytes));
  if (home.keys == nullptr) state_.data.home.keys = memory.take(count * key_bytes);
  const u64 tiles = level_limits::of(count, state_.lists.capacity, state_.lists.tile_length).tiles;
  state_.tiles = memory.take<tile>(tiles);
  state_.tile_counts = memory.take<u32>(tiles * max_buckets);
  state_.block_counts = memory.take<u64>(std::size_t{state_.shares} * max_buckets);
  state_.buckets = memory.take<u8>(count);
}

partition_state planner::state_for(const kernel_set& kernels) const {
  partition_state state = state_;
  if (partitions()) state.lists.tile_length = tile_length_of(kernels);
  return state;
}

partition_state planner::opening() const { return state_for(first_attempt_.value_or(kernels_)); }

void planner::add_partition(plan& made, const kernel_set& kernels, const guard& allowed, bool second_attempt) const {
  partition_state state = state_for(kernels);
  state.data.allowed = allowed;
  state.second_attempt = second_attempt;
  const launch_shape shape{state.shares, threads_, kernels.partition_bytes(threads_)};
  made.add(&kernels == &kernels_ ? "sample sort" : "sample sort, unless equal floats differ in their bits",
           [=, kernel = kernels.partition](const launcher& launch) {
             partition_state seeded = state;
             seeded.seed = next_seed();
             launch.chained(kernel, shape, seeded);
           });
}

void planner::add_rank_sort(plan& made, const rank_sort_state& state) const {
  const u64 chunks = divide_up(problem_.count, chunk_);
  const bool is_ordered = problem_.is_roughly_ordered;
  PSORT_ASSERT(!is_ordered || problem_.payload_bytes == sizeof(u32));
  const u32 threads = problem_.listed > 0 ? chunk_ / 2 : smaller(chunk_, chunk_threads);
  made.add_kernel("sort chunks", kernels_.sort_chunks,
                  {chunks, threads, chunk_ * (problem_.format.bytes + sizeof(u16))}, state);
  if (chunks == 1) return;
  const u64 rows = divide_up(problem_.count, warp_size);
  const int processors = launch_.device->processors;
  made.add_kernel("rank each key in the other chunks",
                  is_ordered ? kernels_.merge_listed_chunks : kernels_.merge_chunks,
                  is_ordered ? launch_shape{smaller(rows, 16 * processors), listed_warps * warp_size}
                             : launch_shape{smaller(rows, 12 * processors), small_threads},
                  state);
}

void planner::add_ranges(plan& made, const short_range* list, list_counters* counts) const {
  constexpr u32 threads = class_threads(block_classes - 1);
  const std::size_t bytes = kernels_.leaf_bytes(threads);
  const u32 blocks = launch_.resident_blocks(reinterpret_cast<const void*>(kernels_.leaves), threads, bytes);
  arrays data = state_.data;
  data.wants_keys = true;
  made.add_kernel("sort each tile, if all disorder is local", kernels_.leaves, {blocks, threads, bytes}, data, list,
                  counts);
}

void planner::add_stages(plan& made, const guard& allowed, const u32* length) const {
  arrays data = state_.data;
  data.allowed = allowed;
  if (ranks()) add_rank_sort(made, {data, chunk_codes_, chunk_, length});
  if (may_have(0, short_limit))
    made.add("sort short segments in lanes of a warp", launch_short_segments, problem_, data);
  for (int c = 0; c < block_classes; ++c) {
    if (class_blocks_[c] == 0) continue;
    made.add_kernel("sort segments as leaves", kernels_.leaves,
                    {class_blocks_[c], class_threads(c), kernels_.leaf_bytes(class_threads(c))}, data,
                    state_.lists.classes[c], classifies() ? &state_.lists.counts->classes[c] : nullptr);
  }
  if (!partitions()) return;
  // The passes by a prefix do not look for floats that are equal and yet differ.
  if (first_attempt_)
    made.part({route::levels}, [&] { add_partition(made, *first_attempt_, allowed.on(route::levels), false); });
  add_partition(made, kernels_, allowed, first_attempt_.has_value());
}

}  // namespace psort::detail::gpu::sample_sort
