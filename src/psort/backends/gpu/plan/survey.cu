// One block draws a sample and chooses the route. A second may open the first level of the sample sort meanwhile.
// The others prepare the split sort and the near sort.
#include <psort/backends/gpu/partition/sample/sampling.cuh>
#include <psort/backends/gpu/plan/survey.hpp>
#include <psort/base/seed.hpp>

namespace psort::detail::gpu {
namespace {

using split_sort::tile_length;

constexpr u32 threads = probes;
constexpr u32 other_blocks = 2;
constexpr u32 test_buckets = 1 << 16;
static_assert(threads == sample_sort::most_threads);

template <class Word>
PSORT_DEVICE Word key_at(const survey_task& task, u32 i) {
  return smaller(load_bits<Word>(task.keys.place.data + i * task.keys.place.stride), static_cast<Word>(task.ceiling));
}

template <class Word>
PSORT_DEVICE Word code_at(const survey_task& task, u32 i) {
  return task.split.coder<Word>().encode(key_at<Word>(task, i));
}

template <class Word>
struct tallies {
  extremes<Word> slots[threads / warp_size];
  u32 varying[2];
  u32 in_eighth[8];
  u32 seen_values[test_buckets / 32];
  u32 seen_buckets[test_buckets / 32];
};

// Returns whether the bit was set already.
PSORT_DEVICE bool set_bit(u32* words, u32 bit) {
  return (atomic_or(&words[bit / 32], 1U << bit % 32) >> bit % 32 & 1) != 0;
}

template <class Word>
struct sample {
  static constexpr u32 keys = 3 * probes;

  findings found;
  extremes<Word> bounds;
  Word varying;

  PSORT_DEVICE static sample of(const survey_task& task, u32 seed) {
    const codec<Word>& coder = task.split.coder<Word>();
    const u32 stratum = (task.split.count - reach) / (probes + 1);
    const auto position = [&](u32 probe) {
      return probe * stratum + multiply_high(sample_sort::scrambled(probe + seed), stratum);
    };
    const u32 own = position(thread_rank());
    const Word key[] = {key_at<Word>(task, own)};
    const Word neighbour = code_at<Word>(task, own + 1);
    const Word near = code_at<Word>(task, own + reach);
    const Word far = code_at<Word>(task, position(thread_rank() + 1));
    const Word code = coder.encode(key[0]);
    auto& shared = *shared_at<tallies<Word>>(0);
    for (u32 i = thread_rank(); i < sizeof shared / sizeof(u32); i += threads) shared_at<u32>(0)[i] = 0;

    sample made{{sync_block_count(neighbour < code), sync_block_count(near < code), sync_block_count(far < code),
                 sync_block_count(code < far), 0, probes, probes},
                {},
                0};
    u64 varying = (code ^ neighbour) | (code ^ near) | (code ^ far);
    for (int distance = warp_size / 2; distance > 0; distance /= 2) varying |= shuffle_xor(varying, distance);
    if (lane_rank() < 2) atomic_or(&shared.varying[lane_rank()], static_cast<u32>(varying >> 32 * lane_rank()));
    made.bounds =
        block_extremes({smaller(smaller(code, neighbour), near), larger(larger(code, neighbour), near)}, shared.slots);
    made.varying = static_cast<Word>(u64{shared.varying[1]} << 32 | shared.varying[0]);
    made.found.distinct = sync_block_count(!set_bit(shared.seen_values, sample_sort::scrambled(code) >> 16));

    const digit_map even = digit_map::spread_over(coder, made.bounds.low, made.bounds.high, keys, test_buckets, 2);
    if (even.buckets == 0) return made;
    u32 bucket[1];
    even.find_numbers(coder, key, bucket);
    atomic_add(&shared.in_eighth[bucket[0] / (test_buckets / 8)], 1);
    made.found.collisions = sync_block_count(set_bit(shared.seen_buckets, bucket[0]));
    made.found.fullest_eighth = warp_max(shared.in_eighth[lane_rank() % 8]);
    return made;
  }
};

// The keys that this warp looks at for the near sort. They are read beside the sample.
template <class Word>
struct tile_looks {
  static constexpr u32 all = probes / warp_size * looks_per_warp;

  Word keys[looks_per_warp] = {};

  PSORT_DEVICE tile_looks(const survey_task& task, u32 seed) {
    const u32 count = task.near.count;
    const u32 length = smaller(count, near_sort::tile_length);
    PSORT_UNROLL
    for (u32 k = 0; k < looks_per_warp && count > 0; ++k) {
      const u32 look = k * (probes / warp_size) + thread_rank() / warp_size;
      const auto first = static_cast<u32>(u64{count - length} * (2 * look + 1) / (2 * all));
      const u32 within = multiply_high(sample_sort::scrambled(thread_rank() + seed), length / warp_size);
      keys[k] = key_at<Word>(task, first + lane_rank() * (length / warp_size) + within);
    }
  }

  // It holds a barrier.
  PSORT_DEVICE tile_findings find(const near_sort::state& near, const near_sort::bucket_map& map) const {
    PSORT_SHARED(sums, u32[probes / warp_size]);
    constexpr u32 outside = ~0U;
    const auto bucket_of = [&](u32 k) {
      const Word number = near.coder<Word>().encode_integer(keys[k]) - static_cast<Word>(map.base);
      return near.starts.exists() && number >= near.bins ? outside : static_cast<u32>(number >> map.width_bits);
    };
    u32 own = 0;  // Three counts of 7 bits.
    u32 equal = 0;
    u32 buckets[looks_per_warp];
    PSORT_UNROLL
    for (u32 k = 0; k < looks_per_warp; ++k) buckets[k] = bucket_of(k);
    // The kernel is bound by fetching its instructions.
    PSORT_NO_UNROLL
    for (u32 turn = 0; turn < looks_per_warp; ++turn) {
      const u32 bucket = buckets[0];
      const u32 next = buckets[1];
      PSORT_UNROLL
      for (u32 k = 0; k < looks_per_warp; ++k) buckets[k] = k + 1 < looks_per_warp ? buckets[k + 1] : bucket;
      // On any platform, keys are compared in groups of 32.
      const u32 sharing = count_bits(ballot(count_bits(match_any(bucket) >> (lane_rank() & 32) & ~0U) > 1));
      const lane_mask inside = ballot(bucket != outside && next != outside);
      const u32 rising = count_bits(inside & ballot(bucket < next));
      const u32 falling = count_bits(inside & ballot(next < bucket));
      const bool is_mixed = 4 * larger(rising, falling) < 3 * count_bits(inside);
      own +=
          (sharing < warp_size / 8 ? 1 : 0) | (sharing < warp_size * 15 / 32 ? 1 << 7 : 0) | (is_mixed ? 1 << 14 : 0);
      equal += count_bits(inside) - rising - falling;
    }
    if (lane_rank() == 0) sums[warp_index()] = smaller(equal, looks_per_warp * warp_size - 1) << 21 | own;
    sync_block();
    const u32 counts = warp_sum(lane_rank() < probes / warp_size ? sums[lane_rank()] : 0);
    return {all, counts & 127, counts >> 7 & 127, counts >> 14 & 127, counts >> 21};
  }
};

// Returns a near route, or 0.
template <class Word>
PSORT_DEVICE u32 choose_near(const survey_task& task, const sample<Word>& seen, const tile_looks<Word>& looks) {
  const near_sort::state& near = task.near;
  if (near.count == 0) return 0;
  // The keys reach a little further than the sample.
  const Word margin = (seen.bounds.high - seen.bounds.low) / 32 + 2;
  const Word low = seen.bounds.low - smaller(margin, seen.bounds.low);
  const Word high = seen.bounds.high + smaller(margin, static_cast<Word>(~seen.bounds.high));
  const bool has_bins = near.starts.exists();
  const auto map = near_sort::bucket_map::of_widths(has_bins ? 0 : low, has_bins ? near.bins : high - low, near.count,
                                                    task.near_bucket, near.most_buckets);
  if (thread_rank() == 0) near.shared->map = map;
  if (looks.find(near, map).suit(map.buckets, probes * looks_per_warp) &&
      (has_bins || seen.found.distinct > sample_sort::most_listed))
    return route::near_widths;
  return near.leaves > 0 && seen.found.suits_splitters() ? u32{route::near_splitters} : 0;
}

PSORT_DEVICE void clear(radix_sort::control* totals) {
  for (u32 i = thread_rank(); totals != nullptr && i < offsetof(radix_sort::control, map) / sizeof(u32); i += threads)
    reinterpret_cast<u32*>(totals)[i] = 0;
}

template <class Word>
PSORT_DEVICE void decide(const survey_task& task, u32 seed, bool skips) {
  const split_sort::state& given = task.split;
  clear(task.of_sample);
  clear(task.of_all_digits);
  const bool looks = !skips && (task.may.has_passes || given.capacity > 0 || task.near.leaves > 0);
  const tile_looks<Word> tiles(task, seed);
  const sample<Word> seen = looks ? sample<Word>::of(task, seed) : sample<Word>{};
  const auto [found, bounds, varying] = seen;
  u32 near = !skips ? choose_near(task, seen, tiles) : 0;
  if (thread_rank() != 0) return;
  if (task.of_all_digits != nullptr) task.of_all_digits->map = task.all_digits;
  full_sort chosen{task.may.fallback};
  u32 passes = chosen.route == route::all_digits ? task.all_digits.passes : most_digits;
  if (looks && task.may.has_passes) {
    digit_map map = digit_map::around(bounds.low, bounds.high, varying, task.may.digit_bits);
    chosen = choose_full_sort(found, map, task.may);
    if (chosen.route == route::digits) passes = map.passes;
    if (const u32 by_prefix = chosen.prefix_passes; by_prefix > 0)
      map = digit_map::spread_over(given.coder<Word>(), bounds.low, bounds.high, sample<Word>::keys,
                                   task.may.buckets[by_prefix - 1], by_prefix);
    if (map.is_prefix() && map.buckets == 0) chosen = {task.may.fallback};
    task.of_sample->map = map;
  }
  if (passes == 1) near = 0;
  const u32 after_split = near != 0 ? near : chosen.route;
  const bool sorts_tiles = task.tiles != nullptr && found.is_local();
  const bool has_few_outliers = found.may_fit(given.capacity, given.count) &&
                                (task.may.descents_per_pass == 0 || passes >= most_digits ||
                                 found.descents <= 2 + (passes - 1) * task.may.descents_per_pass) &&
                                (near == 0 || found.descents <= task.may.most_descents_to_split);
  const bool splits = looks && given.capacity > 0 && found.rises() && (sorts_tiles || has_few_outliers);
  if (task.tiles != nullptr) *task.tile_counts = {splits && sorts_tiles ? given.tiles() : 0, 0};
  *given.decided = {skips ? route::none : splits ? route::split : after_split, after_split, chosen.route, 0, 0};
}

// For the split sort, each warp finds the median of the keys around the start of a tile.
template <class Word>
PSORT_DEVICE void prepare(const survey_task& task) {
  const split_sort::state& given = task.split;
  const auto rank = static_cast<u32>(grid_rank()) - other_blocks * threads;
  const auto workers = static_cast<u32>(grid_threads()) - other_blocks * threads;
  for (u32 i = rank; i < task.near.zeroed_words; i += workers)
    reinterpret_cast<u32*>(task.near.shared)[offsetof(near_sort::control, tickets) / sizeof(u32) + i] = 0;
  if (given.capacity == 0) return;
  for (u32 i = rank; i < given.zeroed_words; i += workers) given.tickets[i] = 0;
  for (u32 t = rank / warp_size; t < given.tiles(); t += workers / warp_size) {
    const u32 position = smaller(t * tile_length - warp_size / 2 + lane_rank(), given.count - 1);
    const Word median = warp_median(t == 0 ? Word{0} : code_at<Word>(task, position));
    if (lane_rank() != 0) continue;
    static_cast<Word*>(given.medians)[t] = median;
    if (task.tiles != nullptr)
      task.tiles[t] =
          sample_sort::short_range::of(t * tile_length, smaller(given.count - t * tile_length, tile_length));
  }
}

template <class Word, bool OpensStably>
PSORT_KERNEL(threads)
void survey_kernel(PSORT_GRID_CONSTANT survey_task task) {
  await_previous_kernel();
  const bool skips = task.skip != nullptr && *task.skip != 0;
  if (block_index() == 0) return decide<Word>(task, task.levels.seed, skips);
  if (skips) return;
  if (block_index() >= other_blocks) return prepare<Word>(task);
  if (task.levels.lists.counts != nullptr)
    sample_sort::open_whole_array<sample_sort::item_kind<Word, sample_sort::no_payload, OpensStably>>(
        task.levels, task.may.widest_span_to_open_late);
}

}  // namespace

void survey(const launcher& launch, const survey_task& task) {
  const auto kernel = task.keys.bytes == sizeof(u64)
                          ? (task.opens_stably ? survey_kernel<u64, true> : survey_kernel<u64, false>)
                          : (task.opens_stably ? survey_kernel<u32, true> : survey_kernel<u32, false>);
  const u32 tiles = task.split.capacity > 0 ? task.split.tiles() : 0;
  const u32 blocks =
      smaller(larger(divide_up(tiles, threads / warp_size), divide_up(task.near.zeroed_words, 4 * threads)),
              larger(2 * launch.device->processors - other_blocks, 1));
  survey_task seeded = task;
  if (launch.counted == nullptr) seeded.levels.seed = next_seed();
  launch.chained(kernel, {other_blocks + blocks, threads, sample_sort::opening_bytes}, seeded);
}

}  // namespace psort::detail::gpu
