// The one block of temporary memory that a host call takes, before it changes anything.
#pragma once

#include <cstddef>
#include <psort/detail/arithmetic.hpp>
#include <psort/detail/resources.hpp>

namespace psort::detail::serial {

// Of the block and of each array in it: a cache line, and enough for any vector type.
inline constexpr std::size_t alignment = 64;

constexpr std::size_t aligned(std::size_t bytes) { return round_up(bytes, alignment); }

class memory {
 public:
  // `bytes` includes room to align the caller's scratch.
  memory(const char* operation, const memory_source& source, std::size_t bytes);
  memory(const memory&) = delete;
  memory& operator=(const memory&) = delete;
  ~memory();

  std::byte* data() const { return data_; }

 private:
  alignas(alignment) std::byte local_[4096];  // Short rows never reach the heap.
  std::byte* data_;
  void* owned_ = nullptr;
};

}  // namespace psort::detail::serial
