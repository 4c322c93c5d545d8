// The compiled side of the backend's primitives, but for its checks (checks.cu).
#include <psort/backends/gpu/compiled_bodies.hpp>
#include <psort/backends/gpu/for_each.cuh>
#include <psort/backends/gpu/move/elements.hpp>
#include <psort/backends/gpu/plan/sort_plan.hpp>
#include <psort/base/dense.hpp>

namespace psort::detail::gpu {

void with_memory(call_state& state, const std::function<void(arena&, bool)>& steps) {
  call_scope scope(state.call);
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

void gather(const call_state& state, const integer_view& order, const raw_array& from, const raw_array& to) {
  gather_elements(*state.launch, order, from, to, {state.failed, {}});
}

std::function<void(range)> plan_index_sort(const call_state& state, arena& memory, sort_request wanted,
                                           const integer_view& order) {
  std::vector<argument> arguments(wanted.call.arguments.begin(), wanted.call.arguments.end());
  for (argument& part : std::span(arguments).first(wanted.parts)) part.purpose = role::read_keys;
  raw_array indices = arguments.front().array;
  indices.data = order.place.data;
  indices.element_bytes = order.bytes;
  arguments.push_back({row_major(indices), "order", 0, role::indices, false});
  wanted.numbers_flat = true;
  if (wanted.kind == division::bins) wanted.kind = division::whole;
  const auto sort = std::make_shared<inner_sort>();
  sort->lay_out(memory, *state.launch, wanted, std::move(arguments));
  return [&state, sort](range /*active*/) { sort->run(*state.scope); };
}

PSORT_COMPILED_BODIES();

}  // namespace psort::detail::gpu
