// One block draws a sample and sets the gates. Only speed rests on its choice, since every method checks what it
// assumes. The other blocks prepare the split sort: each warp finds the median of the keys around the start of a tile.
#include <psort/backends/gpu/block/phases.cuh>
#include <psort/backends/gpu/merge/split/split_sort.hpp>
#include <psort/backends/gpu/plan/survey.hpp>
#include <psort/base/seed.hpp>

namespace psort::detail::gpu {
namespace {

using split_sort::tile_length;

constexpr u32 threads = 512;
// Disorder that does not reach this far is mostly within a tile.
constexpr u32 reach = 256;

template <class Word>
PSORT_DEVICE Word key_at(const survey_task& task, u32 i) {
  return load_bits<Word>(task.keys.place.data + i * task.keys.place.stride);
}

template <class Word>
PSORT_DEVICE Word code_at(const survey_task& task, u32 i) {
  return task.split.coder<Word>().encode(key_at<Word>(task, i));
}

// How the samples spread over a prefix that was fitted to them.
struct spread {
  static constexpr u32 parts = 8;

  radix_sort::prefix_map prefix{};
  u32 repeats = threads;  // The samples whose prefix another had first.
  bool is_skewed = true;  // A part of the prefixes holds much more than its share.

  // Evenly spread keys give about two repeats.
  PSORT_DEVICE bool has_clusters() const { return repeats > 11; }

  // Each thread has one sample.
  PSORT_DEVICE static spread of(const codec<u32>& coder, u32 key) {
    PSORT_SHARED(slots, u32[2 * threads / warp_size]);
    PSORT_SHARED(ends, u32[2]);
    PSORT_SHARED(in_part, u32[parts]);
    PSORT_SHARED(seen, u32[radix_sort::prefixes / 32]);
    for (u32 i = thread_rank(); i < radix_sort::prefixes / 32; i += threads) seen[i] = 0;
    if (thread_rank() < parts) in_part[thread_rank()] = 0;
    const u32 code = coder.encode(key);
    const extremes<u32> bounds = block_extremes({code, code}, reinterpret_cast<extremes<u32>*>(slots));
    if (code == bounds.low) atomic_exchange(&ends[0], key);
    if (code == bounds.high) atomic_exchange(&ends[1], key);
    sync_block();
    spread found{radix_sort::prefix_map::around(coder, ends[0], ends[1], threads)};
    if (!found.prefix.is_used) return found;
    u32 own = 0;
    found.prefix.with_digits(coder, [&](auto prefix_of) { own = prefix_of(key); });
    const u32 earlier = atomic_add(&in_part[own / (radix_sort::prefixes / parts)], 1);
    found.repeats = sync_block_count((atomic_or(&seen[own / 32], 1U << own % 32) >> own % 32 & 1) != 0);
    found.is_skewed = sync_block_any(earlier > threads / parts * 13 / 8);
    return found;
  }
};

// Each thread compares a key with its neighbour, with the key `reach` further on, and with the next thread's key, which
// is far away. These are the numbers of threads that found each relation.
struct findings {
  u32 descents;
  u32 near_descents;
  u32 far_descents;
  u32 far_ascents;
  u32 varying_bytes;  // Among the lowest four.
  spread keys;

  template <class Word>
  PSORT_DEVICE static findings of(const survey_task& task, u32 seed) {
    const split_sort::state& given = task.split;
    const u32 stratum = (given.count - reach) / (threads + 1);
    const auto position = [&](u32 sample) {
      return sample * stratum + multiply_high(sample_sort::scrambled(sample + seed), stratum);
    };
    const u32 own = position(thread_rank());
    const Word code = code_at<Word>(task, own);
    const Word neighbour = code_at<Word>(task, own + 1);
    const Word near = code_at<Word>(task, own + reach);
    const Word far = code_at<Word>(task, position(thread_rank() + 1));
    findings found{sync_block_count(neighbour < code),
                   sync_block_count(near < code),
                   sync_block_count(far < code),
                   sync_block_count(code < far),
                   0,
                   {}};
    for (int shift = 0; shift < 32; shift += 8)
      found.varying_bytes += sync_block_any(((code ^ far) >> shift & 255) != 0) ? 1 : 0;
    if constexpr (sizeof(Word) == sizeof(u32)) {
      if (found.varying_bytes == 4) found.keys = spread::of(given.narrow_coder, key_at<u32>(task, own));
    }
    return found;
  }

  // Shuffled keys rise as often as they fall, however few values they have.
  PSORT_DEVICE bool rises() const { return 2 * far_descents <= far_ascents || far_descents <= threads / 16; }
  PSORT_DEVICE bool is_local() const { return descents >= threads / 8 && near_descents <= descents / 8; }
  // A small share of outliers makes about as many descents.
  PSORT_DEVICE bool may_fit(u64 capacity, u64 count) const { return descents * count <= capacity * (threads * 3 / 4); }

  // The sample sort needs only one level for few values. Keys in a regular order cause bank conflicts in the passes.
  PSORT_DEVICE bool suits_passes() const {
    return threads - far_ascents - far_descents < threads / 24 && smaller(far_ascents, far_descents) > threads / 8;
  }
  PSORT_DEVICE bool favours_prefix() const { return suits_passes() && varying_bytes == 4 && !keys.has_clusters(); }
  // Skew, clusters and copies slow down the sample sort and its leaves, but not the passes.
  PSORT_DEVICE bool favours_all_digits(bool is_huge) const {
    return varying_bytes <= 2 ||
           (suits_passes() && (varying_bytes == 3 || is_huge || keys.is_skewed || keys.has_clusters()));
  }
};

template <class Word>
PSORT_DEVICE void decide(const survey_task& task, u32 seed) {
  const split_sort::state& given = task.split;
  for (u32 i = thread_rank(); task.totals != nullptr && i < offsetof(radix_sort::counters, prefix) / sizeof(u32);
       i += threads)
    reinterpret_cast<u32*>(task.totals)[i] = 0;
  const findings found = task.keys.bytes >= 4 ? findings::of<Word>(task, seed) : findings{};
  if (thread_rank() != 0) return;
  const bool skips = task.skip != nullptr && *task.skip != 0;
  const bool sorts_tiles = task.tiles != nullptr && found.is_local();
  const bool splits =
      !skips && given.capacity > 0 && found.rises() && (sorts_tiles || found.may_fit(given.capacity, given.count));
  const bool is_huge = given.count > radix_sort::longest_by_prefix;
  const bool has_leaves = (task.resumed_shares > 0 && !is_huge) || (task.has_element_leaves && !found.keys.is_skewed);
  const bool by_prefix = has_leaves && found.favours_prefix();
  const bool by_digits =
      task.totals != nullptr && !by_prefix && (!task.has_sample_sort || found.favours_all_digits(is_huge));
  const u32 first_phase = by_prefix ? radix_sort::resumed_depth * sample_sort::phases_per_level : 0;
  if (task.totals != nullptr) task.totals->prefix = by_prefix ? found.keys.prefix : radix_sort::prefix_map{};
  *given.gate = {.split = !splits,
                 .list = !splits,
                 .merge = 1,
                 .full_sort = skips,
                 .sample_sort = skips || by_digits,
                 .radix_sort = skips || !(by_digits || by_prefix),
                 .all_digits = 1,
                 .starts = skips,
                 .failed = 0,
                 .row_tickets = 0,
                 .outliers = 0,
                 .tiles = {splits && sorts_tiles ? given.tiles() : 0, 0},
                 .counts = {.phases = {counter_at_phase(first_phase, task.resumed_shares), 0}}};
}

template <class Word>
PSORT_KERNEL(threads)
void survey_kernel(PSORT_GRID_CONSTANT survey_task task, u32 seed) {
  await_previous_kernel();
  if (block_index() == 0) return decide<Word>(task, seed);
  const split_sort::state& given = task.split;
  const auto rank = static_cast<u32>(grid_rank()) - threads;
  const auto workers = static_cast<u32>(grid_threads()) - threads;
  for (u32 i = rank; i < given.zeroed_words; i += workers) given.tickets[i] = 0;
  for (u32 t = rank / warp_size; t < given.tiles(); t += workers / warp_size) {
    const u32 first = t * tile_length;
    const u32 lane = lane_rank();
    const Word code = t == 0 ? 0 : code_at<Word>(task, smaller(first - warp_size / 2 + lane, given.count - 1));
    u32 below = 0;
    PSORT_UNROLL_BY(8)
    for (u32 other = 0; other < warp_size; ++other) {
      const Word its_code = shuffle_from(code, other);
      below += its_code < code || (its_code == code && other < lane) ? 1 : 0;
    }
    if (below != warp_size / 2) continue;
    static_cast<Word*>(given.medians)[t] = code;
    if (task.tiles != nullptr)
      task.tiles[t] = sample_sort::short_range::of(first, smaller(given.count - first, tile_length));
  }
}

}  // namespace

bool is_long_array(const sort_request& wanted, const launcher& launch) {
  constexpr u64 shortest = 1000;  // The sample needs room.
  const u64 count = wanted.call.arguments[0].array.extent[0];
  return wanted.method.who == scope::device && !(wanted.method.vendor && platform::has_vendor_sorts) &&
         !wanted.may_be_skipped && (wanted.kind == division::whole || wanted.kind == division::bins) &&
         count >= larger(shortest, launch.device->limits.least_for_vendor) && count <= split_sort::plan::longest;
}

bool may_split(const sort_request& wanted, const launcher& launch, u64 weight) {
  const tuning& limits = launch.device->limits;
  return weight >= (wanted.kind == division::bins ? limits.least_weight_to_split_bins : limits.least_weight_to_split);
}

survey_task survey_for(const sort_request& wanted, const key_format& format, const integer_view& keys, arena& memory) {
  survey_task task{};
  task.keys = keys;
  if (wanted.kind == division::bins) {
    const argument& starts = argument_for(role::starts, wanted.call.arguments);
    task.split.starts = integers_of(starts, false);
    task.split.bins = starts.array.extent[0] - 1;
  }
  task.split.keys = keys.place.data;
  task.split.narrow_coder = codec<u32>::of(format);
  task.split.wide_coder = codec<u64>::of(format);
  task.split.count = static_cast<u32>(wanted.call.arguments[0].array.extent[0]);
  task.split.gate = memory.take<split_sort::gates>(1);
  return task;
}

fault_report survey(call_scope& scope, survey_task task, const u32* skip, bool has_bins) {
  const launcher& launch = scope.launch();
  const fault_report report = has_bins ? scope.report_to(&task.split.gate->failed, 0) : fault_report{};
  task.skip = skip;
  PSORT_ASSERT(task.split.count > reach + threads);
  const u32 tiles = task.split.capacity > 0 ? task.split.tiles() : 0;
  const u32 blocks = smaller(divide_up(tiles, threads / warp_size), 4 * launch.device->processors - 1);
  launch.chained(task.keys.bytes == 8 ? survey_kernel<u64> : survey_kernel<u32>, {1 + blocks, threads}, task,
                 next_seed());
  return report;
}

}  // namespace psort::detail::gpu
