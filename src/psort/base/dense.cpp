#include <cstring>
#include <psort/base/dense.hpp>

namespace psort::detail {

raw_array row_major(raw_array array) {
  array.tiles = {};
  std::size_t step = array.element_bytes;
  for (int d = raw_array::max_rank - 1; d >= 0; --d) {
    array.stride[d] = static_cast<std::ptrdiff_t>(step);
    step *= array.extent[d];
  }
  return array;
}

bool is_row_major(const raw_array& array) {
  const raw_array dense = row_major(array);
  for (int d = 0; d < raw_array::max_rank; ++d) {
    if (array.extent[d] > 1 && array.stride[d] != dense.stride[d]) return false;
  }
  return !array.tiles.exists();
}

void join_components(raw_array& a, raw_array& b) {
  for (const int fast : {2, 1}) {
    const int slow = 3 - fast;
    const auto length = static_cast<std::ptrdiff_t>(a.extent[fast]);
    const bool continues = a.stride[slow] == a.stride[fast] * length && b.stride[slow] == b.stride[fast] * length;
    if (a.extent[2] == 1 || (a.extent[slow] != 1 && !continues)) continue;
    const std::size_t components = a.extent[1] * a.extent[2];
    const std::ptrdiff_t strides[] = {a.stride[fast], b.stride[fast]};
    for (raw_array* array : {&a, &b}) {
      array->extent[1] = components;
      array->stride[1] = strides[array == &b];
      array->extent[2] = 1;
      array->stride[2] = 0;
    }
  }
}

void copy_on_host(const raw_array& from, const raw_array& to) {
  if (from.elements() == 0) return;
  if (is_row_major(from) && is_row_major(to)) {
    std::memcpy(to.data, from.data, from.elements() * from.element_bytes);
    return;
  }
  for (std::size_t i = 0; i < from.extent[0]; ++i) {
    for (std::size_t j = 0; j < from.extent[1]; ++j) {
      for (std::size_t k = 0; k < from.extent[2]; ++k)
        std::memcpy(to.address(i, j, k), from.address(i, j, k), from.element_bytes);
    }
  }
}

}  // namespace psort::detail
