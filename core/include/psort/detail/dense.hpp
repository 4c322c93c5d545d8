// Dense, row-major copies of arrays.
#pragma once

#include <psort/detail/column.hpp>

namespace psort::detail {

// The same shape at the same address, without gaps.
column row_major(column array);
bool is_row_major(const column& array);

// Between arrays of one shape.
void copy_on_host(const column& from, const column& to);

}  // namespace psort::detail
