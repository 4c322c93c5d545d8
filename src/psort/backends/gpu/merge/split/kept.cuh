// Finding a kept key of the split sort by its rank.
#pragma once

#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/merge/split/state.hpp>

namespace psort::detail::gpu::split_sort {

// Whether a row has no more kept keys before it than this rank.
PSORT_DEVICE auto starts_by(const state& given, u32 rank) {
  return [&given, rank](u32 row) { return given.marks[row].kept_before <= rank; };
}

// Where the kept key of this rank is, given the first row that starts after it.
PSORT_DEVICE u32 position_of_kept(const state& given, u32 rank, u32 next_row) {
  row_marks marks = given.marks[next_row - 1];
  for (; marks.kept_before < rank; ++marks.kept_before) marks.kept &= marks.kept - 1;
  PSORT_ASSERT(marks.kept != 0);
  return (next_row - 1) * row_length + lowest_bit(marks.kept);
}

}  // namespace psort::detail::gpu::split_sort
