// The line that `explain` has for each call, before those of its backend.
#pragma once

#include <psort/base/resources.hpp>

namespace psort::detail {

class explained_call {
 public:
  explicit explained_call(const call_context& call) : call_(call) {
    if (call.memory.stages == nullptr) return;
    start_ = call.memory.stages->size();
    *call.memory.query = 0;
  }

  void finish(bool on_device) const {
    if (call_.memory.stages == nullptr) return;
    call_.memory.stages->insert(start_, std::string(call_.operation) +
                                            (on_device ? " on the device: " : " on the host: ") +
                                            std::to_string(*call_.memory.query) + " bytes of temporary memory\n");
  }

 private:
  const call_context& call_;
  std::size_t start_ = 0;
};

}  // namespace psort::detail
