#include <algorithm>
#include <psort/backends/gpu/move/mover.hpp>
#include <psort/backends/gpu/plan/problem.hpp>
#include <psort/base/seed.hpp>
#include <utility>

namespace psort::detail::gpu {
namespace {

// Takes those out of `fields` that gain from being packed with each other.
std::vector<field> take_narrow(std::vector<field>& fields, std::size_t widest) {
  // Rows of many small units are packed too slowly.
  const auto is_narrow = [&](const field& item) {
    return item.bytes <= widest && (item.unit() >= 4 || item.bytes <= 4);
  };
  std::size_t columns = 0;
  for (const field& item : fields) columns += is_narrow(item) ? item.columns : 0;
  std::vector<field> narrow;
  if (columns < 2) return narrow;
  if (std::ranges::all_of(fields, is_narrow)) return std::exchange(fields, {});
  std::ranges::copy_if(fields, std::back_inserter(narrow), is_narrow);
  std::erase_if(fields, is_narrow);
  return narrow;
}

// Cuts a field into slices of up to `bytes` for each row, and calls `visit(slice)`. Several columns share a slice only
// up to `shared_bytes`.
template <class Visit>
void for_each_slice(const field& whole, std::size_t bytes, std::size_t shared_bytes, const Visit& visit) {
  const u64 columns = larger(shared_bytes / whole.bytes, 1);
  const u64 step = whole.bytes <= bytes ? whole.bytes : bytes >= 32 ? bytes / 32 * 32 : power_of_two_at_most(bytes);
  for (u64 c = 0; c < whole.columns; c += columns) {
    for (u64 b = 0; b < whole.bytes; b += step)
      visit(whole.slice({c, smaller(c + columns, whole.columns)}, {b, smaller(b + step, whole.bytes)}));
  }
}

// The first stage weighs a caller's order, and the second judges it.
void advance(index_check& check) { check.weighs() ? void(check.is_weighed = true) : void(check = {}); }

// Slices share their two launches as long as they stay in L2 together.
void plan_through_buffer(plan& made, const std::vector<field>& fields, move_task task, std::size_t room) {
  const std::size_t mark = made.memory.mark();
  const std::size_t shared_room = smaller(made.limits.slice_bytes, room);
  const std::size_t row_bytes =
      larger(smaller(larger(made.limits.widest_slice, shared_room / task.count), room / task.count), 4);
  std::vector<field> there;
  std::vector<field> back;
  const auto add_both = [&] {
    if (there.empty()) return;
    made.add("gather the values into a buffer", copy_fields, std::exchange(there, {}), task);
    advance(task.check);
    move_task home = task;
    home.by = task.allowed.has_gaps() ? move_task::use::skip_gaps : move_task::use::none;
    made.add("copy them back", copy_fields, std::exchange(back, {}), home);
    advance(task.check);
    made.memory.rewind(mark);
  };
  for (const field& whole : fields) {
    for_each_slice(whole, row_bytes, shared_room / task.count, [&](const field& slice) {
      const std::size_t column_bytes = task.count * slice.bytes;
      if (made.memory.mark() - mark + slice.columns * column_bytes > shared_room) add_both();
      // With the alignment of its target, a contiguous slice is copied back in the widest units.
      const std::size_t skew = reinterpret_cast<std::uintptr_t>(slice.target.data) % 16;
      const flat_view buffer{made.memory.take(slice.columns * column_bytes + 16) + skew,
                             static_cast<std::ptrdiff_t>(slice.bytes)};
      const auto pitch = static_cast<std::ptrdiff_t>(slice.columns > 1 ? column_bytes : 0);
      there.push_back({slice.place, buffer, slice.bytes, slice.columns, slice.place_pitch, pitch});
      back.push_back({buffer, slice.target, slice.bytes, slice.columns, pitch, slice.target_pitch});
    });
  }
  add_both();
}

index_check plan_scatter_check(plan& made, u64 limit) {
  const std::size_t mark = made.memory.mark();
  u32* verdict = made.memory.take<u32>(1);
  u32* seen = made.memory.take<u32>(index_check::seen_words(limit));
  made.add_clearing(verdict, made.memory.mark() - mark);
  return {made.report_to(verdict), limit, fault_kind::index_outside, seen};
}

index_check plan_permutation_check(plan& made, u64 count) {
  return {made.report_to(made.memory.take<u32>(1)),
          count,
          fault_kind::index_outside,
          made.memory.take<u32>(index_check::seen_words(count)),
          0,
          made.memory.take<u64>(1 + index_check::most_blocks),
          u64{next_seed()} << 32};
}

}  // namespace

// The rows are as wide as the memory allows. Narrower ones mean more passes.
void plan_listed_move(plan& made, const std::vector<field>& fields, const move_task& task,
                      const listed_places& places) {
  made.add_largest(widest_row, 4, [&](plan& into, std::size_t row_limit) {
    for (const row_table& table : group_fields(fields, row_limit)) {
      into.part({}, [&] {
        u32* went_directly = into.memory.take<u32>(table.in_place ? 0 : 1);
        into.add(places.sources.exists() ? "save the rows, and put them in their places" : "gather the narrow values",
                 move_rows, table, task, places, into.memory.take(task.count * padded_row(table.bytes)), went_directly);
      });
    }
  });
}

void plan_move(plan& made, const std::vector<field>& fields, move_task task) {
  std::vector<field> in_place;
  std::vector<field> copies;
  std::vector<field> few_rows;
  if (!fields.empty()) (fields[0].is_in_place() ? in_place : copies).reserve(fields.size());
  for (const field& item : fields)
    (!item.is_in_place() ? copies : tile_holds_all_rows(item, task.count) ? few_rows : in_place).push_back(item);
  const bool packs = task.count >= made.limits.least_to_pack;
  const std::vector<field> narrow_in_place = take_narrow(in_place, packs ? made.limits.widest_packed : 0);
  // Of two fields, packing would save the reads of one, and those cost little if L2 holds it.
  const auto is_cached = [&](const field& item) { return task.count * item.bytes <= made.limits.cached_bytes / 3 * 4; };
  const bool are_few = copies.size() <= 2 && std::ranges::any_of(copies, is_cached) &&
                       std::ranges::all_of(copies, [](const field& item) { return item.columns == 1; });
  const std::vector<field> narrow_copies = take_narrow(copies, packs && !are_few ? made.limits.widest_packed_copy : 0);

  if (!copies.empty()) {
    made.add("gather the values", copy_fields, copies, task);
    advance(task.check);
  }
  if (!in_place.empty()) {
    const bool has_room =
        made.has_room_for([&](plan& trial) { plan_through_buffer(trial, in_place, task, ~std::size_t{0}); });
    plan_through_buffer(made, in_place, task, has_room ? ~std::size_t{0} : made.room());
    task.check = {};
  }
  if (task.check.weighs()) made.add("weigh the order", check_below, task.order, task.count, task.check);
  if (task.check.exists()) made.add("judge the order", judge_order, task.order, task.check);
  task.check = {};
  if (!few_rows.empty()) made.add("permute the values", copy_fields, few_rows, task);
  if (!narrow_in_place.empty()) plan_listed_move(made, narrow_in_place, task, {});
  if (!narrow_copies.empty()) plan_listed_move(made, narrow_copies, task, {});
}

void plan_copy(plan& made, const std::vector<field>& fields, u64 count, const guard& allowed) {
  if (!fields.empty()) made.add("copy the sources", copy_fields, fields, move_task{{}, count, allowed});
}

void permute(const request& wanted) {
  const argument& order = argument_for(role::input, wanted.arguments);
  const u64 count = order.array.extent[0];
  std::vector<field> fields;
  for (const argument& item : wanted.arguments) {
    if (item.purpose == role::value) add_fields(fields, operand_of(item).from, item.array, false);
  }
  carry_out(wanted, [&](plan& made) {
    if (count == 0) return;
    const index_check check = plan_permutation_check(made, count);
    plan_move(made, fields, {integers_of(order, false), count, whole(count, check.report.failed), nullptr, check});
  });
}

void copy_by_order(const request& wanted, const std::vector<field>& fields, u64 limit, bool scatters) {
  const argument& order = argument_for(role::input, wanted.arguments);
  const u64 count = order.array.extent[0];
  carry_out(wanted, [&](plan& made) {
    if (count == 0) return;
    const index_check check = scatters ? plan_scatter_check(made, limit) : index_check{made.report_to(nullptr), limit};
    if (fields.empty()) return made.add("check the order", check_below, integers_of(order, false), count, check);
    made.add(scatters ? "check and scatter" : "check and gather", copy_fields, fields,
             move_task{integers_of(order, false), count, whole(count), nullptr, check,
                       scatters ? move_task::use::scatter : move_task::use::gather});
  });
}

}  // namespace psort::detail::gpu
