#include <algorithm>
#include <psort/backends/gpu/move/elements.hpp>
#include <psort/backends/gpu/move/sources.hpp>
#include <psort/backends/gpu/plan/checks.hpp>
#include <psort/backends/gpu/plan/sort_plan.hpp>

namespace psort::detail::gpu {
namespace {

bool is_copy(const argument& item) { return item.source.data != nullptr && item.source.elements() > 0; }

}  // namespace

void copy_sources(const launcher& launch, std::span<const argument> arguments, const guard& allowed) {
  for (const argument& item : arguments) {
    if (is_copy(item)) gather_elements(launch, {}, item.source, item.array, allowed);
  }
}

void copy_sources(call_scope& scope, const sort_request& wanted, arena memory) {
  const std::span<const argument> arguments = wanted.call.arguments;
  if (std::ranges::none_of(arguments, is_copy)) return;
  guard allowed{nullptr, segments_of(wanted)};
  if (allowed.parts.count == 0) return;
  if (allowed.parts.offsets.exists()) {
    // Every plan takes at least this word, for its own verdict on the offsets.
    const fault_report report = scope.report_to(memory.take<u32>(1), sizeof(u32));
    check_offsets(scope.launch(), {allowed.parts, arguments[0].array.extent[0], wanted.bound, report});
    allowed.failed = report.failed;
  }
  copy_sources(scope.launch(), arguments, allowed);
}

}  // namespace psort::detail::gpu
