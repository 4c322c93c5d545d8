// The planner of rebin (state.hpp).
#include <psort/backends/gpu/plan/problem.hpp>
#include <psort/backends/gpu/rebin/state.hpp>

namespace psort::detail::gpu {
namespace {

using namespace rebinning;

void plan_rebin(plan& made, state all, const std::vector<field>& fields, bool writes_last) {
  arena& memory = made.memory;
  const std::size_t bounds = std::size_t{all.bin_count} + 1;
  const std::size_t mark = memory.mark();
  all.shared = memory.take<control>(1);
  all.slots = memory.take<u64>(bounds);
  made.add_clearing(all.shared, memory.mark() - mark);
  all.report = made.report_to(&all.shared->verdict);
  all.marks = memory.take<row_marks>(all.tile_count() * threads);
  all.tiles = memory.take<ranks>(all.tile_count());
  all.shares = memory.take<bin_sums>(std::size_t{most_filling} * made.launch.device->processors);
  all.sums = memory.take<bin_sums>(bounds);
  for (u64** numbers : {&all.firsts, &all.lasts, &all.offsets}) *numbers = memory.take<u64>(bounds);
  const bool moves = !fields.empty();
  const std::size_t bytes = index_bytes(all.places);
  for (integer_view* list : {&all.order, &all.listed.sources, &all.listed.targets})
    *list = take_integers(memory, moves ? all.places : 0, bytes);

  made.add("mark the places", mark_places, all);
  made.add("lay out the bins", lay_out_bins, all);
  made.add("list the movers and the free places", list_movers, all, moves, !writes_last);
  if (moves) {
    const auto as_offsets = [](void* numbers) { return dense_integers(static_cast<std::byte*>(numbers), sizeof(u64)); };
    sort_problem slots{{scope::device, 0, false},
                       division::segments,
                       {as_offsets(all.offsets), all.bin_count, all.places},
                       all.places,
                       ~std::size_t{0},
                       {array_at(all.order.place.data, all.places, 1, bytes)},
                       {static_cast<int>(bytes), 0, false, false}};
    slots.skip = &all.shared->verdict;
    plan_sort(made, slots);
    const guard allowed{slots.skip, {as_offsets(all.shared->movers), 1, all.places}};
    plan_listed_move(made, fields, {all.order, all.places, allowed, &all.shared->tickets}, all.listed);
  }
  if (writes_last) made.add("write the bins", list_movers, all, false, true);
}

}  // namespace

void rebin(const request& wanted, const integer_view& bins, u64 count, bool moves_keys) {
  const argument& ends = argument_for(role::indices, wanted.arguments);
  state all{};
  all.bins = bins;
  all.starts = integers_of(argument_for(role::starts, wanted.arguments), false);
  all.ends = integers_of(ends, false);
  all.places = count;
  all.bin_count = static_cast<u32>(ends.array.extent[0]);
  all.has_plain_bins = bins.is_dense(sizeof(u32)) && reinterpret_cast<std::uintptr_t>(bins.place.data) % 16 == 0 &&
                       all.bin_count >> 31 == 0;
  std::vector<field> fields;
  for (const argument& item : wanted.arguments) {
    if (item.purpose == role::value || (item.purpose == role::keys && moves_keys))
      add_fields(fields, item.array, item.array, false);
  }
  // Bins in a tile of a value are not among the arguments.
  const bool writes_last = moves_keys || wanted.arguments.front().purpose != role::keys;
  carry_out(wanted, [&](plan& made) { plan_rebin(made, all, fields, writes_last); });
}

}  // namespace psort::detail::gpu
