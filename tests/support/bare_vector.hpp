// A container that has an allocator and a bare pointer, as AMReX' Gpu::DeviceVector does, over any memory.
#pragma once

#include <cstddef>

namespace test {

struct bare_vector {
  struct allocator_type {};

  int* first;
  std::size_t count;

  int* data() const { return first; }
  std::size_t size() const { return count; }
};

}  // namespace test
