// What one call holds while it queues its kernels: the device, the stream, its memory and its fault slot.
#pragma once

#include <cstddef>
#include <optional>
#include <psort/backends/gpu/device.hpp>
#include <psort/backends/gpu/runtime/allocator.hpp>
#include <psort/backends/gpu/runtime/devices.hpp>
#include <psort/backends/gpu/runtime/faults.hpp>
#include <psort/backends/gpu/runtime/launch.hpp>
#include <psort/backends/gpu/runtime/turns.hpp>
#include <psort/base/arena.hpp>
#include <psort/base/shortage.hpp>

namespace psort::detail::gpu {

class call_scope {
 public:
  explicit call_scope(const request& wanted);
  ~call_scope();

  const launcher& launch() const { return launch_; }

  // Takes all of the call's memory at once, before any data changes, so that a failure leaves the data as it was. It
  // calls `steps(memory, false)` to find the size, and then `steps(memory, true)` to queue the call. A call that only
  // queries the size stops after the first of these.
  template <class Steps>
  void execute_steps(const Steps& steps) {
    const std::size_t bytes = bytes_for([&](arena& sizing) { steps(sizing, false); });
    if (answers_query(wanted_.memory, bytes)) return;
    arena memory(begin(bytes));
    steps(memory, true);
    finish();
  }

  // Queues the zeroing of `bytes` from `failed` on.
  fault_report report_to(u32* failed, std::size_t bytes);

  // Returns a place where a kernel can leave a number for the host, and sets it to `initial`. The call then waits for
  // its stream, so it must not be captured in a graph. Ask before the call changes any data.
  integer_view result_slot(u64 initial);
  // That number, once the call has been executed. It is 0 if there is none.
  u64 result() const { return borrowed_ != nullptr ? borrowed_->found.value : 0; }

  // Throws the stream's fault, waits for earlier work if the call is a blocking one, and takes the memory.
  std::byte* begin(std::size_t bytes);

  // Waits for the call if it is one that waits, and then throws its fault.
  void finish();

  u64 era() const { return era_; }

 private:
  const request& wanted_;
  u64 capture_ = 0;
  current_device device_;
  launcher launch_;
  u64 era_;
  std::optional<supplied_block> supplied_;
  std::optional<borrowed_block> block_;
  std::optional<captured_turn> turn_;
  fault_slot* borrowed_ = nullptr;  // The slot of a call that waits for its stream.
  bool is_done_ = false;
};

}  // namespace psort::detail::gpu
