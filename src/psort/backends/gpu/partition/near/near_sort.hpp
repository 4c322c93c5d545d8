// The host's side of the near sort (state.hpp).
#pragma once

#include <psort/backends/gpu/partition/near/state.hpp>
#include <psort/backends/gpu/plan/problem.hpp>

namespace psort::detail::gpu::near_sort {

class planner {
 public:
  // Whether the keys could take either kind of bucket.
  static bool suits(const sort_problem& given, const tuning& limits);

  // `keys` are what the first step reads. No other route of the sort may use the memory that this takes.
  planner(plan& made, const sort_problem& given, const integer_view& keys, decision* decided);

  // What the survey needs.
  const state& to_prepare() const { return state_; }
  u32 routes() const {
    return (state_.most_buckets > 0 ? u32{route::near_widths} : 0) |
           (state_.leaves > 0 ? u32{route::near_splitters} : 0);
  }

  // Keys at home that are null are not wanted.
  void add_stages(plan& made, buffer input, buffer home, std::size_t payload_bytes) const;

 private:
  void add_splitters(plan& made, state& ready) const;

  const sort_problem& given_;
  state state_{};
};

}  // namespace psort::detail::gpu::near_sort
