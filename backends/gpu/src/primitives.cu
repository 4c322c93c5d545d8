// The compiled side of the backend's primitives, and the kernels that check what device arrays hold.
#include <psort/backends/gpu/compiled_bodies.hpp>
#include <psort/backends/gpu/for_each.cuh>
#include <psort/base/dense.hpp>

#include "checks.hpp"
#include "permute/elements.hpp"
#include "permute/integers.cuh"
#include "sort_plan.hpp"

namespace psort::detail::gpu {
namespace {

template <class Test>
PSORT_KERNEL(256)
void check_kernel(fault_report report, u64 count, Test test) {
  if (*static_cast<volatile u32*>(report.failed) != 0) return;
  for (u64 i = grid_rank(); i < count; i += grid_threads()) {
    if (const fault found = test(i); found.kind != fault_kind::none) report.raise(found, found.is_signed);
  }
}

// The test is_below, with several loads in flight.
PSORT_KERNEL(256)
void check_below_kernel(fault_report report, fault_kind kind, integer_view values, u64 count, u64 limit, u32* seen) {
  for_each_integer(values, {0, count}, [&](u64 i, u64 value) {
    const u32 bit = 1U << (value % 32);
    if (value >= limit) {
      report.raise({kind, false, nullptr, i, value, limit}, values.is_signed);
    } else if (seen != nullptr && (atomic_or(&seen[value / 32], bit) & bit) != 0) {
      report.raise({fault_kind::index_repeats, false, nullptr, i, value, limit}, false);
    }
  });
}

}  // namespace

void check_offsets(const launcher& launch, const segment_check& check) {
  using test = is_good_offset<integer_view>;
  const u64 count = check.parts.count + 1;
  launch(check_kernel<test>, launch.cover(count), check.report, count, {check.parts.offsets, check.count, check.bound});
}

void check_below(const launcher& launch, const fault_report& report, fault_kind kind, const integer_view& values,
                 u64 count, u64 limit, u32* seen) {
  launch(check_below_kernel, launch.cover(count, 256, loads_in_flight), report, kind, values, count, limit, seen);
}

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

template <class Test>
void check(call_state& state, u64 count, const Test& test) {
  if (count == 0) return;
  // Only the first check clears the verdict. A later one must not read what an earlier one has rejected.
  const fault_report report = state.scope->report_to(state.verdict, state.failed == nullptr ? sizeof(u32) : 0);
  if constexpr (std::is_same_v<Test, is_below<integer_view>>) {
    check_below(*state.launch, report, test.otherwise, test.values, count, test.limit);
  } else {
    (*state.launch)(check_kernel<Test>, state.launch->cover(count), report, count, test);
  }
  state.failed = state.verdict;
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
template void check(call_state&, u64, const is_below<integer_view>&);
template void check(call_state&, u64, const is_good_offset<integer_view>&);
template void check(call_state&, u64, const is_good_listed&);
template void check(call_state&, u64, const has_no_descent&);
template void check(call_state&, u64, const lies_in_one_segment&);
template void check(call_state&, u64, const owns_index&);

}  // namespace psort::detail::gpu
