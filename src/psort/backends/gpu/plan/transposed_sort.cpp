// The planner for rows along the slow axis of a matrix. Such arrays are transposed, sorted and transposed back, in
// slabs of rows.
#include <psort/backends/gpu/move/transpose.hpp>
#include <psort/backends/gpu/plan/problem.hpp>
#include <utility>

namespace psort::detail::gpu {
namespace {

raw_array as_rows(const integer_view& order, const segments& parts) {
  const flat_view& place = order.place;
  return {place.data,
          static_cast<std::size_t>(order.bytes),
          {parts.count, parts.length, 1},
          {place.stride * static_cast<std::ptrdiff_t>(parts.length) + place.gap, place.stride, 0},
          space::device};
}

void plan_slab(plan& made, const sort_problem& given, range rows) {
  const guard allowed = whole(given.count, given.skip);
  sort_problem slab = given;
  slab.parts.count = rows.size();
  slab.count = rows.size() * given.parts.length;
  std::vector<operand> back;
  const auto take_like = [&](const raw_array& array) {
    return take_array(made.memory, rows.size(), given.parts.length, array.element_bytes).to;
  };
  for (std::vector<operand>* arrays : {&slab.keys, &slab.values}) {
    for (operand& array : *arrays) {
      array.from = array.from.slice(rows.first, rows.size());
      if (array.to.exists()) array.to = array.to.slice(rows.first, rows.size());
      if (!lies_across(array.from) && !lies_across(array.to)) continue;
      const raw_array along = take_like(array.from);
      if (lies_across(array.from)) made.add("transpose", transpose, std::exchange(array.from, along), along, allowed);
      if (lies_across(array.to)) back.push_back({along, std::exchange(array.to, along)});
    }
  }
  for (integer_view& order : slab.orders) {
    raw_array array = as_rows(order, given.parts).slice(rows.first, rows.size());
    if (lies_across(array)) array = back.emplace_back(operand{take_like(array), array}).from;
    order.place = flat_view_of(array, true);
  }
  plan_sort(made, slab);
  for (const operand& array : back) made.add("transpose back", transpose, array.from, array.to, allowed);
}

}  // namespace

bool try_transposed_sort(plan& made, const sort_problem& given) {
  if (!given.in_rows() || given.count < made.limits.least_to_transpose || given.comparison.keys != nullptr ||
      given.numbers_flat)
    return false;
  std::size_t bytes = 0;
  for (const std::vector<operand>* arrays : {&given.keys, &given.values}) {
    for (const operand& array : *arrays)
      bytes += lies_across(array.from) || lies_across(array.to) ? array.from.element_bytes : 0;
  }
  for (const integer_view& order : given.orders) bytes += lies_across(as_rows(order, given.parts)) ? order.bytes : 0;
  if (bytes == 0) return false;
  // Fewer rows would use only a part of each line of memory.
  constexpr u64 least_rows = 32;
  const auto add_slabs = [&](plan& into, std::size_t slab_bytes) {
    const u64 each = round_up(divide_up(given.parts.count, divide_up(given.count * bytes, slab_bytes)), least_rows);
    for (u64 first = 0; first < given.parts.count; first += each)
      into.part({}, [&] { plan_slab(into, given, {first, smaller(first + each, given.parts.count)}); });
  };
  const std::size_t most = made.limits.slab_bytes;
  if (!made.has_room_for([&](plan& trial) { add_slabs(trial, most / 16); })) return false;
  made.add_largest(most, most / 16, add_slabs);
  return true;
}

}  // namespace psort::detail::gpu
