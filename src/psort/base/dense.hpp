// Dense, row-major copies of arrays.
#pragma once

#include <psort/base/raw_array.hpp>

namespace psort::detail {

// Returns an array of the same shape at the same address, without gaps.
raw_array row_major(raw_array array);
bool is_row_major(const raw_array& array);

// Makes matrices of two arrays of one shape, if one stride walks through their second and third dimensions in both.
// They may be one object.
void join_components(raw_array& a, raw_array& b);

// Copies between two arrays of one shape.
void copy_on_host(const raw_array& from, const raw_array& to);

}  // namespace psort::detail
