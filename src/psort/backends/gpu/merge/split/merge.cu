// The last step of the split sort: a block finds the source of each element in a tile of the output, and moves it.
//
// Into other arrays, it copies them through registers. In place, it reads its elements into shared memory, reports that
// to the tiles that it read from, waits until its own tile has been read by all who need it, and writes. Blocks draw
// their tiles in the order of the schedule, in which all readers of a tile come before it. A block therefore waits only
// for blocks that are running and wait for nobody later, and any number of resident blocks makes progress.

#include <psort/backends/gpu/merge/split/kept.cuh>
#include <psort/backends/gpu/move/units.cuh>

namespace psort::detail::gpu::split_sort {
namespace {

// A source is a position in the input, or this bit and the number of a saved outlier, or `stays`.
constexpr u32 saved_bit = 1U << 31;
constexpr u32 stays = ~0U;
constexpr u32 marks_per_thread = 8;

// Shared memory: the tile, the targets of a saved row's units, a bit for each of the tile's outliers, their numbers and
// their slots, the sources, and the stage for the elements. Until the sources are known, the stage holds the positions
// of the kept elements, padded against bank conflicts.
constexpr u32 targets_offset = 32;
constexpr u32 bits_offset = targets_offset + widest_row * sizeof(u32);
PSORT_FUNCTION u32 list_offset(u32 length) { return bits_offset + round_up(length / 8, 16); }
PSORT_FUNCTION u32 stage_offset(u32 length) { return list_offset(length) + length * (2 * sizeof(u32) + sizeof(u16)); }
PSORT_FUNCTION u32 padded(u32 rank) { return rank + rank / 32; }

// A warp has consecutive slots of the tile, N for each lane.
template <int N, bool InPlace, bool Tiled>
struct merge_block {
  const state& given;
  const merge_pass& pass;
  u32 first_slot = thread_rank() / warp_size * (N * warp_size);  // Of the warp.
  u32 own_slot = first_slot + lane_rank();

  PSORT_DEVICE merge_tile& tile() const { return *shared_at<merge_tile>(0); }
  PSORT_DEVICE u32* outlier_bits() const { return shared_at<u32>(bits_offset); }
  PSORT_DEVICE u32* outlier_numbers() const { return shared_at<u32>(list_offset(given.merge_length)); }
  PSORT_DEVICE u16* outlier_slots() const { return reinterpret_cast<u16*>(outlier_numbers() + given.merge_length); }
  PSORT_DEVICE u32* sources() const { return kept() - given.merge_length; }
  PSORT_DEVICE u32* kept() const { return shared_at<u32>(stage_offset(given.merge_length)); }
  PSORT_DEVICE u32 length(const merge_tile& own) const { return smaller(given.count - own.first, given.merge_length); }

  // Each field has an array in the stage. They are staggered, so that the units of one row lie in different banks.
  PSORT_DEVICE u32 stage_of(const row_table::entry& field) const {
    return stage_offset(given.merge_length) + field.offset * (given.merge_length + 1);
  }

  // A saved row is read in units of the table's last field, which are the narrowest. For each, this notes the size of
  // its element << 24 | its place in the stage for slot 0.
  PSORT_DEVICE u32 saved_unit() const { return pass.table.entries[pass.table.count - 1].unit; }
  PSORT_DEVICE void find_targets() const {
    PSORT_NO_UNROLL
    for (int f = 0; f < pass.table.count; ++f) {
      const row_table::entry& field = pass.table.entries[f];
      const u32 bytes = field.units * field.unit;
      for (u32 byte = thread_rank() * saved_unit(); byte < bytes; byte += block_size() * saved_unit())
        shared_at<u32>(targets_offset)[(field.offset + byte) / saved_unit()] = bytes << 24 | (stage_of(field) + byte);
    }
  }

  // Returns false if none is left.
  PSORT_DEVICE bool draw_tile() const {
    bool drawn = false;
    if (thread_rank() == 0) {
      const u32 ticket = atomic_add(given.tickets + 1 + pass.number, 1);
      drawn = ticket < given.merge_tiles;
      if (drawn) tile() = given.schedule[ticket];
    }
    if (thread_rank() < given.merge_length / 32) outlier_bits()[thread_rank()] = 0;
    return sync_block_any(drawn);
  }

  PSORT_DEVICE void list_outliers_and_kept(const merge_tile& own) const {
    const u32 first_rank = own.first - own.outliers[0];
    const u32 kept_count = length(own) - (own.outliers[1] - own.outliers[0]);
    // The last threads take the outliers, since the first have kept elements to list.
    PSORT_NO_UNROLL
    for (u32 r = own.outliers[0] + (block_size() - 1 - thread_rank()); r < own.outliers[1]; r += block_size()) {
      const u32 slot = given.outlier_places[r] - own.first;
      PSORT_ASSERT(slot < length(own));
      if constexpr (InPlace) {
        outlier_numbers()[r - own.outliers[0]] = given.outlier_numbers[r];
        outlier_slots()[r - own.outliers[0]] = static_cast<u16>(slot);
      }
      atomic_or(&outlier_bits()[slot / 32], 1U << slot % 32);
    }
    // A few kept elements may lie far apart, as in a tail of outliers.
    if (own.sources[1] - own.sources[0] > 16 * given.merge_length) {
      PSORT_NO_UNROLL
      for (u32 rank = thread_rank(); rank < kept_count; rank += block_size()) {
        const u32 next_row = partition_point(own.sources[0] / row_length, divide_up(own.sources[1], row_length),
                                             starts_by(given, first_rank + rank));
        kept()[padded(rank)] = position_of_kept(given, first_rank + rank, next_row);
      }
      return;
    }
    PSORT_NO_UNROLL
    for (u32 first = (own.sources[0] / marks_per_thread + thread_rank()) * marks_per_thread; first < own.sources[1];
         first += block_size() * marks_per_thread) {
      const row_marks marks = given.marks[first / row_length];
      const u32 bits = marks.kept >> first % row_length;
      u32 rank = marks.kept_before + count_bits(marks.kept) - count_bits(bits) - first_rank;
      PSORT_UNROLL
      for (u32 i = 0; i < marks_per_thread; ++i) {
        if ((bits >> i & 1) != 0 && rank < kept_count) kept()[padded(rank)] = first + i;
        rank += bits >> i & 1;
      }
    }
  }

  // Gives each slot its position in the input, or the number of its outlier.
  PSORT_DEVICE void find_sources(const merge_tile& own, u32 (&found)[N]) const {
    u32 earlier = 0;
    PSORT_NO_UNROLL
    for (u32 w = lane_rank(); w < first_slot / 32; w += warp_size) earlier += count_bits(outlier_bits()[w]);
    earlier = warp_sum(earlier);
    const lane_mask* rows = reinterpret_cast<const lane_mask*>(outlier_bits()) + first_slot / warp_size;
    PSORT_UNROLL
    for (int i = 0; i < N; ++i) {
      const u32 slot = own_slot + i * warp_size;
      const u32 before = earlier + count_bits(rows[i] & lanes_below(lane_rank()));
      const u32 position = kept()[padded(slot - before)];
      found[i] = (rows[i] >> lane_rank() & 1) != 0 ? saved_bit + own.outliers[0] + before : position;
      if (slot >= length(own)) found[i] = stays;
      earlier += count_bits(rows[i]);
    }
  }

  // Writes the order if the pass has one, and settles where each element will be read.
  PSORT_DEVICE void resolve_sources(u32 first, u32 (&found)[N]) const {
    if (!InPlace || pass.order.exists()) {
      u32 positions[N];
      PSORT_UNROLL
      for (int i = 0; i < N; ++i) {
        positions[i] =
            found[i] >= saved_bit && found[i] != stays ? given.outlier_sources[found[i] - saved_bit] : found[i];
        found[i] = InPlace ? found[i] : positions[i];
      }
      if (pass.order.exists()) write_order(first, positions);
    }
    PSORT_UNROLL
    for (int i = 0; i < N; ++i) {
      if (InPlace && found[i] == first + own_slot + i * warp_size) found[i] = stays;
      sources()[own_slot + i * warp_size] = found[i];
    }
  }

  PSORT_DEVICE void write_order(u32 first, const u32 (&positions)[N]) const {
    const flat_view& order = pass.order.place;
    std::byte* target = order.data + (first + own_slot) * order.stride;
    PSORT_UNROLL
    for (int i = 0; i < N; ++i) {
      if (positions[i] != stays)
        integer_view{{target + i * warp_size * order.stride}, pass.order.bytes, false, pass.order.base}.store(
            0, positions[i]);
    }
  }

  // Calls `visit(the unit's place in the stage, slot, unit, source)` for this thread's units that move.
  template <class Unit, class Visit>
  PSORT_DEVICE void for_each_moving(const row_table::entry& field, const u32 (&found)[N], Visit visit) const {
    Unit* stage = shared_at<Unit>(stage_of(field));
    if (field.units == 1) {
      PSORT_UNROLL
      for (int i = 0; i < N; ++i) {
        if (found[i] != stays) visit(stage + own_slot + i * warp_size, own_slot + i * warp_size, 0U, found[i]);
      }
      return;
    }
    const divider units(field.units);
    PSORT_UNROLL_BY(2)
    for (u32 i = first_slot * field.units + lane_rank(); i < (first_slot + N * warp_size) * field.units;
         i += warp_size) {
      const u32 slot = units.quotient(i);
      if (const u32 source = sources()[slot]; source != stays) visit(stage + i, slot, i - slot * field.units, source);
    }
  }

  // Neighbouring threads take neighbouring units of a saved row.
  template <class Unit>
  PSORT_DEVICE void read_saved(u32 outliers) const {
    const divider units(pass.table.bytes / sizeof(Unit));
    PSORT_UNROLL_BY(2)
    for (u32 i = thread_rank(); i < outliers * units.divisor; i += block_size()) {
      const u32 r = units.quotient(i);
      const u32 unit = i - r * units.divisor;
      const u32 target = shared_at<u32>(targets_offset)[unit];
      start_copy(shared_at<Unit>((target & 0xffffff) + outlier_slots()[r] * (target >> 24)),
                 reinterpret_cast<const Unit*>(pass.saved + u64{outlier_numbers()[r]} * pass.saved_pitch) + unit);
    }
  }

  // As for_each_field, but a lone field of structures moves in units of 16 bytes if it can.
  template <class Visit>
  PSORT_DEVICE void for_each_staged_field(const Visit& visit) const {
    if (!pass.has_quads) return for_each_field(pass.table, visit);
    row_table::entry field = pass.table.entries[0];
    field.units /= 2;
    visit(field, quad{});
  }

  PSORT_DEVICE void read(const merge_tile& own, const u32 (&found)[N]) const {
    for_each_staged_field([&]<class Unit>(const row_table::entry& field, Unit /*type*/) {
      for_each_moving<Unit>(field, found, [&](Unit* staged, u32 /*slot*/, u32 unit, u32 source) {
        if (source < saved_bit)
          start_copy(staged, reinterpret_cast<const Unit*>(field.place.shifted_address<Tiled>(source)) + unit);
      });
    });
    with_unit(saved_unit(), [&]<class Unit>(Unit /*type*/) { read_saved<Unit>(own.outliers[1] - own.outliers[0]); });
    finish_copies();
  }

  // Holds two barriers. It needs no fence, because the reads that it reports have already delivered their values.
  PSORT_DEVICE void wait_for_readers(const merge_tile& own) const {
    sync_block();
    const int shift = bit_width(given.merge_length - 1);
    for (u32 t = (own.sources[0] >> shift) + thread_rank();
         own.sources[0] < own.sources[1] && t << shift < own.sources[1]; t += block_size()) {
      if (t != own.first >> shift) atomic_add(&given.tile_readers[t].finished, 1);
    }
    if (thread_rank() + 1 == block_size()) {
      const auto* counts = reinterpret_cast<const u64*>(given.tile_readers + (own.first >> shift));
      const auto is_read = [&](u64 seen) { return seen >> 32 >= static_cast<u32>(seen) * (pass.earlier_in_place + 1); };
      while (!is_read(load_relaxed(counts))) keep_waiting();
    }
    sync_block();
  }

  // Into other arrays, the elements need no stage.
  PSORT_DEVICE void copy(u32 first, const u32 (&found)[N]) const {
    for_each_field(pass.table, [&]<class Unit>(const row_table::entry& field, Unit /*type*/) {
      const auto from = [&](u32 source) { return in_global<Unit>(field.place.shifted_address<Tiled>(source)); };
      const auto to = [&](u32 slot) { return in_global<Unit>(field.target.shifted_address<Tiled>(first + slot)); };
      const divider units(field.units);
      PSORT_NO_UNROLL
      for (u32 round = 0; round < field.units; ++round) {
        const u32 own = (first_slot * field.units + round * (N * warp_size)) + lane_rank();
        Unit held[N];
        if (field.units == 1) {
          PSORT_UNROLL
          for (int i = 0; i < N; ++i)
            if (found[i] != stays) held[i] = *from(found[i]);
          PSORT_UNROLL
          for (int i = 0; i < N; ++i)
            if (found[i] != stays) *to(own + i * warp_size) = held[i];
          continue;
        }
        PSORT_UNROLL
        for (int i = 0; i < N; ++i) {
          const u32 slot = units.quotient(own + i * warp_size);
          if (sources()[slot] != stays) held[i] = from(sources()[slot])[own + i * warp_size - slot * field.units];
        }
        PSORT_UNROLL
        for (int i = 0; i < N; ++i) {
          const u32 slot = units.quotient(own + i * warp_size);
          if (sources()[slot] != stays) to(slot)[own + i * warp_size - slot * field.units] = held[i];
        }
      }
    });
  }

  PSORT_DEVICE void write(u32 first, const u32 (&found)[N]) const {
    for_each_staged_field([&]<class Unit>(const row_table::entry& field, Unit /*type*/) {
      for_each_moving<Unit>(field, found, [&](const Unit* staged, u32 slot, u32 unit, u32 /*source*/) {
        in_global<Unit>(field.target.shifted_address<Tiled>(first + slot))[unit] = *staged;
      });
    });
  }
};

template <int N, bool InPlace, bool Tiled>
PSORT_KERNEL(256, up_to_blocks(N == 8 ? 5 : 6))
void merge_kernel(PSORT_GRID_CONSTANT state given, PSORT_GRID_CONSTANT merge_pass pass) {
  await_previous_kernel();
  if (given.decided->route != route::merge) return;
  const merge_block<N, InPlace, Tiled> block{given, pass};
  if constexpr (InPlace) block.find_targets();
  while (block.draw_tile()) {
    const merge_tile own = block.tile();
    u32 found[N];
    block.list_outliers_and_kept(own);
    sync_block();
    block.find_sources(own, found);
    block.resolve_sources(own.first, found);
    sync_block();
    if constexpr (InPlace) {
      block.read(own, found);
      block.wait_for_readers(own);
      block.write(own.first, found);
    } else {
      block.copy(own.first, found);
    }
  }
}

template <bool Tiled>
auto merge_kernel_for(u32 items, bool in_place) {
  if (in_place) return items == 8 ? merge_kernel<8, true, Tiled> : merge_kernel<4, true, Tiled>;
  return items == 8 ? merge_kernel<8, false, Tiled> : merge_kernel<4, false, Tiled>;
}

}  // namespace

void merge(const launcher& launch, const state& given, const merge_pass& pass) {
  const u32 items = given.merge_length >= (pass.in_place ? 1024 : 2048) ? 8 : 4;
  const auto kernel = (pass.table.has_tiles ? merge_kernel_for<true> : merge_kernel_for<false>)(items, pass.in_place);
  const u32 threads = given.merge_length / items;
  const std::size_t staged = pass.in_place ? (given.merge_length + 1) * pass.table.bytes : 0;
  const std::size_t bytes = stage_offset(given.merge_length) + larger(staged, 4 * padded(given.merge_length));
  u32 blocks = launch.resident_blocks(reinterpret_cast<const void*>(kernel), threads, bytes);
  // With more of a copy in flight, fewer outliers would be found in L2.
  if (!pass.in_place && pass.table.bytes > 16) blocks = smaller(blocks, 1152 / threads * launch.device->processors);
  launch.chained(kernel, {smaller(blocks, given.merge_tiles), threads, bytes}, given, pass);
}

}  // namespace psort::detail::gpu::split_sort
