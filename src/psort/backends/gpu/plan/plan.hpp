// A call as a list of stages. A planner is a function of a problem and a device: it takes memory from the plan and adds
// stages to it, but reads no array and queues nothing. It runs again if the call's memory does not lie where it
// was expected. Only then are the stages queued, so a call that fails has changed nothing.
#pragma once

#include <functional>
#include <memory>
#include <psort/backends/gpu/runtime/call_scope.hpp>
#include <vector>

namespace psort::detail::gpu {

class plan {
 public:
  enum class purpose : u8 { measure, explain, queue };

  plan(call_scope& scope, purpose wanted, std::byte* block, std::size_t most_bytes);

  const launcher& launch;  // Planners ask it only about the device.
  const tuning& limits;
  arena memory;  // Its addresses are never null.
  std::size_t limit;

  // Adds the stage `work(launcher, arguments...)`.
  template <class Queue, class... Arguments>
  void add(const char* name, Queue work, const Arguments&... arguments) {
    if (purpose_ == purpose::measure) return;
    stages_.push_back({name, label_, [=](const launcher& on) { work(on, arguments...); }});
  }

  // The kernel must begin with await_previous_kernel().
  template <class... Parameters>
  void add_kernel(const char* name, void (*kernel)(Parameters...), launch_shape shape,
                  const std::type_identity_t<Parameters>&... arguments) {
    add(name, [=](const launcher& on) { on.chained(kernel, shape, arguments...); });
  }

  void add_clearing(void* first, std::size_t bytes) {
    add("clear the counters", [=](const launcher& on) { on.clear(first, bytes); });
  }

  // For what a stage points to.
  const void* keep(std::shared_ptr<const void> object) { return kept_.emplace_back(std::move(object)).get(); }

  // Where checks report, with their verdict in `failed`, which may be null.
  fault_report report_to(u32* failed) const;
  // As call_scope::result_slot.
  integer_view result_slot(u64 initial) const;

  // The bytes that may still be taken.
  std::size_t room() const { return limit - smaller(memory.mark() + 2 * arena::alignment, limit); }
  // The memory as it would be after `planner(plan&)`.
  template <class Planner>
  arena memory_after(const Planner& planner) const {
    plan trial(scope_, purpose::measure, nullptr, limit);
    trial.memory = memory;
    planner(trial);
    return trial.memory;
  }
  template <class Planner>
  bool has_room_for(const Planner& planner) const {
    return limit == ~std::size_t{0} || memory_after(planner).bytes() <= limit;
  }
  // Calls `planner(plan&, size)` with the largest size that there is room for, of `most` and its halves down to
  // `least`.
  template <class Planner>
  void add_largest(std::size_t most, std::size_t least, const Planner& planner) {
    while (most / 2 >= least && !has_room_for([&](plan& trial) { planner(trial, most); })) most /= 2;
    planner(*this, most);
  }
  // Counts that memory as a part of the call's from now on.
  template <class Planner>
  void reserve_for(const Planner& planner) {
    const std::size_t mark = memory.mark();
    (memory = memory_after(planner)).rewind(mark);
  }

  // Says for `explain` when a stage does anything. Its guard is what decides.
  struct label {
    u32 routes = 0;
    const char* condition = nullptr;
  };

  // Gives the stages that `planner()` adds a label, and frees the memory that it takes for later stages.
  template <class Planner>
  void part(label when, const Planner& planner) {
    const label outer = label_;
    const std::size_t mark = memory.mark();
    label_ = {when.routes != 0 ? when.routes : outer.routes,
              when.condition != nullptr ? when.condition : outer.condition};
    planner();
    memory.rewind(mark);
    label_ = outer;
  }

  void queue() const;
  // Appends a line for each stage.
  void describe(std::string& text) const;

 private:
  struct stage {
    const char* name;
    label when;
    std::function<void(const launcher&)> queue;
  };

  call_scope& scope_;
  purpose purpose_;
  label label_;
  std::vector<stage> stages_;
  std::vector<std::shared_ptr<const void>> kept_;
};

// Plans a call and queues it, or answers its query. Returns what the call left in its result slot.
u64 carry_out(const request& wanted, const std::function<void(plan&)>& planner);

}  // namespace psort::detail::gpu
