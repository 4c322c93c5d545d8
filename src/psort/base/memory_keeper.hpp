// What keeps memory for later calls. psort::release_memory reaches each keeper.
#pragma once

#include <cstddef>
#include <new>
#include <psort/base/config.hpp>

namespace psort::detail {

// A keeper lets a block go once none of so many calls in a row has needed half of it.
inline constexpr unsigned recent_calls = 64;

// State that lasts as long as the process. It is never destroyed, since a static destructor may still sort, and since
// at exit the platform may be gone first.
template <class T>
T& lasting() {
  alignas(T) static std::byte storage[sizeof(T)];
  static T* const instance = new (storage) T;
  return *instance;
}

// A keeper must be `lasting`.
class memory_keeper : immovable {
 public:
  virtual void release() = 0;

  static void release_all();

 protected:
  ~memory_keeper() = default;
  void enlist();

 private:
  memory_keeper* earlier_ = nullptr;
};

}  // namespace psort::detail
