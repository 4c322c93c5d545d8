// The one block of temporary memory that a host call takes, before it changes anything.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <psort/base/kept_block.hpp>
#include <psort/base/shortage.hpp>

namespace psort::detail::host {

// The block and each array in it are aligned to a cache line, which is enough for any vector type.
inline constexpr std::size_t alignment = 64;

constexpr std::size_t aligned(std::size_t bytes) { return round_up(bytes, alignment); }

// Takes the next array from a block.
template <class T = std::byte>
T* take(std::byte*& memory, std::size_t count) {
  memory += aligned(count * sizeof(T));
  return reinterpret_cast<T*>(memory - aligned(count * sizeof(T)));
}

class memory : immovable {
 public:
  // Returns what a call takes for `bytes` of arrays, which includes room to align the caller's scratch.
  static constexpr std::size_t with_margin(std::size_t bytes) { return bytes == 0 ? 0 : bytes + alignment; }

  memory(const char* operation, const memory_source& source, std::size_t bytes);
  ~memory() {
    if (owned_.memory) give_back();
  }

  std::byte* data() const { return data_; }

 private:
  struct freeing {
    void operator()(void* block) const { ::operator delete(block); }
  };
  using keeper = kept_block<std::unique_ptr<void, freeing>>;

  void give_back() noexcept;

  alignas(alignment) std::byte local_[4096];  // Short rows never reach the heap.
  std::byte* data_;
  keeper::block owned_;
  std::optional<supplied_block> supplied_;
};

}  // namespace psort::detail::host
