#include <psort/backends/gpu/runtime/call_scope.hpp>
#include <psort/error.hpp>
#include <psort/operations/arguments.hpp>

namespace psort::detail::gpu {
namespace {

// Returns the device that owns a pointer. It rejects a host pointer, since a kernel that used one would destroy the
// context.
template <class Name>
int owner_of(const char* operation, const void* pointer, Name name) {
  const int owner = platform::owner_of(operation, pointer);
  if (owner != platform::pageable_memory) return owner;
  if (!facts_of(operation, platform::current_device(operation)).reads_pageable_memory) {
    throw_error(operation, "%s points to memory that the device cannot reach", name().text);
  }
  return platform::any_device;
}

bool is_capturing(const queue& where) { return where.asynchronous && platform::capture_of(where.stream()) != 0; }

// A call that names no stream stands behind both default streams.
void throw_default_faults(int device) {
  for (const bool per_thread : {false, true}) throw_stream_fault(device, default_stream(per_thread));
}

// It also finds the stream's capture.
int device_for(const request& wanted, u64& capture) {
  int device = wanted.where.device;
  // Asking about a stream gives the current device a context.
  std::optional<current_device> named;
  if (device >= 0) named.emplace(wanted.operation, device);
  capture = wanted.where.asynchronous ? platform::capture_of(wanted.where.stream()) : 0;
  // Memory that a graph will allocate is unknown to the platform until the graph runs.
  if (capture != 0) return device;
  if (device < 0 && wanted.where.asynchronous) device = platform::device_of(wanted.operation, wanted.where.stream());
  const auto locate = [&](const argument& item, const raw_array& array, const char* prefix) {
    if (array.elements() == 0) return;
    const int owner = owner_of(wanted.operation, array.data, [&] { return argument_name(item, prefix); });
    if (device < 0) device = owner;
    if (owner >= 0 && owner != device) {
      const current_device current(wanted.operation, device);
      if (platform::can_reach(array.data)) return;
      throw_error(wanted.operation,
                  "%s is on device %d, but the call runs on device %d, which has no peer access to it",
                  argument_name(item, prefix).text, owner, device);
    }
  };
  for (const argument& item : wanted.arguments) {
    locate(item, item.array, "");
    locate(item, item.source, "the source of ");
  }
  if (wanted.memory.has_scratch && memory_cap(wanted.memory) > 0) {
    owner_of(wanted.operation, wanted.memory.given.data, [] { return argument_name({{}, "scratch", 0, {}, false}); });
  }
  return device;
}

}  // namespace

call_scope::call_scope(const request& wanted)
    : wanted_(wanted),
      device_(wanted.operation, wanted.memory.query != nullptr ? wanted.where.device : device_for(wanted, capture_)),
      launch_{wanted.operation, wanted.where.stream(), &facts_of(wanted.operation, device_.index()), false},
      era_(era_of_current_device(wanted.operation, device_.index())) {}

call_scope::~call_scope() {
  if (borrowed_ == nullptr) return;
  if (!is_done_)
    platform::wait_for_stream(nullptr, launch_.stream);  // After a failed launch, a kernel may hold the slot.
  return_slot(borrowed_);
}

std::byte* call_scope::begin(std::size_t bytes) {
  const char* operation = wanted_.operation;
  const memory_source& source = wanted_.memory;
  if (wanted_.where.asynchronous && !source.is_step) throw_stream_fault(device_.index(), launch_.stream);
  admit(operation, source, bytes);
  launch_.starts_early = launch_.device->starts_kernels_early && capture_ == 0;
  if (!wanted_.where.asynchronous) platform::wait_for_device(operation);
  if (!wanted_.where.asynchronous && !source.is_step) throw_default_faults(device_.index());
  if (source.has_scratch) return static_cast<std::byte*>(source.given.data);
  if (bytes == 0) return nullptr;
  // The application's pool would hand out the memory again while a graph still uses it.
  if (source.allocator.exists() && capture_ == 0) {
    std::byte* data = supplied_.emplace(operation, source.allocator, bytes, launch_.stream).data();
    owner_of(operation, data, [] { return argument_name({{}, "the allocator's block", 0, {}, false}); });
    return data;
  }
  block_.emplace(launch_, era_, capture_, !wanted_.where.asynchronous, source, bytes);
  if (capture_ != 0) turn_.emplace(launch_, block_->turn());
  return block_->data();
}

fault_report call_scope::report_to(u32* failed, std::size_t bytes) {
  if (!wanted_.where.asynchronous && borrowed_ == nullptr) borrowed_ = borrow_slot();
  fault_slot* slot =
      wanted_.where.asynchronous ? stream_slot(device_.index(), launch_.stream, capture_ != 0) : borrowed_;
  if (bytes > 0) launch_.clear(failed, bytes);
  return {failed, on_device(wanted_.operation, slot), wanted_.operation};
}

void refuse_capture(const request& wanted) {
  if (wanted.memory.query == nullptr && is_capturing(wanted.where))
    throw_error(wanted.operation, "a call that returns its count cannot be captured in a graph; pass count_into");
}

integer_view call_scope::result_slot(u64 initial) {
  refuse_capture(wanted_);
  // An earlier call's fault would otherwise be thrown after this one has folded the data, and take its count away.
  if (wanted_.where.asynchronous && has_slot(device_.index(), launch_.stream))
    synchronize(wanted_.operation, wanted_.where);
  if (borrowed_ == nullptr) borrowed_ = borrow_slot();
  borrowed_->found.value = initial;
  return dense_integers(reinterpret_cast<std::byte*>(&on_device(wanted_.operation, borrowed_)->found.value),
                        sizeof(u64));
}

void call_scope::finish() {
  if (wanted_.where.asynchronous && borrowed_ == nullptr) return;
  platform::wait_for_stream(wanted_.operation, launch_.stream);
  is_done_ = true;
  if (block_) block_->note_done();
  if (borrowed_ != nullptr && borrowed_->state != fault_slot::empty) throw_fault(borrowed_->found);
  if (wanted_.where.asynchronous) throw_stream_fault(device_.index(), launch_.stream);
}

void synchronize(const char* operation, const queue& where) {
  const current_device current(operation, where.device);
  if (!where.asynchronous) return platform::wait_for_device(operation), throw_default_faults(current.index());
  platform::wait_for_stream(operation, where.stream());
  throw_stream_fault(current.index(), where.stream());
}

void download(const char* operation, const queue& where, void* to, const void* from, std::size_t bytes) {
  const current_device current(operation, where.device);
  platform::copy(operation, to, from, bytes, where.stream());
  platform::wait_for_stream(operation, where.stream());
  if (where.asynchronous) throw_stream_fault(current.index(), where.stream());
}

}  // namespace psort::detail::gpu
