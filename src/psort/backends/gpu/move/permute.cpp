// permute on device data. One kernel checks that the order is a permutation, with a bit for each index, and the values
// then move together as packed rows.
#include <psort/backends/gpu/move/rows.hpp>
#include <psort/backends/gpu/move/sources.hpp>
#include <psort/backends/gpu/plan/checks.hpp>
#include <psort/backends/gpu/runtime/call_scope.hpp>

namespace psort::detail::gpu {

void permute(const request& wanted) {
  call_scope scope(wanted);
  const argument& given = argument_for(role::input, wanted.arguments);
  const integer_view order = integers_of(given, false);
  const u64 count = given.array.extent[0];
  row_mover mover;
  for (const argument& item : wanted.arguments) {
    if (item.purpose == role::value) mover.add(item.array, false);
  }
  scope.execute_steps([&](arena& memory, bool runs) {
    if (count == 0) return;
    const std::size_t words = 1 + divide_up(count, 32);  // The verdict, and then the bits.
    u32* flags = memory.take<u32>(words);
    mover.lay_out(memory, count, memory_limit(wanted.memory));
    if (!runs) return;
    const fault_report report = scope.report_to(flags, words * sizeof(u32));
    check_below(scope.launch(), report, fault_kind::index_outside, order, count, count, flags + 1);
    const guard allowed{flags, {{}, 1, count}};
    copy_sources(scope.launch(), wanted.arguments, allowed);
    mover.run(scope.launch(), order, count, allowed);
  });
}

}  // namespace psort::detail::gpu
