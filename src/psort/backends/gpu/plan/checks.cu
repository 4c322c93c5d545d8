#include <psort/backends/gpu/compiled_bodies.hpp>
#include <psort/backends/gpu/move/integers.cuh>
#include <psort/backends/gpu/plan/checks.hpp>
#include <psort/backends/gpu/runtime/call_scope.hpp>

namespace psort::detail::gpu {
namespace {

template <class Test>
PSORT_KERNEL(256)
void check_kernel(fault_report report, u64 count, Test test) {
  if (load_relaxed(report.failed) != 0) return;
  for (u64 i = grid_rank(); i < count; i += grid_threads()) {
    if (const fault found = test(i); found.kind != fault_kind::none) report.raise(found, found.is_signed);
  }
}

PSORT_KERNEL(1024)
void check_offsets_kernel(PSORT_GRID_CONSTANT segment_check check) {
  await_previous_kernel();
  if (grid_blocks() == 1 && thread_rank() == 0) *check.report.failed = 0;
  sync_block();
  for (u64 s = grid_rank(); s <= check.parts.count; s += grid_threads()) check.segment_before(s);
}

// The test is_below, with several loads in flight.
PSORT_KERNEL(256)
void check_below_kernel(integer_view indices, u64 count, index_check check) {
  await_previous_kernel();
  u64 weights = 0;
  for_each_integer(indices, {0, count}, [&](u64 i, u64 index) {
    if (check.weighs()) {
      weights += check.weight_of(i, index);
    } else if (index >= check.limit || (check.seen != nullptr && check.repeats(index))) {
      check.raise(indices, i);
    }
  });
  if (check.weighs()) check.weigh(weights);
}

PSORT_KERNEL(1024)
void judge_kernel(integer_view order, index_check check) {
  await_previous_kernel();
  check.judge(order);
}

}  // namespace

void check_offsets(const launcher& launch, const segment_check& check) {
  const launch_shape shape = launch.alone_or_cover(check.parts.count);
  if (shape.blocks > 1) launch.clear(check.report.failed, sizeof(u32));
  launch.chained(check_offsets_kernel, shape, check);
}

void check_below(const launcher& launch, const integer_view& indices, u64 count, const index_check& check) {
  const u64 blocks = smaller(launch.cover(count, 256, loads_in_flight).blocks, index_check::most_blocks);
  launch.chained(check_below_kernel, {blocks, 256}, indices, count, check);
}

void judge_order(const launcher& launch, const integer_view& order, const index_check& check) {
  launch.chained(judge_kernel, {1, 1024}, order, check);
}

template <class Test>
void check(call_state& state, u64 count, const Test& test) {
  if (count == 0) return;
  // Only the first check clears the verdict. A later one must not read what an earlier one has rejected.
  const fault_report report = state.scope->report_to(state.verdict, state.failed == nullptr ? sizeof(u32) : 0);
  if constexpr (std::is_same_v<Test, is_below<integer_view>>) {
    check_below(*state.launch, test.values, count, {report, test.limit, test.otherwise, nullptr, test.origin});
  } else {
    (*state.launch)(check_kernel<Test>, state.launch->cover(count), report, count, test);
  }
  state.failed = state.verdict;
}

template void check(call_state&, u64, const is_below<integer_view>&);
template void check(call_state&, u64, const is_good_offset<integer_view>&);
template void check(call_state&, u64, const is_good_listed&);
template void check(call_state&, u64, const has_no_descent&);
template void check(call_state&, u64, const lies_in_one_segment&);
template void check(call_state&, u64, const owns_index&);

}  // namespace psort::detail::gpu
