#include "runtime/call_scope.hpp"

#include <psort/error.hpp>
#include <psort/operations/arguments.hpp>
#include <utility>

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

int device_for(const request& wanted) {
  int device = wanted.where.device;
  const current_device named(wanted.operation, device);  // Asking about a stream gives the current device a context.
  if (device < 0 && wanted.where.asynchronous) device = platform::device_of(wanted.operation, wanted.where.stream());
  // Memory that a graph will allocate is unknown to the platform until the graph runs.
  if (is_capturing(wanted.where)) return device;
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
  if (wanted.memory.has_scratch && memory_limit(wanted.memory) > 0) {
    owner_of(wanted.operation, wanted.memory.given.data, [] { return argument_name({{}, "scratch", 0, {}, false}); });
  }
  return device;
}

// A pool takes memory in steps of 32 MiB, which is too coarse for a cap below this. Such a call gets a block of
// the size of its cap, which serves all its successors too.
constexpr std::size_t least_pooled_cap = std::size_t{64} << 20;

}  // namespace

call_scope::call_scope(const request& wanted)
    : wanted_(wanted),
      device_(wanted.operation, wanted.memory.query != nullptr ? wanted.where.device : device_for(wanted)),
      launch_{wanted.operation, wanted.where.stream(), &facts_of(wanted.operation, device_.index()), false} {}

call_scope::~call_scope() {
  if (pooled_ != nullptr) platform::release(nullptr, pooled_, launch_.stream);
  if (plain_ != nullptr) return_block(*plain_, launch_.stream);
  if (borrowed_ != nullptr) {
    platform::wait_for_stream(nullptr, launch_.stream);  // After a failed launch, a kernel may still hold the slot.
    return_slot(borrowed_);
  }
}

std::byte* call_scope::begin(std::size_t bytes) {
  const char* operation = wanted_.operation;
  admit(operation, wanted_.memory, bytes);
  const bool is_captured = is_capturing(wanted_.where);
  launch_.starts_early = launch_.device->starts_kernels_early && !is_captured;
  if (!wanted_.where.asynchronous) platform::wait_for_device(operation);
  if (wanted_.memory.has_scratch) return static_cast<std::byte*>(wanted_.memory.given.data);
  if (bytes == 0) return nullptr;
  const std::size_t limit = memory_limit(wanted_.memory);
  if (is_captured || wanted_.memory.exportable || limit < least_pooled_cap || !launch_.device->has_pools) {
    plain_ = borrow_block(launch_, limit < least_pooled_cap ? limit : bytes, limit);
  } else {
    void* pool = pool_for(operation, wanted_.memory.pool, device_.index());
    pooled_ = platform::allocate(operation, pool, bytes, launch_.stream);
  }
  if (plain_ != nullptr) return data_of(*plain_);
  if (pooled_ == nullptr) {
    throw_error(operation, "out of device memory: the call needs %zu bytes for %zu elements", bytes,
                wanted_.arguments[0].array.elements());
  }
  return static_cast<std::byte*>(pooled_);
}

fault_report call_scope::report_to(u32* failed, std::size_t bytes) {
  const char* operation = wanted_.operation;
  if (!wanted_.where.asynchronous && borrowed_ == nullptr) borrowed_ = borrow_slot(operation);
  fault* slot = wanted_.where.asynchronous ? stream_slot(operation, device_.index(), launch_.stream) : borrowed_;
  if (bytes > 0) launch_.clear(failed, bytes);
  return {failed, slot, operation};
}

void refuse_capture(const request& wanted) {
  if (wanted.memory.query == nullptr && is_capturing(wanted.where))
    throw_error(wanted.operation, "a call that returns its count cannot be captured in a graph; pass count_into");
}

u64* call_scope::result_slot() {
  refuse_capture(wanted_);
  if (borrowed_ == nullptr) borrowed_ = borrow_slot(wanted_.operation);
  return &borrowed_->value;
}

void call_scope::finish() {
  if (pooled_ != nullptr) platform::release(wanted_.operation, std::exchange(pooled_, nullptr), launch_.stream);
  if (wanted_.where.asynchronous && borrowed_ == nullptr) return;
  platform::wait_for_stream(wanted_.operation, launch_.stream);
  if (borrowed_ != nullptr && borrowed_->kind != fault_kind::none) throw_fault(*borrowed_);
}

void synchronize(const char* operation, const queue& where) {
  const current_device current(operation, where.device);
  where.asynchronous ? platform::wait_for_stream(operation, where.stream()) : platform::wait_for_device(operation);
}

void wait(const queue& where) {
  synchronize("wait", where);
  throw_stream_fault(current_device("wait", where.device).index(), where.stream());
}

void download(const char* operation, const queue& where, void* to, const void* from, std::size_t bytes) {
  const current_device current(operation, where.device);
  platform::copy(operation, to, from, bytes, where.stream());
  platform::wait_for_stream(operation, where.stream());
}

}  // namespace psort::detail::gpu
