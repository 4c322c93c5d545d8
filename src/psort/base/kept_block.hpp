// The memory of calls that are done when they return. Allocating it takes as long as a sort, so the largest block that
// recent calls have needed is kept for the next one.
#pragma once

#include <cstddef>
#include <mutex>
#include <psort/base/arithmetic.hpp>
#include <psort/base/memory_keeper.hpp>
#include <utility>

namespace psort::detail {

// Owner frees its memory when it is destroyed.
template <class Owner>
struct owned_block {
  Owner memory{};
  std::size_t bytes = 0;
  u64 place = 0;             // Tells devices apart.
  unsigned small_calls = 0;  // In a row, which needed less than half of it.
};

// No call waits for the lock: in the child of a fork, a thread that no longer exists may hold it.
template <class Owner>
class kept_block final : public memory_keeper {
 public:
  using block = owned_block<Owner>;

  kept_block() { enlist(); }

  // Returns the kept block if it suits. Otherwise it frees that block, and returns an empty one.
  block take(std::size_t bytes, u64 place = 0) {
    block found;
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) std::swap(found, held_);
    found.small_calls = bytes < found.bytes / 2 ? found.small_calls + 1 : 0;
    if (found.bytes < bytes || found.place != place || found.small_calls > recent_calls) return {};
    return found;
  }

  void give_back(block used) {
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock && used.bytes > held_.bytes) std::swap(used, held_);
  }

  void release() override {
    block freed;
    const std::scoped_lock lock(mutex_);
    std::swap(freed, held_);
  }

 private:
  std::mutex mutex_;
  block held_;
};

}  // namespace psort::detail
