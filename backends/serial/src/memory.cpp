#include <cstdint>
#include <new>
#include <psort/backends/serial/memory.hpp>
#include <psort/error.hpp>

namespace psort::detail::serial {

memory::memory(const char* operation, const memory_source& source, std::size_t bytes) : data_(local_) {
  admit(operation, source, bytes);
  if (bytes <= sizeof local_) return;
  void* block = source.given.data;
  if (!source.has_scratch) {
    block = owned_ = ::operator new(bytes, std::nothrow);
    if (block == nullptr) throw_error(operation, "out of host memory: the call needs %zu bytes", bytes);
  }
  const auto address = reinterpret_cast<std::uintptr_t>(block);
  data_ = static_cast<std::byte*>(block) + (aligned(address) - address);
}

memory::~memory() { ::operator delete(owned_); }

}  // namespace psort::detail::serial
