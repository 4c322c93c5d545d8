// Memory on both sides, for a caller that moves device arrays to the host and back.
#pragma once

#include <cstddef>
#include <psort/base/flat_view.hpp>

namespace psort::detail {

class staging {
 public:
  std::byte* on_device = nullptr;
  std::byte* pinned = nullptr;

  virtual ~staging() = default;
  // Either array may be in the pinned memory. The copy is complete after `wait`.
  virtual void copy(const raw_array& from, const raw_array& to) const = 0;
  virtual void wait() const = 0;
};

}  // namespace psort::detail
