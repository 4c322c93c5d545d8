// An operation as a step of another one's default. The step runs on the backend's own version, if it has one, and takes
// its temporary memory from the block of the outer call.
//
// A step is a call of its own: it checks its contents, and a check of the outer call does not hold it back. A default
// therefore gives it segments that stay empty unless those checks pass. Planning a step can fail, so a default has only
// one, and writes nothing of the caller's before it.
#pragma once

#include <psort/base/backend.hpp>
#include <psort/operations/operands.hpp>

namespace psort::detail {

template <operation_type Operation>
struct step {
  Operation operation;
  memory_source memory;

  template <class Backend>
  void run(Backend& outer) const {
    run(outer, [](auto& backend, const Operation& own) { detail::execute(backend, own); });
  }

  template <class Backend, class Execute>
  void run(Backend& outer, const Execute& carry_out) const {
    const argument_list arguments(operation);
    const call_context call{outer.call.operation, outer.call.where, memory, arguments.view()};
    auto backend = outer.with_call(call);
    carry_out(backend, operation);
  }
};

// The memory that this takes is free again for what runs before or after the step. Under a limit, the step chooses its
// method by what is left.
template <backend_type Backend, operation_type Operation>
step<Operation> plan_step(Backend& backend, arena& memory, const Operation& operation) {
  const std::size_t mark = memory.mark();
  const std::size_t limit = memory_limit(backend.call.memory) / arena::alignment * arena::alignment;
  std::size_t bytes = 0;
  step<Operation>{
      operation,
      {.query = &bytes, .stages = backend.call.memory.stages, .room = limit - smaller(mark + arena::alignment, limit)}}
      .run(backend);
  const scratch given{memory.take(bytes), bytes};
  memory.rewind(mark);
  return {operation, {.has_scratch = true, .given = given, .is_step = true}};
}

// A temporary array for a step. A null pointer would stand for no array, so it has an address even while the call only
// finds its size.
template <class T, space Where = space::any>
span<T, 1, Where> take_span(arena& memory, std::size_t count) {
  alignas(arena::alignment) static std::byte never_accessed;
  T* data = memory.take<T>(count);
  return {data != nullptr ? data : reinterpret_cast<T*>(&never_accessed), {count}, {1}};
}

struct fill_integers {
  integer_view to;
  u64 value;

  PSORT_FUNCTION void operator()(u64 i) const { to.store(i, value); }
};

}  // namespace psort::detail
