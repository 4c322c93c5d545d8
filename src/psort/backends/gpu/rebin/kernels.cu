#include <psort/backends/gpu/block/phases.cuh>
#include <psort/backends/gpu/rebin/state.hpp>
#include <psort/backends/gpu/search/starts.cuh>
#include <psort/operations/rebin_steps.hpp>

namespace psort::detail::gpu::rebinning {
namespace {

constexpr u32 warps = threads / warp_size;
constexpr u32 marked_empty = ~0U;
constexpr u32 unmarked_empty = ~0U - 1;

// A bin past the last is the number of bins.
PSORT_DEVICE u32 bin_of(const state& given, u64 stored) {
  return stored >> 63 == 0   ? static_cast<u32>(smaller(stored, given.bin_count))
         : stored == ~u64{0} ? marked_empty
                             : unmarked_empty;
}

PSORT_DEVICE ranks ranks_at(const state& given, u64 place) {
  const row_marks row = given.marks[place / warp_size];
  const ranks tile = given.tiles[place / tile_length];
  const lane_mask lower = lanes_below(place % warp_size);
  return {tile.occupied + row.occupied_before + count_bits(row.occupied & lower),
          tile.resident + row.resident_before + count_bits(row.resident & lower)};
}

// Adds 1 to the counter of each lane's bin, with one atomic for lanes that share it. Returns this lane's old value.
template <bool Returns>
PSORT_DEVICE u64 count_in_bin(const state& given, u32 bin) {
  const lane_mask peers = match_any(bin);
  const u32 rank = count_bits(peers & lanes_below(lane_rank()));
  u64 before = 0;
  if (rank == 0 && bin != marked_empty) before = atomic_add(given.slots + bin, u64{count_bits(peers)});
  return Returns ? shuffle_from(before, lowest_bit(peers)) + rank : 0;
}

// The short ways to the bins and to the temporary lists.
PSORT_DEVICE u64 stored_bin(const state& given, u64 place) {
  if (!given.bins.is_dense(sizeof(u32))) return given.bins.load(place);
  return static_cast<u64>(std::int64_t{in_global<const std::int32_t>(given.bins.place.data)[place]});
}

PSORT_DEVICE void put_listed(const integer_view& list, u64 i, u64 number) {
  if (list.bytes == sizeof(u32)) in_global<u32>(list.place.data)[i] = static_cast<u32>(number);
  if (list.bytes != sizeof(u32)) in_global<u64>(list.place.data)[i] = number;
}

PSORT_DEVICE void put_bin(const state& given, u64 place, u64 bin) {
  if (!given.bins.is_dense(sizeof(u32))) return given.bins.store(place, bin);
  in_global<u32>(given.bins.place.data)[place] = static_cast<u32>(bin);
}

// A lane takes 8 neighbouring places at a time, and leaves a byte of marks for them.
struct alignas(16) eight_bins {
  u32 at[8];

  PSORT_DEVICE static eight_bins read(const state& given, u64 first) {
    eight_bins found;
    with_unit(given.bins.bytes, [&]<class Stored>(Stored /*type*/) {
      PSORT_UNROLL
      for (u32 i = 0; i < 8; ++i) {
        const auto stored = static_cast<std::make_signed_t<Stored>>(
            load_bits<Stored>(given.bins.place.quick_address(smaller(first + i, given.places - 1))));
        found.at[i] = first + i < given.places ? bin_of(given, static_cast<u64>(std::int64_t{stored})) : marked_empty;
      }
    });
    return found;
  }

  PSORT_DEVICE u8 marks_of(u32 bin) const {
    u32 marks = 0;
    PSORT_UNROLL
    for (u32 i = 0; i < 8; ++i) marks |= at[i] == bin ? 1U << i : 0;
    return static_cast<u8>(marks);
  }
};

// Most particles of a warp's places are in the bin of the first few, or in that of the last few. The others are then
// looked at together.
PSORT_KERNEL(threads, up_to_blocks(5))
void mark_kernel(PSORT_GRID_CONSTANT state given) {
  await_previous_kernel();
  PSORT_SHARED(listed, u16[warps][group_length]);
  PSORT_SHARED(found, lane_mask[warps][3][warp_size]);
  PSORT_SHARED(sums, u32[warps]);
  const u32 lane = lane_rank();
  const u32 warp = thread_rank() / warp_size;
  auto& rows = found[warp];
  for (u64 t = block_index(); t < given.tile_count(); t += grid_blocks()) {
    const u64 first = t * tile_length + warp * group_length;
    const auto count = static_cast<u32>(smaller(given.places - smaller(first, given.places), group_length));
    const bool is_plain = given.has_plain_bins && count == group_length;
    if (is_plain) prefetch(in_global<const u32>(given.bins.place.data) + first, group_length, lane == 0);
    const u32 sample = lane < 6 && count >= 3
                           ? bin_of(given, stored_bin(given, first + (lane < 3 ? lane : count + lane - 6)))
                           : marked_empty;
    u32 usual[2];
    PSORT_UNROLL
    for (u32 side = 0; side < 2; ++side) {
      const u32 one = shuffle_from(sample, 3 * side);
      const u32 other = shuffle_from(sample, 3 * side + 1);
      const u32 third = shuffle_from(sample, 3 * side + 2);
      usual[side] = one == other ? one : third;
    }
    if (usual[0] >= given.bin_count) usual[0] = usual[1];
    const bool has_two = usual[1] != usual[0] && usual[1] < given.bin_count;

    const auto mark = [&](u32 i, const eight_bins& bins) {
      reinterpret_cast<u8*>(rows[0])[i] = bins.marks_of(usual[0]);
      if (has_two) reinterpret_cast<u8*>(rows[1])[i] = bins.marks_of(usual[1]);
      reinterpret_cast<u8*>(rows[2])[i] = bins.marks_of(marked_empty);
    };
    rows[2][lane] = ~lane_mask{0};
    sync_warp();
    PSORT_NO_UNROLL
    for (u32 i = lane; is_plain && i < group_length / 8; i += 2 * warp_size) {
      const eight_bins* next = in_global<const eight_bins>(given.bins.place.data) + first / 8 + i;
      const eight_bins both[] = {next[0], next[warp_size]};
      mark(i, both[0]);
      mark(i + warp_size, both[1]);
    }
    PSORT_NO_UNROLL
    for (u32 i = lane; !is_plain && 8 * i < count; i += warp_size) mark(i, eight_bins::read(given, first + 8 * i));
    sync_warp();

    row_marks own{};
    const lane_mask taken = ~rows[2][lane];
    lane_mask unknown = taken;
    PSORT_NO_UNROLL
    for (u32 side = 0; side < (has_two ? 2 : 1) && usual[0] < given.bin_count; ++side) {
      const u32 bin = side == 0 ? usual[0] : usual[1];
      const u64 row = first + lane * warp_size;
      const auto before = [&](u64 bound) {
        return bound >= row + warp_size ? ~lane_mask{0} : lanes_below(static_cast<u32>(larger(bound, row) - row));
      };
      const lane_mask members = rows[side][lane] & taken;
      const lane_mask inside = before(given.starts.load(u64{bin} + 1)) & ~before(given.starts.load(bin));
      own.resident |= members & inside;
      unknown &= ~members;
      if (!any_lane((members & ~inside) != 0)) continue;
      const u32 arrivals = warp_inclusive_sum(count_bits(members & ~inside));
      if (lane + 1 == warp_size) atomic_add(given.slots + bin, u64{arrivals});
    }

    const u32 unknowns = list_marks(unknown, listed[warp]);
    rows[0][lane] = rows[1][lane] = 0;  // The residents among them, and the empty places.
    sync_warp();
    for (u32 i = lane; i - lane < unknowns; i += warp_size) {
      const u32 place = listed[warp][smaller(i, unknowns - 1)];
      u32 bin = i < unknowns ? bin_of(given, stored_bin(given, first + place)) : marked_empty;
      if (bin == given.bin_count)
        index_check{given.report, given.bin_count, fault_kind::bin_outside}.raise(given.bins, first + place);
      const bool is_resident = bin < given.bin_count && given.starts.load(bin) <= first + place &&
                               first + place < given.starts.load(u64{bin} + 1);
      if (is_resident) atomic_or(reinterpret_cast<u32*>(rows[0]) + place / 32, 1U << place % 32);
      if (bin == unmarked_empty) atomic_or(reinterpret_cast<u32*>(rows[1]) + place / 32, 1U << place % 32);
      if (is_resident || bin >= given.bin_count) bin = marked_empty;
      count_in_bin<false>(given, bin);
    }
    sync_warp();
    own.unmarked = rows[1][lane];
    own.occupied = taken & ~own.unmarked;
    own.resident |= rows[0][lane];
    const u32 counts = count_bits(own.occupied) << 16 | count_bits(own.resident);
    const u32 before = block_exclusive_sum(counts, sums);
    own.occupied_before = static_cast<u16>(before >> 16);
    own.resident_before = static_cast<u16>(before);
    given.marks[t * threads + thread_rank()] = own;
    if (thread_rank() + 1 == threads) given.tiles[t] = {(before + counts) >> 16, (before + counts) & 0xffff};
    sync_block();
  }
}

// Returns the sums of all earlier threads, and adds those of the block to `total`. It holds two barriers.
template <class Sums>
PSORT_DEVICE Sums scan_members(const Sums& own, Sums& total) {
  constexpr u32 members = sizeof(Sums) / sizeof(u64);
  struct words {
    u64 at[members];
  };
  PSORT_SHARED(of_warps, u64[warps][members]);
  auto before = __builtin_bit_cast(words, own);
  auto all = __builtin_bit_cast(words, total);
  PSORT_UNROLL
  for (u32 m = 0; m < members; ++m) {
    const u64 through = warp_inclusive_sum(before.at[m]);
    if (lane_rank() + 1 == warp_size) of_warps[thread_rank() / warp_size][m] = through;
    before.at[m] = all.at[m] + through - before.at[m];
  }
  sync_block();
  for (u32 w = 0; w < warps; ++w) {
    PSORT_UNROLL
    for (u32 m = 0; m < members; ++m) {
      before.at[m] += w < thread_rank() / warp_size ? of_warps[w][m] : 0;
      all.at[m] += of_warps[w][m];
    }
  }
  sync_block();
  total = __builtin_bit_cast(Sums, all);
  return __builtin_bit_cast(Sums, before);
}

PSORT_DEVICE void scan_tiles(const state& given) {
  const u64 each = divide_up(given.tile_count(), threads);
  const range own{smaller(thread_rank() * each, given.tile_count()),
                  smaller((thread_rank() + 1) * each, given.tile_count())};
  ranks next{0, 0};
  ranks total{0, 0};
  const auto add = [&](const ranks& tile) { next = {next.occupied + tile.occupied, next.resident + tile.resident}; };
  PSORT_UNROLL_BY(4)
  for (u64 t = own.first; t < own.last; ++t) add(given.tiles[t]);
  next = scan_members(next, total);
  PSORT_UNROLL_BY(4)
  for (u64 t = own.first; t < own.last; ++t) {
    const ranks tile = given.tiles[t];
    given.tiles[t] = next;
    add(tile);
  }
}

PSORT_DEVICE bin_sums count_bin(const state& given, u64 b) {
  const range room{given.starts.load(b), given.starts.load(b + 1)};
  const ranks first = ranks_at(given, room.first);
  const ranks last = ranks_at(given, room.last);
  const u64 particles = last.resident - first.resident + given.slots[b];
  return bin_sums::of_bin(room.size(), particles, last.occupied - first.occupied,
                          ranks_at(given, smaller(room.first + particles, room.last)).resident - first.resident);
}

// The phases check the starts and scan the tiles, count each bin, and place each bin. A share has consecutive bins, and
// the end counts as an empty one.
PSORT_KERNEL(threads)
void lay_out_kernel(PSORT_GRID_CONSTANT state given) {
  await_previous_kernel();
  const u64 each = round_up(divide_up(u64{given.bin_count} + 1, grid_blocks()), threads);
  for (bool finished = false;; finished = true) {
    const auto [phase, share] = next_share(&given.shared->phases, finished, 3);
    if (phase > 2 || (phase == 2 && given.shared->verdict != 0)) return;
    const range own{share * each, smaller((share + 1) * each, u64{given.bin_count} + 1)};
    bin_sums sums;
    if (phase == 0) {
      const segment_check check{{given.starts, given.bin_count, given.places}, given.places, ~u64{0}, given.report};
      for (u64 b = own.first + thread_rank(); b < own.last; b += threads) check.segment_before(b);
      if (share == 0) scan_tiles(given);
    } else if (phase == 1) {
      for (u64 b = own.first + thread_rank(); b - thread_rank() < own.last && given.shared->verdict == 0;
           b += threads) {
        const bin_sums of_bin = b < smaller(own.last, given.bin_count) ? count_bin(given, b) : bin_sums{};
        const bin_sums before = scan_members(of_bin, sums);
        if (b < own.last) given.sums[b] = before, given.lasts[b] = of_bin.particles;
      }
      if (thread_rank() == 0) given.shares[share] = sums;
    } else {
      PSORT_SHARED(earlier, u64[4]);
      for (u32 s = thread_rank(); s - thread_rank() < grid_blocks(); s += threads) {
        const bin_sums before = scan_members(s < grid_blocks() ? given.shares[s] : bin_sums{}, sums);
        if (s == share) *reinterpret_cast<bin_sums*>(earlier) = before;
      }
      sync_block();
      const bool is_new = sums.need_new_layout(given.places);
      const spare_room room(given.places, given.bin_count, sums);
      for (u64 b = own.first + thread_rank(); b < own.last; b += threads) {
        bin_sums before = given.sums[b];
        before = {before.particles + earlier[0], before.growth + earlier[1], before.movers + earlier[2], 0};
        if (is_new) before.movers = before.particles;
        given.sums[b] = before;
        given.firsts[b] = is_new ? room.start_of(b, before) : given.starts.load(b);
        given.lasts[b] += given.firsts[b];
        given.slots[b] = given.offsets[b] = before.movers;
        if (b == given.bin_count) given.shared->movers[1] = before.movers, given.shared->is_new = is_new ? 1 : 0;
      }
      return;
    }
  }
}

PSORT_KERNEL(threads, up_to_blocks(5))
void list_kernel(PSORT_GRID_CONSTANT state given, bool lists, bool writes) {
  await_previous_kernel();
  PSORT_SHARED(listed, u16[warps][group_length]);
  if (given.shared->verdict != 0) return;
  const bool is_new = given.shared->is_new != 0;
  const u32 lane = lane_rank();
  u16* list = listed[thread_rank() / warp_size];
  for (u64 first = grid_rank() / warp_size * group_length; first < given.places; first += grid_threads() * warp_size) {
    const row_marks row = given.marks[first / warp_size + lane];
    range bins = search_by_halves(given.bin_count,
                                  [&](u64 b, u32 side) { return given.lasts[b] <= first + side * group_length; });
    const bin_sums before = given.sums[bins.first];
    const u64 start = smaller(given.firsts[bins.first], first);
    const ranks here = ranks_at(given, first);
    const u64 lead = bins.first < given.bin_count ? first - start : 0;
    const u64 stayers =
        before.particles - before.movers + (is_new || lead == 0 ? 0 : here.resident - ranks_at(given, start).resident);
    bins.last = smaller(bins.last + 1, given.bin_count);
    const auto filled = filled_places<lane_mask>(given.firsts, given.lasts, bins, first + lane * warp_size);
    const lane_mask staying = is_new ? 0 : row.resident & filled;

    const u32 movers = lists ? list_marks(row.occupied & ~staying, list) : 0;
    for (u32 i = lane; i - lane < movers; i += warp_size) {
      const u64 place = first + list[smaller(i, movers - 1)];
      const u64 slot =
          count_in_bin<true>(given, i < movers ? static_cast<u32>(stored_bin(given, place)) : marked_empty);
      if (i >= movers) continue;
      put_listed(given.listed.sources, here.occupied - stayers + i, place);
      put_listed(given.order, slot, here.occupied - stayers + i);
    }
    const u32 holes = list_marks(filled & ~staying, list);
    for (u32 i = lane; i < holes; i += warp_size) {
      const u64 place = first + list[i];
      if (lists) put_listed(given.listed.targets, before.particles + lead - stayers + i, place);
      if (writes)
        put_bin(given, place,
                partition_point(bins.first, bins.last - 1, [&](u64 b) { return given.lasts[b] <= place; }));
    }
    const u32 left = writes ? list_marks((row.occupied | row.unmarked) & ~filled, list) : 0;
    for (u32 i = lane; i < left; i += warp_size) put_bin(given, first + list[i], ~u64{0});
  }
  for (u64 b = grid_rank(); b <= given.bin_count && writes; b += grid_threads()) {
    given.starts.store(b, given.firsts[b]);
    if (b < given.bin_count) given.ends.store(b, given.lasts[b]);
  }
}

launch_shape shape_for_tiles(const launcher& launch, u64 tiles) {
  return {smaller(tiles, launch.device->limits.most_grid_threads / threads), threads};
}

}  // namespace

void mark_places(const launcher& launch, const state& given) {
  launch.chained(mark_kernel, shape_for_tiles(launch, given.tile_count()), given);
}

void lay_out_bins(const launcher& launch, const state& given) {
  launch.chained(lay_out_kernel, launch.fill(lay_out_kernel, given.bin_count / threads + 1, threads), given);
}

void list_movers(const launcher& launch, const state& given, bool lists, bool writes) {
  launch.chained(list_kernel, shape_for_tiles(launch, larger(given.tile_count(), given.bin_count / 1024)), given, lists,
                 writes);
}

}  // namespace psort::detail::gpu::rebinning
