// Permuting any number of value arrays in place, by an order that gives the source of each position.
//
// 1. pack_rows reads the fields (fields.hpp) in order, and writes them side by side as rows of a temporary array.
// 2. gather_rows reads for each position the whole row that the order names, and writes its fields back in order.
//
// Both kernels transpose a tile in shared memory, so the only random accesses are the reads of whole rows. That matters
// because a random read of one value wastes most of a memory sector. The first kernel has read every value before the
// second writes one, and the order must map the guard's active range onto itself. This is the usual change from a
// structure of arrays to an array of structures and back, with a gather between them. Fields that go to other arrays
// skip both steps if L2 can hold the rows that are in use at one time (direct.cu). If only some rows of the arrays
// move, two lists say where those lie and where they go.
#include <psort/backends/gpu/block/waiting.cuh>
#include <psort/backends/gpu/move/nearness.cuh>
#include <psort/backends/gpu/move/units.cuh>

namespace psort::detail::gpu {
namespace {

constexpr u32 row_threads = 256;

// Rows are counted in words of 8 bytes, or of 4 if that is all they hold.
struct row_shape {
  u32 words;
  u32 padded_words;
  u32 rows;  // The rows in a block's tile.
  nearness near;
  u32* tickets;
  const u32* went_directly;

  PSORT_DEVICE bool is_done(range active) const {
    return active.size() == 0 || (near.pairs > 0 && *went_directly != 0);
  }
  PSORT_DEVICE tile_queue queue(range active) const { return {divide_up(active.size(), rows), tickets}; }
  // The pitch is odd, so that a column of the tile is spread over the banks of shared memory.
  PSORT_FUNCTION u32 tile_pitch() const { return padded_words | 1; }
};

// Returns the words from one packed row to the next. Padding pays only where rows are read one by one. If their
// neighbours are read too, it is wasted traffic.
PSORT_DEVICE u32 packed_pitch(const row_shape& shape, const integer_view& order, range active) {
  return shape.words == shape.padded_words || shape.near.is_local(nearness::sampled_distance(order, active))
             ? shape.words
             : shape.padded_words;
}

// Calls `copy(row, in the tile, in the array)` for this thread's share of the fields, or of their targets.
template <bool Targets, bool Listed, class Copy>
PSORT_DEVICE void for_each_element(const row_table& table, const u64* places, u64 first, u32 rows, u32 pitch_bytes,
                                   Copy copy) {
  for_each_field(table, [&]<class Unit>(const row_table::entry& field, Unit /*type*/) {
    const flat_view& array = Targets ? field.target : field.place;
    for_each_unit(field, rows, row_threads, [&](u32 /*i*/, u32 row, u32 unit) {
      copy(row, shared_at<Unit>(row * pitch_bytes + field.offset) + unit,
           reinterpret_cast<Unit*>(array.quick_address(Listed ? places[row] : first + row)) + unit);
    });
  });
}

// Reads a tile's part of a list into the shared memory after the tile, and returns it.
template <class Word>
PSORT_DEVICE const u64* stage_list(const row_shape& shape, const integer_view& list, u32 number, u64 first, u32 rows,
                                   u64 highest) {
  u64* staged = shared_at<u64>(std::size_t{shape.rows} * shape.tile_pitch() * sizeof(Word)) + number * shape.rows;
  for (u32 row = thread_rank(); row < rows; row += row_threads) staged[row] = smaller(list.load(first + row), highest);
  return staged;
}

template <class Word, bool Listed>
PSORT_KERNEL(row_threads)
void pack_rows(PSORT_GRID_CONSTANT row_table table, row_shape shape, integer_view order, guard allowed,
               integer_view listed, Word* packed) {
  await_previous_kernel();
  const range active = allowed.active();
  if (shape.is_done(active)) return;
  u32 words_apart = 0;  // It is found while the first loads are on their way.
  shape.queue(active).for_each([&](u64 t) {
    const u64 first = active.first + t * shape.rows;
    const auto rows = static_cast<u32>(smaller(active.last - first, shape.rows));
    const u64* places = Listed ? stage_list<Word>(shape, listed, 0, first, rows, ~u64{0}) : nullptr;
    if (Listed) sync_block();
    for_each_element<false, Listed>(
        table, places, first, rows, shape.tile_pitch() * sizeof(Word),
        [](u32 /*row*/, auto* in_tile, const auto* in_array) { start_copy(in_tile, in_array); });
    if (words_apart == 0) words_apart = packed_pitch(shape, order, active);
    const divider pitch(words_apart);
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
template <class Word, bool Listed>
PSORT_KERNEL(row_threads)
void gather_rows(PSORT_GRID_CONSTANT row_table table, row_shape shape, integer_view order, guard allowed,
                 integer_view listed, const Word* packed) {
  await_previous_kernel();
  const range active = allowed.active();
  if (shape.is_done(active)) return;
  const tile_queue queue = shape.queue(active);
  u32 pitch = 0;
  queue.for_each([&](u64 t) {
    const u64 first = active.first + (queue.tiles - 1 - t) * shape.rows;
    const auto rows = static_cast<u32>(smaller(active.last - first, shape.rows));
    const bool has_order = !Listed || order.exists();
    const u64* sources = has_order ? stage_list<Word>(shape, order, 0, first, rows, active.last - 1) : nullptr;
    const u64* places = Listed ? stage_list<Word>(shape, listed, 1, first, rows, ~u64{0}) : nullptr;
    if (pitch == 0) pitch = packed_pitch(shape, order, active);
    sync_block();
    const divider words(shape.words);
    for (u32 i = thread_rank(); i < rows * shape.words; i += row_threads) {
      const u32 row = words.quotient(i);
      const u32 word = i - row * shape.words;
      const u64 source = has_order ? sources[row] : first + row;
      PSORT_ASSERT(source >= active.first && source < active.last);
      start_copy(shared_at<Word>(0) + row * shape.tile_pitch() + word, packed + source * pitch + word);
    }
    finish_copies();
    sync_block();
    for_each_element<true, Listed>(table, places, first, rows, shape.tile_pitch() * sizeof(Word),
                                   [&](u32 row, const auto* in_tile, auto* in_array) {
                                     if (!allowed.has_gaps() || order.load(first + row) < active.last)
                                       *in_array = *in_tile;
                                   });
  });
}

template <class Word>
void move_words(const launcher& launch, const row_table& table, const move_task& task, const nearness& near,
                const listed_places& places, Word* packed, const u32* went_directly) {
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
                        near,
                        task.tickets,
                        went_directly};
  const tile_queue queue{divide_up(count, shape.rows), task.tickets};
  const std::size_t tile_bytes = std::size_t{shape.rows} * shape.tile_pitch() * sizeof(Word);
  const bool is_listed = places.sources.exists();
  const std::size_t listed_bytes = is_listed ? shape.rows * sizeof(u64) : 0;
  const std::size_t gather_bytes = tile_bytes + shape.rows * sizeof(u64) + listed_bytes;
  // Kernels that may have nothing to do get few blocks.
  const u64 blocks =
      near.pairs > 0 ? smaller(queue.tiles, most_filling * launch.device->processors) : queue.blocks(launch);
  launch.with_own_cache(count).chained(is_listed ? pack_rows<Word, true> : pack_rows<Word, false>,
                                       {blocks, row_threads, tile_bytes + listed_bytes}, table, shape, task.order,
                                       task.allowed, places.sources, packed);
  launch.chained(is_listed ? gather_rows<Word, true> : gather_rows<Word, false>, {blocks, row_threads, gather_bytes},
                 table, shape, task.order, task.allowed, places.targets, packed);
}

}  // namespace

void move_rows(const launcher& launch, const row_table& table, const move_task& task, const listed_places& places,
               std::byte* packed, u32* went_directly) {
  const nearness near = nearness::of(launch.device->limits, table, task);
  if (near.pairs > 0) gather_directly(launch, table, task, near, went_directly);
  if (near.always_goes_directly(task.count)) return;
  table.bytes <= sizeof(u32)
      ? move_words(launch, table, task, near, places, reinterpret_cast<u32*>(packed), went_directly)
      : move_words(launch, table, task, near, places, reinterpret_cast<u64*>(packed), went_directly);
}

}  // namespace psort::detail::gpu
