// The passes of the radix sort. A block ranks a tile (tile.cuh), learns from the earlier tiles where the run of each
// digit value goes, and writes it there.
//
// Tiles are drawn from a counter, so a tile only waits for earlier ones that are running or done. Likewise a pass waits
// for the tiles of the one before only after all of them have been drawn. Any number of resident blocks makes progress.

#include <psort/backends/gpu/partition/radix/tile.cuh>

namespace psort::detail::gpu::radix_sort {
namespace {

// A status is 0 until its tile has been counted. Then it is the count plus 1, and at last this plus the place after the
// tile's run.
constexpr u32 placed = 1 << 16;

// A bit for each digit in which the keys differ. It holds barriers.
template <u32 Bits>
PSORT_DEVICE u32 varying_digits(const state& given) {
  constexpr u32 count = digits * digit_values / values_of<Bits>;
  bool is_constant[count];
  PSORT_UNROLL
  for (u32 d = 0; d < count; ++d)
    is_constant[d] = given.totals->counts[d * values_of<Bits> + thread_rank() % values_of<Bits>] == given.count;
  u32 varying = 0;
  PSORT_UNROLL
  for (u32 d = 0; d < count; ++d)
    varying |= !sync_block_any(is_constant[d]) && d >= digits - given.key_bytes ? 1U << d : 0;
  return varying;
}

template <class Item>
PSORT_DEVICE void copy_home(const state& given) {
  constexpr u32 batch = 128 / sizeof(Item);
  const u32 tile = block_size() * batch;
  for (u64 first = u64{block_index()} * tile + thread_rank(); first < given.count; first += u64{grid_blocks()} * tile) {
    Item held[batch];
    PSORT_UNROLL
    for (u32 i = 0; i < batch; ++i)
      held[i] = static_cast<const Item*>(given.spare[0])[smaller(first + i * block_size(), given.count - 1)];
    PSORT_UNROLL
    for (u32 i = 0; i < batch; ++i) {
      if (const u64 place = first + i * block_size(); place < given.count)
        store_home(given, static_cast<u32>(place), held[i]);
    }
  }
}

// Where the tile's run of this thread's digit value starts. `column` has that value's statuses.
template <u32 Bits>
PSORT_DEVICE u32 look_back(const volatile u32* column, u32 tile) {
  constexpr u32 batch = 12;  // Loads in flight.
  for (u32 sum = 0;;) {
    u32 statuses[batch];
    PSORT_UNROLL
    for (u32 k = 0; k < batch; ++k) statuses[k] = column[(tile - smaller(k + 1, tile)) * values_of<Bits>];
    PSORT_UNROLL
    for (const u32 status : statuses) {
      if (status >= placed) return sum + (status - placed);
      if (status == 0) {
        keep_waiting();
        break;
      }
      sum += status - 1;
      --tile;
    }
  }
}

// Sorts tiles by a digit until none is left. Returns how many it took.
template <class Key, u32 Bits>
PSORT_DEVICE u32 run_pass(const state& given, u32 number, u32 digit, pass_target to) {
  header& head = *shared_at<header>(0);
  const u32 shift = Bits * digit + (Bits == 8 ? 0 : given.lowest_bit);
  const u32 value = thread_rank();  // The first threads each stand for a value of the digit.
  const bool has_value = value < values_of<Bits>;
  const bool leader = thread_rank() + 1 == block_size();
  volatile u32* statuses = given.statuses[number % 2] + value % values_of<Bits>;
  if (leader) head.tile = atomic_add(&given.totals->tickets[number], 1);
  const u32 run_length = has_value ? given.totals->counts[digit * values_of<Bits> + value] : 0;
  const u32 first_place = block_exclusive_sum(run_length, head.sums);
  if (to.counts_out) {
    if (has_value) head.run_ends[value] = first_place + run_length;
    sync_block();
  }

  for (u32 taken = 0;; ++taken) {
    const u32 t = head.tile;
    if (t >= given.tiles) return taken;
    const staged_tile<Key, Bits> tile{given, number, t * given.tile_length};
    tile.load();
    if constexpr (staged_tile<Key, Bits>::may_count_out) {
      if (to.counts_out && given.home.keys != nullptr) count_out_keys(tile, shift);
    }
    for (bool again = false, stable = false; !stable; again = true) {
      u32 entries[items_of<Key>] = {};
      rank_tile(tile, shift, again, entries);
      sync_block();
      u32 own_total = 0;
      const u32 start = scan_warp_counts<Bits>(tile.counts(), [&](u32 total) {
        own_total = total;
        if (has_value && !again) statuses[t * values_of<Bits>] = t == 0 ? placed + first_place + total : total + 1;
      });
      sync_block();
      sort_positions(tile, entries);
      if (has_value && !again) {
        const u32 place = t == 0 ? first_place : look_back<Bits>(statuses, t);
        statuses[t * values_of<Bits>] = placed + place + own_total;
        given.statuses[(number + 1) % 2][t * values_of<Bits> + value] = 0;
        head.shifts[value] = place - start;
      }
      sync_block();
      // The tile that some block will take next comes into L2 while this one is written.
      if (const u32 later = t + grid_blocks() * 3 / 4; leader && later < given.tiles)
        staged_tile<Key, Bits>{given, number, later * given.tile_length}.fetch();
      stable = write_tile(tile, shift, to);
      // A tile is drawn only when it can start, since all later ones wait for its counts.
      if (leader && !again) head.tile = atomic_add(&given.totals->tickets[number], 1);
      PSORT_ASSERT(stable || !again);
      stable = !sync_block_any(!stable);
    }
  }
}

// The block reports its tiles of a pass, and waits for all others.
PSORT_DEVICE void finish_pass(const state& given, u32 number, u32 taken) {
  sync_block();
  if (thread_rank() == 0) {
    fence();
    atomic_add(&given.totals->finished[number], taken);
    while (*static_cast<volatile u32*>(&given.totals->finished[number]) < given.tiles) keep_waiting();
    fence();
  }
  sync_block();
}

// Makes the first pass, or all later ones if Key is `pair`, or all if it is `element`.
template <class Key, u32 Bits = 8>
PSORT_KERNEL(sample_sort::most_threads, 1)
void pass_kernel(PSORT_GRID_CONSTANT state given) {
  await_previous_kernel();
  if (*given.skip != 0) return;
  if (thread_rank() == 0) shared_at<header>(0)->prefix = given.totals->prefix;
  const bool keys_stay = given.home.keys == given.input.keys;
  const bool payloads_stay = given.home.payload == given.input.payload;
  u32 left = varying_digits<Bits>(given);
  if (left == 0 && keys_stay && payloads_stay) return;
  if (left == 0) left = Bits == 8 ? 1U << (digits - 1) : 1;
  const bool is_lone = count_bits(left) == 1;
  const bool has_payloads = given.home.payload != nullptr;
  const bool digit_gives_key = !given.coder.is_float() && given.coder.ignored == 0 && !given.totals->prefix.is_used;
  const bool counts_out = Bits == 8 && is_lone && has_payloads && digit_gives_key;
  // A lone pass cannot scatter in place.
  const bool needs_copy = is_lone && ((keys_stay && !counts_out) || (payloads_stay && has_payloads));
  if constexpr (staged_tile<Key, Bits>::has_elements) {
    // The leaves take the elements from the second spare buffer.
    const bool by_prefix = given.totals->prefix.is_used;
    if (by_prefix) left = 3;
    PSORT_NO_UNROLL
    for (u32 number = 0; left != 0; ++number, left &= left - 1) {
      const bool is_last = count_bits(left) == 1 && (by_prefix || !needs_copy);
      void* spare = is_last && !by_prefix ? nullptr : given.spare[number % 2];
      const u32 taken = run_pass<Key, Bits>(given, number, lowest_bit(left), {spare});
      if (!is_last) finish_pass(given, number, taken);
    }
    if (needs_copy && !by_prefix) copy_home<element>(given);
  } else if constexpr (staged_tile<Key, Bits>::joined) {
    if (needs_copy) return counts_out ? copy_home<u32>(given) : copy_home<pair>(given);
    PSORT_NO_UNROLL
    for (u32 number = 1; (left &= left - 1) != 0; ++number) {
      const bool is_last = count_bits(left) == 1;
      const u32 taken =
          run_pass<Key, Bits>(given, number, lowest_bit(left), {is_last ? nullptr : given.spare[number % 2]});
      if (!is_last) finish_pass(given, number, taken);
    }
  } else {
    run_pass<Key, Bits>(given, 0, lowest_bit(left), {!is_lone || needs_copy ? given.spare[0] : nullptr, counts_out});
  }
}

}  // namespace

u32 threads_that_fit(std::size_t bytes) {
  u32 threads = sample_sort::most_threads;
  while (threads >= digit_values && shared_bytes(threads) > bytes) threads -= 128;
  return threads >= digit_values ? threads : 0;
}

// They need a thread for each of their values.
bool fits_wide_digits(std::size_t bytes) {
  return shared_bytes(sample_sort::most_threads, values_of<wide_bits>) <= bytes;
}

void run_passes(const launcher& launch, const state& given) {
  const auto first = given.has_elements      ? pass_kernel<element>
                     : given.has_wide_digits ? pass_kernel<u32, wide_bits>
                     : given.key_bytes == 4  ? pass_kernel<u32>
                     : given.key_bytes == 2  ? pass_kernel<u16>
                                             : pass_kernel<u8>;
  const u32 threads = launch.device->limits.radix_threads;
  const std::size_t bytes = shared_bytes(threads, given.has_wide_digits ? values_of<wide_bits> : digit_values);
  for (const auto kernel : {first, given.has_wide_digits ? pass_kernel<pair, wide_bits> : pass_kernel<pair>}) {
    const u32 resident = launch.resident_blocks(reinterpret_cast<const void*>(kernel), threads, bytes);
    launch.chained(kernel, {smaller(resident, given.tiles), threads, bytes}, given);
    if (given.has_elements) break;
  }
}

}  // namespace psort::detail::gpu::radix_sort
