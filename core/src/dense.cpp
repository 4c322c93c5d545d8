#include <cstring>
#include <psort/detail/dense.hpp>

namespace psort::detail {

column row_major(column array) {
  std::size_t step = array.element_bytes;
  for (int d = column::max_rank - 1; d >= 0; --d) {
    array.stride[d] = static_cast<std::ptrdiff_t>(step);
    step *= array.extent[d];
  }
  return array;
}

bool is_row_major(const column& array) {
  const column dense = row_major(array);
  for (int d = 0; d < column::max_rank; ++d) {
    if (array.extent[d] > 1 && array.stride[d] != dense.stride[d]) return false;
  }
  return true;
}

void copy_on_host(const column& from, const column& to) {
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
