// Divides one allocation into arrays. A call lays itself out twice, first on no memory to learn its size, and then on
// the real block.
#pragma once

#include <cstddef>
#include <cstdint>
#include <psort/base/arithmetic.hpp>

namespace psort::detail {

// The first address from `block` on that is a multiple of `to`. A null pointer stays null.
inline std::byte* align(void* block, std::size_t to) {
  const auto address = reinterpret_cast<std::uintptr_t>(block);
  return static_cast<std::byte*>(block) + (round_up(address, to) - address);
}

class arena {
 public:
  static constexpr std::size_t alignment = 256;

  explicit arena(std::byte* block = nullptr) : base_(align(block, alignment)) {}

  template <class T = std::byte>
  T* take(std::size_t count) {
    std::byte* place = base_ == nullptr ? nullptr : base_ + used_;
    used_ += round_up(count * sizeof(T), alignment);
    peak_ = larger(peak_, used_);
    return reinterpret_cast<T*>(place);
  }

  // What was taken since a mark may be taken again by kernels that run later.
  std::size_t mark() const { return used_; }
  void rewind(std::size_t mark) { used_ = mark; }

  // The size of the block, including room to align it.
  std::size_t bytes() const { return peak_ == 0 ? 0 : peak_ + alignment; }

 private:
  std::byte* base_;
  std::size_t used_ = 0;
  std::size_t peak_ = 0;
};

// The size of the block that `lay_out(arena&)` divides.
template <class LayOut>
std::size_t bytes_for(const LayOut& lay_out) {
  arena sizing;
  lay_out(sizing);
  return sizing.bytes();
}

}  // namespace psort::detail
