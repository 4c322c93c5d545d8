// The kernel of the radix sort. In each share of a pass, a block draws tiles until none is left.
#pragma once

#include <psort/backends/gpu/block/phases.cuh>
#include <psort/backends/gpu/partition/radix/endings.cuh>

namespace psort::detail::gpu::radix_sort {

// What follows from the counts.
struct schedule {
  u32 digits;  // A bit for each that gets a pass.
  u32 passes;
  u32 varying;
  buffer last_target;
  bool counts_out_keys;
  bool has_ending;

  template <class Word>
  PSORT_DEVICE static schedule of(const state& given, const digit_map& map) {
    const buffer& home = given.home;
    if (map.is_prefix()) return {(1U << map.passes) - 1, map.passes, ~0U, given.buckets_after(map.passes), false, true};
    schedule made{0, 0, given.totals->varying, home, false, false};
    for (u32 d = 0; d < most_digits; ++d)
      made.digits |= (made.varying >> d * map.bits & ((1U << map.bits) - 1)) != 0 ? 1U << d : 0;
    const bool keys_stay = home.keys != nullptr && home.keys == given.input.keys;
    const bool payloads_stay = home.payload != nullptr && home.payload == given.input.payload;
    if (made.digits == 0 && (keys_stay || home.keys == nullptr) && (payloads_stay || home.payload == nullptr))
      return made;
    made.digits = larger(made.digits, 1);
    made.passes = count_bits(made.digits);
    if (made.passes > 1) return made;
    const bool are_bare = home.keys != nullptr && home.payload == nullptr;
    made.counts_out_keys =
        (keys_stay || are_bare) && !given.coder<Word>().is_float() && given.coder<Word>().ignored == 0;
    made.has_ending = keys_stay || payloads_stay || made.counts_out_keys;
    if (keys_stay || made.counts_out_keys) made.last_target.keys = made.counts_out_keys ? nullptr : given.spare[0].keys;
    if (payloads_stay) made.last_target.payload = given.spare[0].payload;
    if (made.last_target.keys == nullptr && home.payload == nullptr) made.passes = 0;
    return made;
  }
};

struct header {
  u32 slots[sample_sort::most_warps];
  u32 tile;
  schedule work;
  digit_map map;
};
static_assert(sizeof(header) <= header_bytes);

template <class Word>
PSORT_DEVICE void run_pass(const state& given, const digit_map& map, u32 number) {
  using tile_type = staged_tile<Word, batch, most_batches>;
  header& head = *shared_at<header>(0);
  u32 later_digits = head.work.digits;
  for (u32 earlier = 0; earlier < number; ++earlier) later_digits &= later_digits - 1;
  const u32 digit = lowest_bit(later_digits);
  const u32 shift = digit * map.bits;
  const u32 mask = (1U << map.bits) - 1;
  const auto spare = [&](u32 side) {
    return given.format.joins() ? items{{given.spare[side].keys, nullptr}, true} : items{given.spare[side]};
  };
  const items from = number == 0 ? items{given.input} : spare((number - 1) % 2);
  const items to = number + 1 == head.work.passes ? items{head.work.last_target} : spare(number % 2);
  const auto tile_at = [&](u32 t) {
    return tile_type{given.layout,
                     given.format,
                     from,
                     t * given.tile_length,
                     smaller(given.count - t * given.tile_length, given.tile_length),
                     map.bits};
  };
  const auto classify = [&](const auto& keys, const auto& /*positions*/, auto& digits) {
    map.find_numbers(given.coder<Word>(), keys, digits);
    PSORT_UNROLL
    for (u32& found : digits) found = found >> shift & mask;
  };
  const bool leader = thread_index() + 1 == block_size();
  const look_back sums{given.statuses[number % 2] + thread_index(), 1U << (map.bits - 1)};

  if (leader) head.tile = atomic_add(&given.totals->tickets[number], 1);
  tile_at(0).clear_counts();
  u64 lengths = 0;
  const u64 starts = first_places(given, map.bits, digit, lengths);
  const bool is_used = lengths != 0;
  for (u32 t = head.tile; t < given.tiles; t = head.tile) {
    const tile_type tile = tile_at(t);
    tile.start_loading();
    tile.partition(
        classify, to, [&](u64 totals) { t == 0 ? sums.publish_sums(0, starts + totals) : sums.publish_own(t, totals); },
        [&](u64 totals) {
          const u64 places = t == 0 || !is_used ? starts : sums.sums_before(t);
          sums.publish_sums(t, places + totals);
          given.statuses[(number + 1) % 2][t * sums.pitch + thread_index()] = 0;
          return typename tile_type::two_places{static_cast<u32>(places), static_cast<u32>(places >> 32)};
        },
        [&](bool is_written) {
          // The tile that some block will take next comes into L2 while this one is written. A tile is drawn only when
          // it can start, since all later ones wait for its counts.
          if (const u32 later = t + grid_blocks() * 3 / 4; leader && !is_written && later < given.tiles)
            tile_at(later).fetch_into_cache();
          if (leader && is_written) head.tile = atomic_add(&given.totals->tickets[number], 1);
        });
  }
}

template <class Word>
PSORT_DEVICE void run_ending(const state& given, const digit_map& map, const schedule& work, u32 share) {
  if (map.is_prefix()) return list_buckets<Word>(given, map, share);
  if (work.last_target.payload != given.home.payload)
    copy_home(work.last_target.payload, given.home.payload, u64{given.count} * given.format.payload_bytes, share);
  if (work.counts_out_keys) {
    count_out_keys<Word>(given, map, lowest_bit(work.digits), given.totals->model, share);
  } else if (work.last_target.keys != given.home.keys) {
    copy_home(work.last_target.keys, given.home.keys, u64{given.count} * given.format.key_bytes, share);
  }
}

// The grid has a block for each share of a phase. A block returns only when it holds a share of the last phase, so none
// of those is left over.
template <class Word>
PSORT_KERNEL(sample_sort::most_threads, 1)
void radix_kernel(PSORT_GRID_CONSTANT state given) {
  await_previous_kernel();
  header& head = *shared_at<header>(0);
  if (thread_rank() == 0) head.map = given.totals->map;
  if (blocks_all({given.route, {}, given.routes})) return;
  const digit_map map = head.map;
  phase_share now = next_share(&given.totals->phases, false);
  for (; now.phase == 0; now = next_share(&given.totals->phases, true)) {
    if (map.is_prefix() && now.index == 0 && thread_rank() == 0) {
      const u64 resumed = counter_at_phase(map.passes * sample_sort::phases_per_level, given.resumed_shares);
      *given.lists.counts = {.ambiguous = 1, .phases = {resumed, resumed}};
    }
    count_digits<Word>(given, map, now.index);
  }
  if (given.totals->has_key_outside != 0) {
    if (given.bins.report.failed == nullptr && thread_rank() == 0) store_relaxed(given.route, given.fallback);
    return;
  }
  if (thread_rank() == 0) head.work = schedule::of<Word>(given, map);
  sync_block();
  const bool has_starts = given.starts.exists();
  for (; now.phase <= head.work.passes; now = next_share(&given.totals->phases, true)) {
    run_pass<Word>(given, map, now.phase - 1);
    if (now.phase == head.work.passes && !head.work.has_ending && !has_starts) return;
  }
  for (; head.work.has_ending && now.phase == head.work.passes + 1; now = next_share(&given.totals->phases, true)) {
    run_ending<Word>(given, map, head.work, now.index);
    if (!has_starts) return;
  }
  if (has_starts) find_starts<Word>(given, map, now.index);
}

template <class Word>
void run(const launcher& launch, const state& given) {
  const u32 threads = given.layout.threads;
  const std::size_t bytes = larger(given.layout.end, header_bytes + (most_digits * sizeof(u32) << given.digit_bits));
  const u32 resident = launch.resident_blocks(reinterpret_cast<const void*>(radix_kernel<Word>), threads, bytes);
  launch.chained(radix_kernel<Word>, {smaller(resident, given.tiles), threads, bytes}, given);
}

}  // namespace psort::detail::gpu::radix_sort
