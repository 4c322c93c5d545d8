// Copying keys and indices between arrays of any width. All keep to what the guard allows.
#pragma once

#include <psort/backends/gpu/runtime/launch.hpp>
#include <psort/base/flat_view.hpp>
#include <psort/base/key_type.hpp>
#include <psort/base/raw_array.hpp>

namespace psort::detail::gpu {

// Copies keys between arrays of any stride and width; a narrow key stands in the high bits of a wide one. `coder` maps
// them on the way: {} keeps their bits. `numbers`, if it exists, receives each key's index.
void convert_keys(const launcher& launch, const integer_view& from, const integer_view& to, u64 count,
                  const guard& allowed, codec<u64> coder, const integer_view& numbers);

// Copies integers, of which those that are negative or above `ceiling` become that.
void clamp_integers(const launcher& launch, const integer_view& from, const integer_view& to, u64 count,
                    const guard& allowed, u64 ceiling);

void add_to_integers(const launcher& launch, const integer_view& all, u64 count, const guard& allowed, u64 amount);

// With a `row_length`, flat indices become indices within their rows. If `from` does not exist, it is the identity.
void copy_order(const launcher& launch, const integer_view& from, const integer_view& to, u64 count,
                const guard& allowed, u64 row_length);

}  // namespace psort::detail::gpu
