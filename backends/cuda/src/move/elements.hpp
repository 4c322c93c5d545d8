// The kernels that treat each element on its own. All keep to what the guard allows.
#pragma once

#include <psort/backends/cuda/launch.hpp>
#include <psort/detail/column.hpp>
#include <psort/detail/key_type.hpp>
#include <psort/detail/line.hpp>

namespace psort::detail::cuda {

// Copies keys between lines of any stride and width; a narrow key stands in the high bits of a wide one. `coder` maps
// them on the way: {} keeps their bits. `numbers`, if it exists, receives each key's index.
void convert_keys(const launcher& launch, const integer_line& from, const integer_line& to, u64 count,
                  const guard& allowed, codec<u64> coder = {}, const integer_line& numbers = {});

// With a `row_length`, flat indices become columns.
void copy_order(const launcher& launch, const integer_line& from, const integer_line& to, u64 count,
                const guard& allowed, u64 row_length);

void write_starts(const launcher& launch, const integer_line& sorted_bins, u64 count, const integer_line& starts,
                  u64 start_count, const guard& allowed);

// Without an order, copies.
void gather_elements(const launcher& launch, const integer_line& order, const column& from, const column& to,
                     const guard& allowed);

}  // namespace psort::detail::cuda
