// Where kernels leave a fault for the host: slots of pinned memory. A stream's fault is thrown by the next call that
// finds it. One that no call has found when the program ends is printed, and makes the program fail.
#pragma once

#include <psort/base/fault.hpp>

#ifdef PSORT_COMPILES_KERNELS
#include <psort/backends/gpu/block/collectives.cuh>
#endif

namespace psort::detail::gpu {

struct fault_slot {
  enum : u32 { empty, claimed, raised };  // NOLINT(performance-enum-size): for atomics

  fault found;
  u32 state;
};

// A stream's slot never changes its address, since a captured graph may write to it at any time.
fault_slot* stream_slot(int device, stream_handle stream, bool is_captured);
bool has_slot(int device, stream_handle stream);

// Throws the stream's fault, if it has one by now, and clears it.
void throw_stream_fault(int device, stream_handle stream);

// A call that waits borrows a slot.
fault_slot* borrow_slot();
void return_slot(fault_slot* slot) noexcept;

// The address by which kernels reach a slot.
fault_slot* on_device(const char* operation, fault_slot* slot);

// What a checking kernel reports to.
struct fault_report {
  u32* failed;  // The call's verdict, which a fault sets to 1. It may be null.
  fault_slot* slot;
  const char* operation;

#ifdef PSORT_COMPILES_KERNELS
  PSORT_DEVICE void raise(fault found, bool is_signed) const {
    if (failed != nullptr && (load_relaxed(failed) == 1 || atomic_exchange(failed, 1) == 1)) return;
    if (load_relaxed(&slot->state) != fault_slot::empty || atomic_claim(&slot->state, fault_slot::claimed) != 0) return;
    slot->found = {found.kind, is_signed, operation, found.position, found.value, found.limit};
    release_to_host(&slot->state, fault_slot::raised);
  }
#endif
};

}  // namespace psort::detail::gpu
