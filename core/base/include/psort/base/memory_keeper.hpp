// Something outside the compiled library that keeps memory for later calls. psort::release_memory reaches each of them.
#pragma once

#include <psort/base/config.hpp>

namespace psort::detail {

class memory_keeper : immovable {
 public:
  virtual void release() = 0;

  static void release_all();

 protected:
  ~memory_keeper() = default;
  // From then on, the keeper must last as long as the process.
  void enlist();

 private:
  memory_keeper* earlier_ = nullptr;
};

}  // namespace psort::detail
