// The compiled side of the backend's primitives, but for its checks (plan/checks.cu).
#include <memory>
#include <psort/backends/gpu/compiled_bodies.hpp>
#include <psort/backends/gpu/for_each.cuh>
#include <psort/backends/gpu/move/mover.hpp>
#include <psort/backends/gpu/plan/problem.hpp>

namespace psort::detail::gpu {

void with_memory(call_state& state, const std::function<void(arena&, bool)>& steps) {
  call_scope scope(state.call);
  if (std::string* text = state.call.memory.stages) text->append("  the general steps of this operation\n");
  state.scope = &scope;
  state.launch = &scope.launch();
  // What a call copies from is never checked, so a call that has no other elements needs no memory for a verdict.
  bool checks = false;
  for (const argument& item : state.call.arguments) checks |= item.purpose != role::source && item.array.elements() > 0;
  scope.execute_steps([&](arena& memory, bool runs) {
    state.verdict = memory.take<u32>(checks ? 1 : 0);
    steps(memory, runs);
  });
}

// It may follow a step that has moved other arrays, so it must not fail for want of host memory.
void gather(const call_state& state, const integer_view& order, const raw_array& from, const raw_array& to) {
  const move_task task{order, to.extent[0], whole(to.extent[0], state.failed)};
  for_each_field_of(from, to, false,
                    [&state, &task](const field& own) { copy_fields(*state.launch, {&own, 1}, task); });
}

std::function<void(range)> plan_index_sort(const call_state& state, arena& memory, const sort_request& wanted,
                                           const integer_view& order) {
  sort_problem given = problem_of(wanted);
  for (operand& part : given.keys) part.to = {};
  given.orders = {order};
  given.numbers_flat = true;
  given.starts = {};
  given.origin = 0;
  if (given.kind == division::bins) given.kind = division::whole;
  const auto purpose = order.exists() ? plan::purpose::queue : plan::purpose::measure;
  const auto made = std::make_shared<plan>(*state.scope, purpose, nullptr, memory_limit(wanted.call.memory));
  // While the call only finds its size, its arena has no addresses.
  const std::size_t mark = memory.mark();
  order.exists() ? void(made->memory = memory) : void(given.orders[0].place.data = made->memory.take(mark));
  plan_sort(*made, given);
  memory.take(made->memory.bytes() - smaller(made->memory.bytes(), mark + arena::alignment));
  memory.rewind(mark);
  return [made](range /*active*/) { made->queue(); };
}

PSORT_COMPILED_BODIES();

}  // namespace psort::detail::gpu
