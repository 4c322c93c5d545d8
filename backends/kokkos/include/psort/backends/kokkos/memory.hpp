// Temporary memory in a Kokkos memory space. Allocating takes as long as a sort, so the largest block is kept for the
// next call, until psort::release_memory or Kokkos::finalize.
#pragma once

#include <Kokkos_Core.hpp>
#include <exception>
#include <mutex>
#include <psort/base/memory_keeper.hpp>
#include <psort/error.hpp>
#include <utility>

namespace psort::detail::kokkos {

// No kernel may still use the block when this is destroyed.
template <class Memory>
class borrowed_block : immovable {
 public:
  borrowed_block(const char* operation, std::size_t bytes) {
    if (bytes == 0) return;
    kept().exchange(own_, 0);
    if (own_.bytes >= bytes) return;
    own_.release();
    PSORT_TRY { own_ = {Kokkos::kokkos_malloc<Memory>("psort::temporary", bytes), bytes}; }
    PSORT_CATCH(const std::exception&) { throw_error(operation, "out of memory: the call needs %zu bytes", bytes); }
  }

  ~borrowed_block() {
    if (own_.data != nullptr) kept().exchange(own_, own_.bytes);
    own_.release();
  }

  std::byte* data() const { return static_cast<std::byte*>(own_.data); }

 private:
  struct block {
    void* data = nullptr;
    std::size_t bytes = 0;

    void release() {
      if (data != nullptr) Kokkos::kokkos_free<Memory>(data);
      *this = {};
    }
  };

  struct keeper final : memory_keeper {
    keeper() {
      Kokkos::push_finalize_hook([] { kept().release(); });
      enlist();
    }

    // Takes the kept block if `bytes` is 0, and otherwise keeps the larger of the two.
    void exchange(block& other, std::size_t bytes) {
      const std::scoped_lock lock(mutex);
      if (bytes == 0 || bytes > held.bytes) std::swap(held, other);
    }

    void release() override {
      block taken;
      exchange(taken, 0);
      taken.release();
    }

    std::mutex mutex;
    block held;
  };

  // It is never destroyed, since a program may finalize Kokkos in a static destructor.
  static keeper& kept() {
    static auto* const instance = new keeper;
    return *instance;
  }

  block own_;
};

}  // namespace psort::detail::kokkos
