// The loop bodies of the defaults whose kernels are in the library, so that a file needs no GPU compiler to use them.
#pragma once

#include <psort/backends/gpu/device.hpp>
#include <psort/backends/gpu/keys/field_comparer.hpp>
#include <psort/operations/interleave.hpp>
#include <psort/operations/invert.hpp>
#include <psort/operations/listed_segments.hpp>
#include <psort/operations/merge_runs.hpp>
#include <psort/operations/scan.hpp>
#include <psort/operations/search.hpp>
#include <psort/operations/select.hpp>

// primitives.cu gives this no prefix.
// NOLINTBEGIN(bugprone-macro-parentheses): the prefix is a keyword
#define PSORT_COMPILED_BODIES(prefix)                                                                   \
  prefix template void for_each(const launcher&, const u32*, u64, const add_to_each&);                  \
  prefix template void for_each(const launcher&, const u32*, u64, const deal_out_group&);               \
  prefix template void for_each(const launcher&, const u32*, u64, const copy_indices&);                 \
  prefix template void for_each(const launcher&, const u32*, u64, const copy_packed&);                  \
  prefix template void for_each(const launcher&, const u32*, u64, const fill_integers&);                \
  prefix template void for_each(const launcher&, const u32*, u64, const fill_table&);                   \
  prefix template void for_each(const launcher&, const u32*, u64, const find_descent<field_comparer>&); \
  prefix template void for_each(const launcher&, const u32*, u64, const find_position&);                \
  prefix template void for_each(const launcher&, const u32*, u64, const invert_order&);                 \
  prefix template void for_each(const launcher&, const u32*, u64, const scan_sweep&);                   \
  prefix template void for_each(const launcher&, const u32*, u64, const search_query<field_comparer>&); \
  prefix template void for_each(const launcher&, const u32*, u64, const write_is_zero&);                \
  prefix template void for_each(const launcher&, const u32*, u64, const write_length&);                 \
  prefix template void for_each(const launcher&, const u32*, u64, const write_outer_offsets&);          \
  prefix template void for_each(const launcher&, const u32*, u64, const write_start<integer_view>&)
// NOLINTEND(bugprone-macro-parentheses)

namespace psort::detail::gpu {

PSORT_COMPILED_BODIES(extern);

}  // namespace psort::detail::gpu
