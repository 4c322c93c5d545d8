// Where kernels leave a fault for the host: slots of pinned memory. A stream's fault is thrown by the next call that
// finds it. One that no call has found when the program ends is printed, and makes the program fail.
#pragma once

#include <psort/base/fault.hpp>

#ifdef PSORT_COMPILES_KERNELS
#include <psort/backends/gpu/block/collectives.cuh>
#endif

namespace psort::detail::gpu {

// A stream's slot never changes its address, since a captured graph may write to it at any time.
fault* stream_slot(int device, stream_handle stream);
bool has_slot(int device, stream_handle stream);

// Throws the stream's fault, if it has one by now, and clears it.
void throw_stream_fault(int device, stream_handle stream);

// A call that waits borrows a slot.
fault* borrow_slot();
void return_slot(fault* slot) noexcept;

// The address by which kernels reach a slot.
fault* on_device(const char* operation, fault* slot);

// What a checking kernel reports to.
struct fault_report {
  u32* failed;  // In device memory, zero before the call.
  fault* slot;
  const char* operation;

#ifdef PSORT_COMPILES_KERNELS
  // Only one thread of a call passes the test, and the calls of a stream run in turn, so no other kernel is using the
  // slot. The host may look at any time, so the kind comes last.
  PSORT_DEVICE void raise(fault found, bool is_signed) const {
    if (*static_cast<volatile u32*>(failed) != 0 || atomic_exchange(failed, 1) != 0 || slot->kind != fault_kind::none)
      return;
    *slot = {fault_kind::none, is_signed, operation, found.position, found.value, found.limit};
    fence_for_host();
    slot->kind = found.kind;
  }
#endif
};

}  // namespace psort::detail::gpu
