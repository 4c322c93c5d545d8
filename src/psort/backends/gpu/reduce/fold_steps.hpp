// The stages of a fold on one set of arrays. It first tries the shortcuts that need no sort (dense sums and the hash
// fold). Unless one succeeds, it sorts, marks and compacts the heads of the runs, and folds the runs. A fold that has
// segments, starts or ids needs those marks, and so tries neither. Short segments have a shortcut of their own.
#pragma once

#include <psort/backends/gpu/keys/words.hpp>
#include <psort/backends/gpu/reduce/kernels.hpp>

namespace psort::detail::gpu {

struct fold_problem {
  sort_problem sort;  // Its values are the pieces of the fold's, and it has no orders.
  bool sorts;
  decltype(fold_request::mark_heads) mark_heads;
  fold_kernels kernels;
  run_outputs outputs;

  bool has_segments() const { return sort.kind == division::segments; }
  bool has_outputs() const { return has_segments() || outputs.starts.bytes > 0 || outputs.ids.bytes > 0; }
};

class fold_steps {
 public:
  fold_steps(plan& made, fold_problem given) : made_(made), given_(std::move(given)), length_(given_.sort.count) {}

  bool has_shortcuts() const { return tries_dense() || tries_tables(); }
  // The size of the memory that must be zero at first.
  std::size_t zeroed_bytes() const;

  // The gate is a word in device memory, which a fold that has shortcuts needs. If it is set, the stages change
  // nothing.
  void add_stages(u32* gate, std::byte* zeroed, const run_count& count);

 private:
  bool may_cut_short() const;
  bool tries_dense() const;
  bool tries_tables() const;
  bool tries_short_rows() const;
  std::size_t value_bytes() const { return given_.sort.values.empty() ? 0 : given_.sort.values[0].to.element_bytes; }
  u32 table_blocks() const;
  u64 most_tiles() const;
  std::size_t tables_offset() const;
  std::size_t marks_bytes() const { return divide_up(length_, 64) * sizeof(u64); }
  void add_shortcuts(u32* gate, std::byte* zeroed, const run_count& count);
  void add_copies(const guard& allowed);
  void add_segments(std::byte* zeroed, const run_count& count);
  void add_sort_and_fold(const u32* gate, const run_count& count);
  void add_heads_of_parts(const run_count& count);

  plan& made_;
  fold_problem given_;
  u64 length_;
  run_marks marks_{};
};

}  // namespace psort::detail::gpu
