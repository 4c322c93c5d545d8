#include <psort/backends/gpu/reduce/fold_steps.hpp>

namespace psort::detail::gpu {

fold_steps::fold_steps(const fold_request& wanted, const launcher& launch)
    : wanted_(wanted),
      launch_(launch),
      parts_(wanted.keys.call.arguments.first(wanted.keys.parts)),
      values_(wanted.values.runs != nullptr ? &argument_for(role::value, wanted.keys.call.arguments) : nullptr),
      kernels_(values_ != nullptr ? wanted.values : keys_only_kernels()),
      length_(parts_[0].array.extent[0]) {
  if (wanted.mark_heads == nullptr) words_ = words_of_keys(wanted.keys);
  for (const argument& item : wanted.keys.call.arguments) {
    if (item.purpose == role::starts && item.array.extent[0] > 0) outputs_.offsets = integers_of(item, false);
    if (item.purpose == role::run_starts) outputs_.starts = integers_of(item, false);
    if (item.purpose == role::run_ids) outputs_.ids = integers_of(item, false);
  }
}

bool fold_steps::may_cut_short(const key_format& format) const {
  const sorter& method = wanted_.keys.method;
  return wanted_.sorts && !has_outputs() && format.bytes > 0 && format.exponent == 0 && method.who == scope::device &&
         !method.vendor && (values_ == nullptr || values_->array.elements() == length_);
}

bool fold_steps::tries_dense(const key_format& format) const {
  return may_cut_short(format) && kernels_.adds_integers && length_ >= launch_.device->limits.least_for_dense &&
         length_ <= ~u32{0};
}

bool fold_steps::tries_tables(const key_format& format) const {
  return may_cut_short(format) && kernels_.few != nullptr && length_ >= launch_.device->limits.least_for_tables;
}

bool fold_steps::tries_short_rows() const {
  const sort_request& keys = wanted_.keys;
  return outputs_.offsets.exists() && outputs_.ids.bytes == 0 && keys.format != nullptr && keys.format->exponent == 0 &&
         kernels_.summed.bytes > 0 && keys.method.who == scope::device && !keys.method.vendor && length_ > 0 &&
         length_ <= longest_short_row * segments_of(keys).count && suits_short_rows(parts_[0].array, values_->array);
}

u32 fold_steps::table_blocks() const {
  const u64 for_accuracy = kernels_.rounds && kernels_.few != nullptr ? divide_up(length_, most_summed_in_tables) : 0;
  return static_cast<u32>(larger(for_accuracy, 4 * launch_.device->processors));
}

u64 fold_steps::most_tiles() const {
  if (tries_short_rows()) return divide_up(length_, short_rows_tile);
  return fold_tiles(length_, larger(sizeof(u64), values_ != nullptr ? values_->array.element_bytes : 0));
}

// The progress of the dense sums and of the passes, and then the tables of the hash fold.
std::size_t fold_steps::tables_offset() const {
  return round_up(sizeof(dense_progress) + (1 + most_tiles()) * sizeof(u32), 8);
}

// In segments, the tables give way to their state, the marks of their starts, and those of the heads.
std::size_t fold_steps::zeroed_bytes() const {
  if (has_segments()) return tables_offset() + sizeof(segment_state) + 2 * marks_bytes();
  const bool has_tables = length_ >= launch_.device->limits.least_for_tables;
  return tables_offset() + (has_tables ? sizeof(key_table) + std::size_t{few_slots} * table_blocks() : 0);
}

void fold_steps::lay_out(arena& memory, const argument& keys, const key_format* format) {
  keys_ = integers_of(keys, false);
  format_ = format != nullptr ? *format : key_format{};
  const bool needs_order = wanted_.sorts && outputs_.ids.bytes > 0;
  const argument order = take_array(memory, needs_order ? length_ : 0, 1, index_bytes(length_), role::indices);
  if (needs_order) outputs_.order = integers_of(order, false);
  if (has_outputs()) marks_.heads_before = memory.take<u64>(divide_up(length_, warp_size));
  const std::size_t mark = memory.mark();
  if (wanted_.sorts && length_ > 0) {
    std::vector<argument> arguments = format != nullptr ? std::vector{keys} : std::vector(parts_.begin(), parts_.end());
    if (has_segments()) arguments.emplace_back(wanted_.keys.call.arguments[parts_.size()]).purpose = role::input;
    for (const argument& piece : wanted_.keys.call.arguments) {
      if (piece.purpose == role::value) arguments.push_back(piece);
    }
    if (needs_order) arguments.push_back(order);
    sort_request inner = wanted_.keys;
    inner.may_be_skipped = has_shortcuts(format_);
    sort_.lay_out(memory, launch_, inner, std::move(arguments), format);
  }
  if (tries_dense(format_)) {
    dense_.capacity = smaller(length_, most_dense_entries) + 2;
    dense_.sums = memory.take<u64>(dense_.capacity);
    dense_.tags = memory.take<u32>(dense_.capacity);
    dense_.shares = memory.take<dense_share>(std::size_t{most_filling} * launch_.device->processors);
    memory.rewind(mark);
  }
  if (tries_tables(format_)) partials_ = memory.take(sizeof(u64) * few_slots * table_blocks());
  memory.rewind(mark);
  marks_.length = length_;
  marks_.round = launch_.device->limits.fold_round;
  marks_.ahead = static_cast<u32>(launch_.device->limits.cached_bytes / 4);
  if (!has_segments()) marks_.heads = memory.take<lane_mask>(divide_up(length_, warp_size));
  marks_.totals =
      memory.take((most_tiles() + fold_levels) *
                  (sizeof(u64) + round_up(values_ != nullptr ? values_->array.element_bytes : 0, sizeof(u32))));
  memory.rewind(mark);
}

void fold_steps::run(call_scope& scope, u32* gate, std::byte* zeroed, const run_count& count) {
  const auto coder = format_.bytes > 0 ? codec<u64>::of(format_) : codec<u64>{};
  const shortcut attempt{length_, keys_, coder, values_ != nullptr ? integers_of(*values_, false) : integer_view{},
                         count,   gate};
  if (tries_dense(format_))
    try_dense_sums(launch_, {attempt, dense_.capacity, dense_.sums, dense_.tags, dense_.shares,
                             reinterpret_cast<dense_progress*>(zeroed)});
  if (tries_tables(format_)) {
    auto* table = reinterpret_cast<key_table*>(zeroed + tables_offset());
    kernels_.few(kernels_.combine, launch_,
                 {attempt, table_blocks(), table, reinterpret_cast<u8*>(table + 1), partials_});
  }
  marks_.skip = gate;
  marks_.progress = reinterpret_cast<u32*>(zeroed + sizeof(dense_progress));
  if (has_segments()) return run_in_segments(scope, zeroed + tables_offset(), count);
  if (length_ > 0) sort_and_fold(scope, gate, count);
  if (has_outputs()) write_outputs(launch_, marks_, outputs_, 0, count);
}

void fold_steps::run_in_segments(call_scope& scope, std::byte* zeroed, const run_count& count) {
  auto* state = reinterpret_cast<segment_state*>(zeroed);
  std::byte* starts = zeroed + sizeof(segment_state);
  const segments parts = segments_of(wanted_.keys);
  const segment_check check{parts, length_, wanted_.keys.bound, scope.report_to(&state->failed, 0)};
  marks_.skip = &state->failed;
  marks_.active = &state->active;
  marks_.starts = reinterpret_cast<lane_mask*>(starts);
  marks_.heads = reinterpret_cast<lane_mask*>(starts + marks_bytes());
  if (parts.offsets.exists()) mark_segments(launch_, check, state, reinterpret_cast<u32*>(starts));
  const u32* gate = nullptr;
  if (tries_short_rows()) {
    try_short_rows(launch_, marks_.next_pass(),
                   {state, keys_.place.data, values_->array.data, kernels_.summed, count.own}, format_);
    marks_.skip = gate = &state->skips_sort;
  }
  if (length_ > 0) sort_and_fold(scope, gate, count);
  marks_.skip = &state->failed;
  write_outputs(launch_, marks_, outputs_, parts.offsets.exists() ? parts.count + 1 : 0, count);
}

void fold_steps::sort_and_fold(call_scope& scope, const u32* gate, const run_count& count) {
  if (wanted_.sorts) sort_.run(scope, gate);
  if (format_.bytes > 0) {
    const auto coder = codec<u64>::of(format_);
    keep_heads(launch_, marks_.next_pass(), keys_, count, &coder);
  } else {
    keep_heads_of_parts(count);
  }
  for (const argument& piece : wanted_.keys.call.arguments) {
    const raw_array& array = piece.array;
    for (std::size_t j = 0; piece.purpose == role::value && j < array.extent[1]; ++j) {
      for (std::size_t k = 0; k < array.extent[2]; ++k) {
        for (std::size_t offset = 0; offset < array.element_bytes; offset += array.element_bytes / kernels_.parts)
          kernels_.runs(kernels_.combine, launch_, marks_.next_pass(),
                        {array.address(0, j, k) + offset, array.stride[0]});
      }
    }
  }
}

void fold_steps::keep_heads_of_parts(const run_count& count) {
  if (words_.empty()) wanted_.mark_heads(wanted_.keys.comparison.keys, launch_, marks_);
  for (const key_word& word : words_) mark_word_heads(launch_, word, marks_, &word != words_.data());
  for (const argument& part : parts_) {
    const flat_view whole = flat_view_of(part.array, false);
    const u32 unit = whole.unit(part.array.element_bytes);
    for (std::size_t offset = 0; offset < part.array.element_bytes; offset += unit) {
      keep_heads(launch_, marks_.next_pass(), {{whole.data + offset, whole.stride}, static_cast<int>(unit)}, count,
                 nullptr);
    }
  }
}

}  // namespace psort::detail::gpu
