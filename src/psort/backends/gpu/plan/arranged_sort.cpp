// The planner of a whole call. It lets the usual sort run or, if that does not fit, the lean one. It then
// adds what `interleaved` and `within` ask for.
#include <psort/backends/gpu/move/integers.hpp>
#include <psort/backends/gpu/move/interleave.hpp>
#include <psort/backends/gpu/plan/cargo.hpp>

namespace psort::detail::gpu {
namespace {

void plan_interleaved(plan& made, const sort_problem& given, u64 group, const guard& succeeded) {
  cargo load(given, {.moves_keys = true, .carries = false, .needs_order = true});
  load.prepare(made, succeeded);
  made.part({}, [&] {
    sort_problem plain = given;
    plain.keys[0].to = {};
    plain.values.clear();
    plain.orders = {take_integers(made.memory, given.count, load.order.bytes)};
    plan_sort(made, plain);
    made.add("interleave the bins", interleave,
             interleaving{given.starts, given.bins, group, plain.orders[0], load.order}, given.count, succeeded);
  });
  load.deliver(made, succeeded);
}

void plan_fitting_sort(plan& made, const sort_problem& given) {
  const auto usual = [&](plan& into) { plan_sort(into, given); };
  if (made.has_room_for(usual) || !try_lean_sort(made, given)) usual(made);
}

}  // namespace

void plan_arranged_sort(plan& made, const sort_problem& asked, u64 group) {
  if (asked.origin == 0 && group == 1 && !asked.starts.exists()) return plan_fitting_sort(made, asked);
  sort_problem given = asked;
  if (given.starts.exists() && (given.count > 0 || given.origin > 0)) given.decided = made.memory.take<decision>(1);
  const guard succeeded =
      whole(given.count, given.decided != nullptr ? &given.decided->route : nullptr).on(~u32{route::none});
  group > 1 && given.count > 0 ? plan_interleaved(made, given, group, succeeded) : plan_fitting_sort(made, given);
  if (given.origin == 0) return;
  for (const integer_view& order : given.orders)
    made.add("count the order from the start of the array", add_to_integers, order, given.count, succeeded,
             given.origin);
  if (given.starts.exists())
    made.add("count the offsets from the start of the array", add_to_integers, given.starts, given.bins + 1, succeeded,
             given.origin);
}

}  // namespace psort::detail::gpu
