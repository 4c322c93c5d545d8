#include <psort/backends/gpu/move/mover.hpp>
#include <psort/backends/gpu/reduce/fold_steps.hpp>
#include <utility>

namespace psort::detail::gpu {

bool fold_steps::may_cut_short() const {
  const sort_problem& sort = given_.sort;
  return given_.sorts && !given_.has_outputs() && sort.orders.empty() && sort.format.bytes > 0 &&
         sort.format.exponent == 0 && sort.is_own_method() &&
         (sort.values.empty() || sort.values[0].to.elements() == length_);
}

bool fold_steps::tries_dense() const {
  return may_cut_short() && given_.kernels.adds_integers && length_ >= made_.limits.least_for_dense &&
         length_ <= ~u32{0};
}

bool fold_steps::tries_tables() const {
  return may_cut_short() && given_.kernels.few != nullptr && length_ >= made_.limits.least_for_tables;
}

bool fold_steps::tries_short_rows() const {
  const sort_problem& sort = given_.sort;
  return given_.outputs.offsets.exists() && given_.outputs.ids.bytes == 0 && sort.format.bytes > 0 &&
         sort.format.exponent == 0 && given_.kernels.summed.bytes > 0 && sort.is_own_method() && length_ > 0 &&
         length_ <= longest_short_row * sort.parts.count && suits_short_rows(sort.keys[0].to, sort.values[0].to);
}

u32 fold_steps::table_blocks() const {
  const fold_kernels& kernels = given_.kernels;
  const u64 for_accuracy = kernels.rounds && kernels.few != nullptr ? divide_up(length_, most_summed_in_tables) : 0;
  return static_cast<u32>(larger(for_accuracy, 4 * made_.launch.device->processors));
}

u64 fold_steps::most_tiles() const {
  return tries_short_rows() ? divide_up(length_, short_rows_tile)
                            : fold_tiles(length_, larger(sizeof(u64), value_bytes()));
}

// The progress of the dense sums and of the passes, and then the tables of the hash fold.
std::size_t fold_steps::tables_offset() const {
  return round_up(sizeof(dense_progress) + (1 + most_tiles()) * sizeof(u32), 8);
}

// In segments, the tables give way to their state, the marks of their starts, and those of the heads.
std::size_t fold_steps::zeroed_bytes() const {
  if (given_.has_segments()) return tables_offset() + sizeof(segment_state) + 2 * marks_bytes();
  return tables_offset() + (tries_tables() ? sizeof(key_table) + std::size_t{few_slots} * table_blocks() : 0);
}

void fold_steps::add_stages(u32* gate, std::byte* zeroed, const run_count& count) {
  arena& memory = made_.memory;
  if (given_.sorts && given_.outputs.ids.bytes > 0) {
    if (given_.sort.orders.empty()) given_.sort.orders = {take_integers(memory, length_, index_bytes(length_))};
    given_.outputs.order = given_.sort.orders[0];
  }
  if (given_.has_outputs()) marks_.heads_before = memory.take<u64>(divide_up(length_, warp_size));
  marks_.length = length_;
  marks_.round = made_.limits.fold_round;
  marks_.ahead = static_cast<u32>(made_.limits.cached_bytes / 4);
  marks_.skip = gate;
  marks_.progress = reinterpret_cast<u32*>(zeroed + sizeof(dense_progress));
  // These lie over the memory of the sort and of the shortcuts.
  made_.part({}, [&] {
    if (!given_.has_segments()) marks_.heads = memory.take<lane_mask>(divide_up(length_, warp_size));
    marks_.totals = memory.take((most_tiles() + fold_levels) * (sizeof(u64) + round_up(value_bytes(), sizeof(u32))));
  });
  if (given_.has_segments()) return add_segments(zeroed + tables_offset(), count);
  add_shortcuts(gate, zeroed, count);
  if (!given_.sorts) add_copies(whole(length_));
  made_.part({.condition = has_shortcuts() ? "unless a shortcut has succeeded" : nullptr},
             [&] { add_sort_and_fold(gate, count); });
  if (given_.has_outputs()) made_.add("write the starts and the ids", write_outputs, marks_, given_.outputs, 0, count);
}

void fold_steps::add_shortcuts(u32* gate, std::byte* zeroed, const run_count& count) {
  if (!has_shortcuts()) return;
  const sort_problem& sort = given_.sort;
  const auto values_in = [&](raw_array operand::* side) {
    return sort.values.empty() ? integer_view{} : sort.integers(sort.values[0].*side);
  };
  const shortcut attempt{length_,
                         sort.integers(sort.keys[0].from),
                         codec<u64>::of(sort.format),
                         values_in(&operand::from),
                         sort.integers(sort.keys[0].to),
                         values_in(&operand::to),
                         count,
                         gate};
  arena& memory = made_.memory;
  made_.part({}, [&] {
    if (!tries_dense()) return;
    const u64 capacity = smaller(length_ + length_ / 4, most_dense_entries) + 2;
    made_.add("try sums in a table", try_dense_sums,
              dense_state{attempt, capacity, memory.take<u64>(capacity), memory.take<u32>(capacity),
                          memory.take<dense_share>(std::size_t{most_filling} * made_.launch.device->processors),
                          reinterpret_cast<dense_progress*>(zeroed)});
  });
  made_.part({}, [&] {
    if (!tries_tables()) return;
    auto* table = reinterpret_cast<key_table*>(zeroed + tables_offset());
    made_.add(
        "try a fold of few keys",
        [kernels = given_.kernels](const launcher& launch, const few_state& state) {
          kernels.few(kernels.combine, launch, state);
        },
        few_state{attempt, table_blocks(), table, reinterpret_cast<u8*>(table + 1),
                  memory.take(sizeof(u64) * few_slots * table_blocks())});
  });
}

// For the kernels that work only in place.
void fold_steps::add_copies(const guard& allowed) {
  std::vector<field> copies;
  for (std::vector<operand>* arrays : {&given_.sort.keys, &given_.sort.values}) {
    for (operand& array : *arrays) {
      if (array.from.data != array.to.data) add_fields(copies, array.from, array.to, false);
      array.from = array.to;
    }
  }
  plan_copy(made_, copies, length_, allowed);
}

void fold_steps::add_segments(std::byte* zeroed, const run_count& count) {
  auto* state = reinterpret_cast<segment_state*>(zeroed);
  std::byte* starts = zeroed + sizeof(segment_state);
  const sort_problem& sort = given_.sort;
  marks_.skip = &state->failed;
  marks_.active = &state->active;
  marks_.starts = reinterpret_cast<lane_mask*>(starts);
  marks_.heads = reinterpret_cast<lane_mask*>(starts + marks_bytes());
  if (sort.parts.offsets.exists()) {
    made_.add("check and mark the segments", mark_segments,
              segment_check{sort.parts, length_, sort.bound, made_.report_to(&state->failed)}, state,
              reinterpret_cast<u32*>(starts));
  }
  if (tries_short_rows()) {
    add_copies({&state->failed, sort.parts});
    made_.add("try short rows", try_short_rows, marks_.next_pass(),
              short_rows{state, sort.keys[0].to.data, sort.values[0].to.data, given_.kernels.summed, count.own},
              sort.format);
    marks_.skip = &state->skips_sort;
  }
  made_.part({.condition = tries_short_rows() ? "unless all rows are short" : nullptr},
             [&] { add_sort_and_fold(marks_.skip, count); });
  marks_.skip = &state->failed;
  made_.add("write the offsets, the starts and the ids", write_outputs, marks_, given_.outputs,
            sort.parts.offsets.exists() ? sort.parts.count + 1 : 0, count);
}

void fold_steps::add_sort_and_fold(const u32* gate, const run_count& count) {
  if (length_ == 0) return;
  sort_problem& sort = given_.sort;
  sort.skip = gate;
  sort.is_often_skipped = has_shortcuts();
  if (given_.sorts) plan_sort(made_, sort);
  if (sort.format.bytes > 0) {
    made_.add(
        "keep the first key of each run",
        [coder = codec<u64>::of(sort.format)](const launcher& launch, const run_marks& marks, const integer_view& keys,
                                              const run_count& runs) { keep_heads(launch, marks, keys, runs, &coder); },
        marks_.next_pass(), sort.integers(sort.keys[0].to), count);
  } else {
    add_heads_of_parts(count);
  }
  const auto fold_runs = [kernels = given_.kernels](const launcher& launch, const run_marks& marks,
                                                    const flat_view& values) {
    kernels.runs(kernels.combine, launch, marks, values);
  };
  for (const operand& piece : sort.values) {
    const raw_array& array = piece.to;
    for (std::size_t c = 0; c < array.extent[1] * array.extent[2]; ++c) {
      for (std::size_t offset = 0; offset < array.element_bytes; offset += array.element_bytes / given_.kernels.parts) {
        made_.add("fold the runs", fold_runs, marks_.next_pass(),
                  flat_view{array.address(0, c / array.extent[2], c % array.extent[2]) + offset, array.stride[0]});
      }
    }
  }
}

void fold_steps::add_heads_of_parts(const run_count& count) {
  const sort_problem& sort = given_.sort;
  if (given_.mark_heads != nullptr) {
    made_.add("mark the runs", [mark = given_.mark_heads, keys = sort.comparison.keys,
                                marks = marks_](const launcher& launch) { mark(keys, launch, marks); });
  } else {
    for (bool adds = false; const key_word& word : words_of_keys(sort, false))
      made_.add("mark the runs", mark_word_heads, word, marks_, std::exchange(adds, true));
  }
  for (const operand& part : sort.keys) {
    const flat_view all = flat_view_of(part.to, false);
    const u32 unit = all.unit(part.to.element_bytes);
    for (std::size_t offset = 0; offset < part.to.element_bytes; offset += unit) {
      made_.add("keep the first key of each run", keep_heads, marks_.next_pass(),
                integer_view{{all.data + offset, all.stride}, static_cast<int>(unit)}, count, nullptr);
    }
  }
}

}  // namespace psort::detail::gpu
