// Tells whether the host can read an address, for containers whose type does not say where their memory is.
#pragma once

#include <cstddef>

namespace psort::detail {

// Returns false only if the system says that reading would fault, as it would in device memory.
bool host_can_read(const void* address);

// Stands for an address that the host cannot read. The checks of a call report it, since they know the argument's name,
// and since all MPI ranks learn what they throw.
std::byte* unreadable_address();

template <class T>
T* checked_host_address(T* data, std::size_t size) {
  return size == 0 || data == nullptr || host_can_read(data) ? data : reinterpret_cast<T*>(unreadable_address());
}

}  // namespace psort::detail
