// The sort for arrays that are nearly in order, as they are after a time step. It moves each element once, also in
// place. It follows Splitsort (Levcopoulos and Petersson, 1991).
//
// 1. The survey (survey.cu) decides whether to try. If the disorder is all local, each tile is first sorted by itself.
// 2. Split: one read of the keys marks a subsequence that is in order, the kept keys, and lists the others as outliers.
// 3. The rank sort or the sample sort sorts the outliers.
// 4. Place: a search finds the place in the output of each outlier, and of each bin. In place, the outliers are saved.
// 5. Merge: each tile of the output takes its kept elements and its outliers, keys and values alike.
//
// The device decides, and the host queues both this sort and a full one (plan/route.hpp). The merge runs only if the
// outliers fit their list. Until then the data changes only by stable sorts of tiles, which leave the result as it was.
#pragma once

#include <psort/backends/gpu/merge/split/state.hpp>
#include <psort/backends/gpu/partition/sample/sample_sort.hpp>
#include <vector>

namespace psort::detail::gpu::split_sort {

// Contiguous keys of 4 or 8 bytes.
struct problem {
  key_format format;
  std::vector<field> fields;  // The keys are one of them, unless they are only read.
  std::vector<integer_view> orders;
};

class planner {
 public:
  // `shared` has the keys, their count, the bins and the decision. The planner's own memory may overlap that of the
  // full sort, and it takes no more than `memory` has held so far.
  planner(const launcher& launch, const problem& given, const state& shared, arena& memory);

  // What the survey fills.
  const state& to_prepare() const { return state_; }
  sample_sort::short_range* tiles() const { return tiles_; }

  void add_split(plan& made) const;
  void add_split(plan& made, const segment_check& runs) const;
  void add_merge(plan& made) const;

 private:
  sample_sort::planner lay_out(const problem& given, arena& memory);
  void add_list(plan& made) const;

  const launcher& launch_;
  key_format format_;
  std::vector<merge_pass> passes_;
  state state_;
  sample_sort::short_range* tiles_ = nullptr;
  sample_sort::planner outlier_sort_;
};

}  // namespace psort::detail::gpu::split_sort
