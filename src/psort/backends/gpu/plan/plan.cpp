#include <cstdint>
#include <iterator>
#include <psort/backends/gpu/plan/plan.hpp>
#include <psort/backends/gpu/plan/route.hpp>
#include <utility>

namespace psort::detail::gpu {
namespace {

// Stands for the memory while a plan is only measured or explained. No array has such an address.
std::byte* nowhere() {
  return reinterpret_cast<std::byte*>(std::uintptr_t{1} << 62);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

plan::plan(call_scope& scope, purpose wanted, std::byte* block, std::size_t most_bytes)
    : launch(scope.launch()),
      limits(launch.device->limits),
      memory(block != nullptr ? block : nowhere()),
      limit(most_bytes),
      scope_(scope),
      purpose_(wanted) {
  if (wanted != purpose::measure) stages_.reserve(12);
}

fault_report plan::report_to(u32* failed) const {
  return purpose_ == purpose::queue ? scope_.report_to(failed, 0) : fault_report{failed, nullptr, launch.operation};
}

integer_view plan::result_slot(u64 initial) const {
  return purpose_ == purpose::queue ? scope_.result_slot(initial) : dense_integers(nowhere(), sizeof(u64));
}

void plan::queue() const {
  for (const stage& next : stages_) next.queue(launch);
}

void plan::describe(std::string& text) const {
  for (const stage& next : stages_) {
    u32 launches = 0;
    launcher counting = launch;
    counting.counted = &launches;
    next.queue(counting);
    text.append("  ").append(next.name).append(": ").append(std::to_string(launches));
    text.append(launches == 1 ? " launch" : " launches");
    if (next.when.condition != nullptr) text.append(", ").append(next.when.condition);
    const char* joint = ", on route ";
    for (std::size_t bit = 0; bit < std::size(route_names); ++bit) {
      if ((next.when.routes >> bit & 1) != 0) text.append(std::exchange(joint, " or ")).append(route_names[bit]);
    }
    text.append("\n");
  }
}

u64 carry_out(const request& wanted, const std::function<void(plan&)>& planner) {
  call_scope scope(wanted);
  std::string* text = wanted.memory.stages;
  const std::size_t limit = memory_limit(wanted.memory);
  if (wanted.memory.query != nullptr) {
    plan asked(scope, text != nullptr ? plan::purpose::explain : plan::purpose::measure, nullptr, limit);
    planner(asked);
    if (text != nullptr) asked.describe(*text);
    answers_query(wanted.memory, asked.memory.bytes());
    return 0;
  }
  // A call mostly gets the block that the last one on its stream had, and then needs only one plan.
  thread_local std::byte* last_blocks[128] = {};
  std::byte*& last_block = last_blocks[scramble(reinterpret_cast<std::uintptr_t>(scope.launch().stream)) % 128];
  std::byte* guess = wanted.memory.has_scratch ? static_cast<std::byte*>(wanted.memory.given.data) : last_block;
  std::optional<plan> made(std::in_place, scope, plan::purpose::queue, guess, limit);
  planner(*made);
  const std::size_t bytes = made->memory.bytes();
  if (std::byte* block = scope.begin(bytes); bytes > 0 && block != guess)
    planner(made.emplace(scope, plan::purpose::queue, last_block = block, limit));
  made->queue();
  scope.finish();
  return scope.result();
}

}  // namespace psort::detail::gpu
