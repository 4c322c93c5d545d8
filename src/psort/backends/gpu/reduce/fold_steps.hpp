// The steps of a fold on one set of arrays. It first tries the shortcuts that need no sort (dense sums and the hash
// fold). Unless one succeeds, it sorts, marks and compacts the heads of the runs, and folds the runs. A
// fold that has segments, starts or ids needs those marks, and so tries neither. Short segments have a shortcut of
// their own.
#pragma once

#include <psort/backends/gpu/keys/words.hpp>
#include <psort/backends/gpu/plan/sort_plan.hpp>
#include <psort/backends/gpu/reduce/kernels.hpp>
#include <vector>

namespace psort::detail::gpu {

class fold_steps {
 public:
  fold_steps(const fold_request& wanted, const launcher& launch);

  // Returns whether any shortcut applies. If so, run() needs a gate.
  bool has_shortcuts(const key_format& format) const { return tries_dense(format) || tries_tables(format); }
  bool has_outputs() const { return has_segments() || outputs_.starts.bytes > 0 || outputs_.ids.bytes > 0; }
  // The size of the memory that run() needs to be zero.
  std::size_t zeroed_bytes() const;

  // With a `format`, `keys` stands for all the parts. Unless the fold has_outputs, all the memory that this takes is
  // free again afterwards.
  void lay_out(arena& memory, const argument& keys, const key_format* format);

  // The gate is a word in device memory, and may be null. If it has been set, the kernels change nothing.
  void run(call_scope& scope, u32* gate, std::byte* zeroed, const run_count& count);

 private:
  bool has_segments() const { return wanted_.keys.kind == division::segments; }
  bool may_cut_short(const key_format& format) const;
  bool tries_dense(const key_format& format) const;
  bool tries_tables(const key_format& format) const;
  bool tries_short_rows() const;
  u32 table_blocks() const;
  u64 most_tiles() const;
  std::size_t tables_offset() const;
  std::size_t marks_bytes() const { return divide_up(length_, 64) * sizeof(u64); }
  void run_in_segments(call_scope& scope, std::byte* zeroed, const run_count& count);
  void sort_and_fold(call_scope& scope, const u32* gate, const run_count& count);
  void keep_heads_of_parts(const run_count& count);

  const fold_request& wanted_;
  const launcher& launch_;
  std::span<const argument> parts_;
  const argument* values_;  // Their first piece. If there are more, each has several components.
  fold_kernels kernels_;
  u64 length_;
  std::vector<key_word> words_;  // These are used if the keys have several built-in parts.

  integer_view keys_;
  key_format format_{};  // The format of `keys_`. It has 0 bytes if they are not one built-in part.
  inner_sort sort_;
  dense_state dense_{};
  std::byte* partials_ = nullptr;
  run_marks marks_{};
  run_outputs outputs_{};
};

}  // namespace psort::detail::gpu
