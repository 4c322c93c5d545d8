// Writes the outputs of a selection.
#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/select/kernels.hpp>
#include <psort/operations/move.hpp>

namespace psort::detail::gpu {
namespace {

// Calls `visit(place, segment, column, first key of the segment)` for each place of the outputs that is written.
template <class Visit>
PSORT_DEVICE void for_each_place(const selected_keys& given, Visit visit) {
  const segments& parts = given.allowed.parts;
  const u64 places = given.allowed.blocks() ? 0 : parts.count * given.k;
  for (u64 place = grid_rank(); place < places; place += grid_threads()) {
    const u64 s = places >> 32 == 0 ? static_cast<u32>(place) / static_cast<u32>(given.k) : place / given.k;
    if (const range keys = parts.at(s); place - s * given.k < keys.size())
      visit(place, s, place - s * given.k, keys.first);
  }
}

PSORT_KERNEL(256)
void write_kernel(PSORT_GRID_CONSTANT selected_keys given, PSORT_GRID_CONSTANT sorted_lists sorted,
                  PSORT_GRID_CONSTANT selection_outputs outputs) {
  await_previous_kernel();
  const auto coder = codec<u64>::of(given.format);
  const int padding = 64 - 8 * given.format.bytes;
  for_each_place(given, [&](u64 place, u64 s, u64 column, u64 first) {
    const u64 source = sorted.lists.start(s) + column;
    const u64 index = sorted.positions.load(source) + (sorted.are_whole ? 0 : first);
    u64 key = outputs.keys.exists() ? sorted.keys.load(source) : 0;
    outputs.indices.store(place, given.allowed.parts.offsets.exists() ? index : index - first);
    if (!outputs.keys.exists()) return;
    if (sorted.are_codes) {
      const u64 code =
          (given.is_inverted && !sorted.are_whole ? ~key : key) << (64 - 8 * sorted.keys.bytes) >> padding << padding;
      const u64 magnitude = code < coder.sign ? coder.sign - code : code - coder.sign;
      const u64 sign = code < coder.sign ? coder.sign ^ coder.flip : coder.flip;
      // Zeros and NaNs have lost their bits.
      const bool is_ambiguous = coder.is_float() && (magnitude == 0 || magnitude > coder.infinity);
      key = is_ambiguous ? given.keys.load(index)
                         : (coder.is_float() ? magnitude | sign : coder.decode_integer(code)) >> padding;
    }
    outputs.keys.store(place, key);
  });
}

PSORT_KERNEL(256)
void gather_kernel(PSORT_GRID_CONSTANT selected_keys given, integer_view indices, flat_view from, flat_view to,
                   std::size_t bytes, int unit) {
  await_previous_kernel();
  for_each_place(given, [&](u64 place, u64 /*s*/, u64 /*column*/, u64 first) {
    const u64 index = indices.load(place) + (given.allowed.parts.offsets.exists() ? 0 : first);
    copy_in_units(from.address(index), to.address(place), bytes, unit);
  });
}

}  // namespace

void write_fronts(const launcher& launch, const selected_keys& given, const sorted_lists& sorted,
                  const selection_outputs& outputs) {
  launch.chained(write_kernel, launch.cover(given.allowed.parts.count * given.k), given, sorted, outputs);
}

void gather_fronts(const launcher& launch, const selected_keys& given, const integer_view& indices,
                   const flat_view& from, const flat_view& to, std::size_t bytes) {
  launch.chained(gather_kernel, launch.cover(given.allowed.parts.count * given.k), given, indices, from, to, bytes,
                 static_cast<int>(smaller(from.unit(bytes), to.unit(bytes))));
}

}  // namespace psort::detail::gpu
