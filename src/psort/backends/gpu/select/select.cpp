// select_k on device data, called from host code. A small k is selected by warps (chunks.cu), and a larger k in one
// long array by a threshold (threshold.cu). All other cases are sorted.
#include <optional>
#include <psort/backends/gpu/keys/words.hpp>
#include <psort/backends/gpu/move/elements.hpp>
#include <psort/backends/gpu/plan/sort_plan.hpp>
#include <psort/backends/gpu/select/kernels.hpp>
#include <psort/backends/gpu/select/planning.hpp>

namespace psort::detail::gpu {
namespace {

// Chunks are made short enough to give each processor this many warps, and are never longer than longest_chunk.
constexpr u64 longest_chunk = 1 << 30;
constexpr u64 warps_per_processor = 32;

// Lanes of a warp sort so short a row sooner than a whole warp selects from it.
constexpr u64 longest_sorted_row = 128;

class select_plan {
 public:
  select_plan(const sort_request& wanted, const launcher& launch)
      : wanted_(wanted),
        launch_(launch),
        limits_(launch.device->limits),
        parts_(static_cast<std::size_t>(wanted.parts)),
        rows_(as_rows(0).extent[0]),
        length_(as_rows(0).extent[1]),
        k_(as_rows(parts_).extent[1]),
        out_indices_(integers_of(argument_for(role::indices, wanted.call.arguments), wanted.kind == division::rows)) {
    if (wanted.format != nullptr) format_ = *wanted.format;
    if (const std::vector<key_word> words = words_of_keys(wanted); words.size() == 1) {
      word_ = words[0];
      format_ = words[0].format();
    }
  }

  void lay_out(arena& memory) {
    if (rows_ * k_ == 0) return;
    keys_ = word_ ? take_array(memory, rows_, length_, word_->format().bytes, role::keys).array : as_rows(0);
    const bool own_method = format_ && !wanted_.method.vendor;
    if (format_ && own_method && k_ <= warp_size && (length_ > longest_sorted_row || rows_ == 1))
      return lay_out_levels(memory, *format_);
    const auto choice = threshold_choice::of(k_, limits_.threshold_samples, length_);
    if (format_ && own_method && rows_ == 1 && length_ >= limits_.least_for_threshold && choice.pays(length_))
      return lay_out_threshold(memory, *format_, choice);
    lay_out_sort(memory);
  }

  void run(call_scope& scope) const {
    if (rows_ * k_ == 0) return;
    if (word_) pack_word(launch_, *word_, flat(keys_), rows_ * length_, all(rows_ * length_));
    for (const chunk_selection& level : levels_) select_in_chunks(launch_, level);
    if (threshold_) {
      draw_samples(launch_, *threshold_);
      sample_sort_.run(scope);
      list_candidates(launch_, *threshold_);
    } else if (levels_.empty() && format_ && !word_ && !sorts_into_copy()) {
      convert_keys(launch_, flat(keys_), flat(sorted_), rows_ * length_, all(rows_ * length_));
    }
    if (levels_.empty()) {
      sort_.run(scope);
      copy_order(launch_, front_of(order_), out_indices_, rows_ * k_, all(rows_ * k_), 0);
    }
    if (levels_.empty() && format_ && !word_) {
      return convert_keys(launch_, front_of(sorted_), flat(as_rows(1)), rows_ * k_, all(rows_ * k_));
    }
    for (std::size_t p = 0; p < parts_; ++p) gather_in_rows(launch_, out_indices_, as_rows(p), as_rows(parts_ + p));
  }

 private:
  static guard all(u64 count) { return {nullptr, {{}, 1, count}}; }
  static integer_view flat(const raw_array& rows) {
    return {flat_view_of(rows, true), static_cast<int>(rows.element_bytes)};
  }

  // An array of rank 1 is one row.
  raw_array as_rows(std::size_t index) const {
    const raw_array& given = wanted_.call.arguments[index].array;
    if (wanted_.kind == division::rows) return given;
    return {given.data, given.element_bytes, {1, given.extent[0], 1}, {0, given.stride[0], 0}, given.where};
  }

  integer_view front_of(raw_array array) const {
    array.extent[1] = k_;
    return flat(array);
  }

  void lay_out_levels(arena& memory, const key_format& format) {
    const int code_bytes = larger(format.bytes, 4);
    const u64 wanted_chunks = larger(warps_per_processor * launch_.device->processors / rows_, 1);
    chunk_selection level{keys_, format, nullptr, static_cast<u32>(k_), 0, 0, nullptr, nullptr, out_indices_};
    for (levels_.clear();;) {
      const u64 length = level.keys.extent[1];
      const u64 chunk = larger(round_up(divide_up(length, wanted_chunks), 256), limits_.shortest_selection_chunk);
      level.chunk = static_cast<u32>(smaller(chunk, longest_chunk));
      level.chunks = divide_up(length, level.chunk);
      levels_.push_back(level);
      if (level.chunks == 1) return;
      level.keys = take_array(memory, rows_, level.chunks * k_, code_bytes, role::input).array;
      level.format = {code_bytes, 0, false, false};
      levels_.back().chosen_codes = level.keys.data;
      level.indices = levels_.back().chosen_indices = memory.take<u64>(level.keys.elements());
    }
  }

  void lay_out_threshold(arena& memory, const key_format& format, const threshold_choice& choice) {
    const auto take_pairs = [&](u64 count) {
      return std::vector{take_array(memory, 1, count, format.bytes, role::keys),
                         take_array(memory, 1, count, index_bytes(length_), role::value)};
    };
    const auto listed = take_pairs(choice.capacity);
    const auto samples = take_pairs(limits_.threshold_samples);
    sorted_ = listed[0].array;
    order_ = listed[1].array;
    u64* phases = memory.take<u64>(1);
    plan(sample_sort_, memory, samples);
    plan(sort_, memory, listed);
    threshold_ = {flat(keys_),
                  format,
                  length_,
                  k_,
                  limits_.threshold_samples,
                  integers_of(samples[0], true),
                  integers_of(samples[1], true),
                  choice.rank,
                  choice.capacity,
                  memory.take<lane_mask>(round_up(divide_up(length_, warp_size), warp_size)),
                  memory.take<marked_keys>(std::size_t{2} * most_filling * launch_.device->processors),
                  memory.take<threshold_search>(2),
                  phases,
                  integers_of(listed[0], true),
                  integers_of(listed[1], true)};
  }

  // Built-in keys are sorted in a copy, since gathering many by their indices would take longer than the sort.
  void lay_out_sort(arena& memory) {
    std::vector<argument> arguments;
    if (word_) arguments.push_back({keys_, "codes", 0, role::keys, false});
    if (format_ && !word_) arguments.push_back(take_array(memory, rows_, length_, keys_.element_bytes, role::keys));
    for (std::size_t p = 0; p < parts_ && !format_; ++p)
      arguments.push_back({as_rows(p), "keys", 0, role::read_keys, false});
    arguments.push_back(take_array(memory, rows_, length_, index_bytes(length_), role::indices));
    sorted_ = arguments.front().array;
    order_ = arguments.back().array;
    if (sorts_into_copy()) arguments[0] = {keys_, "keys", 0, role::read_keys, false};
    plan(sort_, memory, arguments);
  }

  // Returns whether the sort can write its keys straight into the copy, which saves copying them first.
  bool sorts_into_copy() const {
    return format_ && !word_ && !wanted_.method.vendor && keys_.element_bytes >= sizeof(u32) &&
           flat_view_of(keys_, true).is_contiguous(keys_.element_bytes);
  }

  // A single row is sorted as a whole array, for which the sort has better kernels.
  void plan(inner_sort& sort, arena& memory, std::vector<argument> arguments) const {
    sort_request request = wanted_;
    request.kind = rows_ == 1 ? division::whole : division::rows;
    if (format_) request.method = {scope::device, 0, request.method.vendor};
    request.copies_keys = format_ && arguments[0].purpose == role::read_keys;
    request.sorted_keys = request.copies_keys ? sorted_.data : nullptr;
    for (argument& item : arguments) {
      raw_array& array = item.array;
      if (rows_ == 1)
        array = {array.data, array.element_bytes, {array.extent[1], 1, 1}, {array.stride[1], 0, 0}, array.where};
    }
    sort.lay_out(memory, launch_, request, std::move(arguments), format_ ? &*format_ : nullptr);
  }

  const sort_request& wanted_;
  const launcher& launch_;
  const tuning& limits_;
  std::size_t parts_;
  u64 rows_;
  u64 length_;
  u64 k_;
  integer_view out_indices_;
  std::optional<key_word> word_;      // It exists if the fields of the keys are packed into `keys_`.
  std::optional<key_format> format_;  // The format of `keys_`, if that is the whole key and is built in.

  raw_array keys_{};
  raw_array sorted_{};
  raw_array order_{};
  std::vector<chunk_selection> levels_;
  std::optional<threshold_selection> threshold_;
  inner_sort sample_sort_;
  inner_sort sort_;
};

}  // namespace

void select(const sort_request& wanted) {
  call_scope scope(wanted.call);
  select_plan plan(wanted, scope.launch());
  scope.execute(plan);
}

}  // namespace psort::detail::gpu
