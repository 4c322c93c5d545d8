// Tells whether the host can read an address, for containers whose type does not say where their memory is.
#pragma once

#include <cstddef>
#include <psort/base/refusal.hpp>

namespace psort::detail {

// Returns false only if the system says that reading would fault, as it would in device memory.
bool host_can_read(const void* address);

// Returns the address, or else one that stands for the flaw.
template <class T>
T* checked_host_address(T* data, std::size_t size, flaw unreadable) {
  return size == 0 || data == nullptr || host_can_read(data) ? data : static_cast<T*>(address_for({unreadable}));
}

}  // namespace psort::detail
