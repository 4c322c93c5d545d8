// The caller's say over temporary memory: a cap on it, a pool that supplies it, and giving it back.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <atomic>
#include <cstddef>
#include <psort/base/resources.hpp>
#include <utility>

namespace psort {
namespace detail {
struct workspace_access;
}  // namespace detail

// Caps and measures the memory of the calls that draw on it, and frees the device memory that psort kept for them
// alone. Several threads, streams and devices may share one. It may be destroyed while its work is still queued.
class workspace {
 public:
  workspace() = default;
  // No call takes more than `cap` bytes: it moves its values in smaller groups, or else throws.
  explicit workspace(std::size_t cap) : cap_(cap) {}
  workspace(workspace&& other) noexcept;
  workspace& operator=(workspace&& other) noexcept;
  ~workspace();

  std::size_t cap() const { return cap_; }
  // The most that one call has taken.
  std::size_t peak_bytes() const { return peak_; }

 private:
  friend struct detail::workspace_access;

  std::size_t cap_ = ~std::size_t{0};
  std::atomic<std::size_t> peak_ = 0;
};

// Makes an allocator for `.with` of two functions: `allocate(bytes, stream)` and `deallocate(pointer, bytes, stream)`.
template <class Allocate, class Deallocate>
struct allocator {
  allocator(Allocate first, Deallocate second) : allocate(std::move(first)), deallocate(std::move(second)) {}

  Allocate allocate;
  Deallocate deallocate;
};

// Waits for psort's queued calls, and gives back all the memory that it keeps for later ones.
void release_memory();

namespace detail {

struct workspace_access {
  static std::atomic<std::size_t>& peak(workspace& owner) { return owner.peak_; }
};

}  // namespace detail
}  // namespace psort

#include <psort/base/epilogue.hpp>
