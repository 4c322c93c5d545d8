#include "support/allocations.hpp"

#include <atomic>
#include <cstdlib>
#include <new>

namespace {

std::atomic<long> countdown = -1;
std::atomic<long> live = 0;

void* allocate(std::size_t bytes) noexcept {
  if (countdown-- == 0) return nullptr;
  ++live;
  return std::malloc(bytes > 0 ? bytes : 1);
}

}  // namespace

void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept { return allocate(bytes); }

void* operator new(std::size_t bytes) {
  void* block = allocate(bytes);
  return block != nullptr ? block : throw std::bad_alloc();
}

void operator delete(void* block) noexcept {
  if (block != nullptr) --live;
  std::free(block);
}

void operator delete(void* block, std::size_t /*bytes*/) noexcept { operator delete(block); }

namespace test {

failing_allocation::failing_allocation(int after) { countdown = after; }
failing_allocation::~failing_allocation() { countdown = -1; }
bool failing_allocation::fired() const { return countdown < 0; }

long live_allocations() { return live; }

}  // namespace test
