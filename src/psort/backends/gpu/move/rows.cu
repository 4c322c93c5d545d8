// Permuting any number of value arrays in place, by an order that gives the source of each position.
//
// 1. pack_rows reads the fields (fields.hpp) in order, and writes them side by side as rows of a temporary array.
// 2. gather_rows reads for each position the whole row that the order names, and writes its fields back in order.
//
// Both kernels transpose a tile in shared memory, so the only random accesses are the reads of whole rows. That matters
// because a random read of one value wastes most of a memory sector. The first kernel has read every value before the
// second writes one, and the order must map the guard's active range onto itself. This is the usual change from a
// structure of arrays to an array of structures and back, with a gather between them. Fields that go to other arrays
// skip both steps if L2 can hold the rows that are in use at one time: a few of them at a time are then gathered
// directly.
#include <psort/backends/gpu/block/waiting.cuh>
#include <psort/backends/gpu/move/mover.hpp>
#include <psort/backends/gpu/move/units.cuh>

namespace psort::detail::gpu {
namespace {

constexpr u32 row_threads = 256;

// Rows are counted in words of 8 bytes, or of 4 if that is all they hold.
struct row_shape {
  u32 words;
  u32 padded_words;
  u32 rows;  // The rows in a block's tile.
  u32 nearby_rows;
  u32 window_bytes;  // So much of what a direct gather reads stays in L2.
  bool may_go_directly;
  tile_queue queue;

  // The pitch is odd, so that a column of the tile is spread over the banks of shared memory.
  PSORT_FUNCTION u32 tile_pitch() const { return padded_words | 1; }
};

// How far a row comes. All warps of both kernels sample the same places of the order, so they agree.
PSORT_DEVICE u64 sampled_distance(const integer_view& order, range active) {
  const u64 i = active.first + active.size() * (2 * lane_index() + 1) / (2 * warp_size);
  const u64 source = order.load(i);
  return source < active.last ? larger(source, i) - smaller(source, i) : 0;
}

// Whether most rows come from nearby, as in nearly sorted input or short segments.
PSORT_DEVICE bool is_local(const row_shape& shape, u64 distance) {
  return count_bits(ballot(distance <= shape.nearby_rows)) > warp_size / 2;
}

// Returns the words from one packed row to the next. Padding pays only where rows are read one by one. If their
// neighbours are read too, it is wasted traffic.
PSORT_DEVICE u32 packed_pitch(const row_shape& shape, const integer_view& order, range active) {
  return shape.words == shape.padded_words || is_local(shape, sampled_distance(order, active)) ? shape.words
                                                                                               : shape.padded_words;
}

PSORT_FUNCTION u32 pair_bytes(const row_table& table) { return divide_up(2 * table.bytes, table.count); }

// Returns how many pairs of fields a direct gather should take side by side, or 0 if the rows must be packed. With
// more, it reads the order less often, but L2 must hold more.
PSORT_DEVICE u32 direct_pairs(const row_table& table, const row_shape& shape, const integer_view& order, range active) {
  if (!shape.may_go_directly) return 0;
  const u64 distance = sampled_distance(order, active);
  const auto fits = [&](u32 bytes, u32 room) {
    return count_bits(ballot(2 * distance * bytes > room)) <= warp_size / 16;
  };
  u32 pairs = divide_up(table.count, 2);
  while (pairs > 1 && !fits(pairs * pair_bytes(table), shape.window_bytes)) pairs = divide_up(pairs, 2);
  return pairs > 1 || fits(pair_bytes(table), 4 * shape.window_bytes) || is_local(shape, distance) ? pairs : 0;
}

constexpr u32 direct_rows = 4;  // Of a thread.

// One or two fields. A source that is not below `last` marks a row that does not move.
template <class Unit>
PSORT_DEVICE void gather_units(const row_table::entry* fields, u32 count, u32 first, u32 last,
                               const u32 (&sources)[direct_rows]) {
  PSORT_NO_UNROLL
  for (u32 offset = 0; offset < fields->units * sizeof(Unit); offset += sizeof(Unit)) {
    Unit held[2][direct_rows] = {};
    PSORT_UNROLL
    for (u32 f = 0; f < 2 && f < count; ++f) {
      const flat_view& from = fields[f].place;
      PSORT_UNROLL
      for (u32 k = 0; k < direct_rows; ++k)
        held[f][k] =
            *in_global<const Unit>(from.data + offset + smaller(recomputed(sources[k]), last - 1) * from.stride);
    }
    PSORT_UNROLL
    for (u32 f = 0; f < 2 && f < count; ++f) {
      const flat_view& to = fields[f].target;
      PSORT_UNROLL
      for (u32 k = 0; k < direct_rows; ++k) {
        if (sources[k] < last)
          store_streaming(in_global<Unit>(to.data + offset + (recomputed(first) + k * row_threads) * to.stride),
                          held[f][k]);
      }
    }
  }
}

// An item of work is a pair of fields for some rows.
PSORT_DEVICE void gather_directly(const row_table& table, const row_shape& shape, const integer_view& order,
                                  range active, u32 side_by_side) {
  const auto row_tiles = static_cast<u32>(divide_up(active.size(), row_threads * direct_rows));
  const u32 pairs = divide_up(table.count, 2);
  const tile_queue items{u64{row_tiles} * round_up(pairs, side_by_side), shape.queue.tickets};
  const auto gather_item = [&](u64 item) {
    const auto step = static_cast<u32>(item) / side_by_side;
    const u32 f = 2 * (step / row_tiles * side_by_side + static_cast<u32>(item) - step * side_by_side);
    if (f >= static_cast<u32>(table.count)) return;
    const u32 first = static_cast<u32>(active.first) + step % row_tiles * row_threads * direct_rows + thread_rank();
    const auto last = static_cast<u32>(active.last);
    u32 sources[direct_rows];
    PSORT_UNROLL
    for (u32 k = 0; k < direct_rows; ++k)
      sources[k] =
          first + k * row_threads < last ? in_global<const u32>(order.place.data)[first + k * row_threads] : last;
    const row_table::entry* own = table.entries + f;
    const u32 count = smaller(table.count - f, 2);
    const u32 together = own[0].unit == own[count - 1].unit && own[0].units == own[count - 1].units ? count : 1;
    PSORT_NO_UNROLL
    for (u32 e = 0; e < count; e += together)
      with_unit(own[e].unit,
                [&]<class Unit>(Unit /*type*/) { gather_units<Unit>(own + e, together, first, last, sources); });
  };
  items.for_each(gather_item);
}

// Calls `copy(row, in the tile, in the array)` for this thread's share of the fields, or of their targets.
template <bool Targets, class Copy>
PSORT_DEVICE void for_each_element(const row_table& table, u64 first, u32 rows, u32 pitch_bytes, Copy copy) {
  for_each_field(table, [&]<class Unit>(const row_table::entry& field, Unit /*type*/) {
    const flat_view& array = Targets ? field.target : field.place;
    for_each_unit(field, rows, row_threads, [&](u32 /*i*/, u32 row, u32 unit) {
      copy(row, shared_at<Unit>(row * pitch_bytes + field.offset) + unit,
           reinterpret_cast<Unit*>(array.address(first + row)) + unit);
    });
  });
}

template <class Word>
PSORT_KERNEL(row_threads)
void pack_rows(PSORT_GRID_CONSTANT row_table table, row_shape shape, integer_view order, guard allowed, Word* packed) {
  await_previous_kernel();
  const range active = allowed.active();
  if (active.size() == 0 || direct_pairs(table, shape, order, active) > 0) return;
  shape.queue.for_each([&](u64 t) {
    const u64 first = active.first + t * shape.rows;
    if (first >= active.last) return;
    const auto rows = static_cast<u32>(smaller(active.last - first, shape.rows));
    for_each_element<false>(table, first, rows, shape.tile_pitch() * sizeof(Word),
                            [](u32 /*row*/, auto* in_tile, const auto* in_array) { start_copy(in_tile, in_array); });
    const divider pitch(packed_pitch(shape, order, active));
    finish_copies();
    sync_block();
    // The padding is written too: a partly written sector would have to be read first.
    Word* target = packed + first * pitch.divisor;
    for (u32 i = thread_rank(); i < rows * pitch.divisor; i += row_threads) {
      target[i] = shared_at<Word>(0)[i + pitch.quotient(i) * (shape.tile_pitch() - pitch.divisor)];
    }
  });
}

// The blocks start from the last tile, since the rows that were packed last are still in L2.
template <class Word>
PSORT_KERNEL(row_threads, up_to_blocks(5))
void gather_rows(PSORT_GRID_CONSTANT row_table table, row_shape shape, integer_view order, guard allowed,
                 const Word* packed) {
  await_previous_kernel();
  const range active = allowed.active();
  if (active.size() == 0) return;
  if (const u32 pairs = direct_pairs(table, shape, order, active); pairs > 0)
    return gather_directly(table, shape, order, active, pairs);
  shape.queue.for_each([&](u64 t) {
    const u64 first = active.first + (shape.queue.tiles - 1 - t) * shape.rows;
    if (first >= active.last) return;
    const auto rows = static_cast<u32>(smaller(active.last - first, shape.rows));
    u64* sources = shared_at<u64>(std::size_t{shape.rows} * shape.tile_pitch() * sizeof(Word));
    for (u32 row = thread_rank(); row < rows; row += row_threads)
      sources[row] = smaller(order.load(first + row), active.last - 1);
    const u32 pitch = packed_pitch(shape, order, active);
    sync_block();
    const divider words(shape.words);
    for (u32 i = thread_rank(); i < rows * shape.words; i += row_threads) {
      const u32 row = words.quotient(i);
      const u32 word = i - row * shape.words;
      PSORT_ASSERT(sources[row] >= active.first && sources[row] < active.last);
      start_copy(shared_at<Word>(0) + row * shape.tile_pitch() + word, packed + sources[row] * pitch + word);
    }
    finish_copies();
    sync_block();
    for_each_element<true>(table, first, rows, shape.tile_pitch() * sizeof(Word),
                           [&](u32 row, const auto* in_tile, auto* in_array) {
                             if (!allowed.has_gaps() || order.load(first + row) < active.last) *in_array = *in_tile;
                           });
  });
}

template <class Word>
void move_words(const launcher& launch, const row_table& table, const move_task& task, Word* packed) {
  const u64 count = task.count;
  // Rows that stay in L2 gain more from being small than from being aligned.
  const bool tight = count * table.bytes <= launch.device->limits.cached_bytes;
  const auto padded = static_cast<u32>(tight ? round_up(table.bytes, sizeof(Word)) : padded_row(table.bytes));
  // A tile of about 16 KiB keeps enough loads in flight. It is smaller if there would be too few tiles to fill the
  // device.
  const u64 to_fill = count / (u64{row_threads} * 8 * static_cast<u64>(launch.device->processors));
  const auto rows_per_thread = static_cast<u32>(larger(smaller(to_fill, smaller(64 / padded, 4)), 1));
  const row_shape shape{divide_up(table.bytes, sizeof(Word)),
                        padded / u32{sizeof(Word)},
                        row_threads * rows_per_thread,
                        launch.device->limits.nearby_rows,
                        static_cast<u32>(launch.device->limits.cached_bytes / 4),
                        table.may_go_directly && count < 1U << 31 && task.order.bytes == sizeof(u32) &&
                            task.order.place.is_contiguous(sizeof(u32)),
                        {divide_up(count, row_threads * rows_per_thread), task.tickets}};
  const std::size_t tile_bytes = std::size_t{shape.rows} * shape.tile_pitch() * sizeof(Word);
  const std::size_t gather_bytes = tile_bytes + shape.rows * sizeof(u64);
  // A block's look at the order should serve many tiles.
  const u64 blocks =
      shape.may_go_directly
          ? smaller(shape.queue.tiles,
                    launch.resident_blocks(reinterpret_cast<const void*>(gather_rows<Word>), row_threads, gather_bytes))
          : shape.queue.blocks(launch);
  // Any order of so few rows stays within the window.
  if (!shape.may_go_directly || 2 * count * pair_bytes(table) > 4 * u64{shape.window_bytes})
    launch.chained(pack_rows<Word>, {blocks, row_threads, tile_bytes}, table, shape, task.order, task.allowed, packed);
  launch.chained(gather_rows<Word>, {blocks, row_threads, gather_bytes}, table, shape, task.order, task.allowed,
                 packed);
}

}  // namespace

void move_rows(const launcher& launch, const row_table& table, const move_task& task, std::byte* packed) {
  table.bytes <= sizeof(u32) ? move_words(launch, table, task, reinterpret_cast<u32*>(packed))
                             : move_words(launch, table, task, reinterpret_cast<u64*>(packed));
}

}  // namespace psort::detail::gpu
