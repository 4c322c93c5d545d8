// Every fold of device data from host code: try the tables for few keys, else sort, mark the runs, and fold them.
#include <algorithm>
#include <optional>

#include "fold/compact.hpp"
#include "move/strips.hpp"
#include "sort_plan.hpp"
#include "tuple/words.hpp"

namespace psort::detail::cuda {
namespace {

// Below this, the sort takes little longer than the launches of an attempt to do without.
constexpr u64 least_for_tables = 1 << 19;

const argument* find(const request& call, role purpose) {
  const auto found = std::ranges::find(call.arguments, purpose, &argument::purpose);
  return found == call.arguments.end() ? nullptr : &*found;
}

class fold_plan {
 public:
  fold_plan(const fold_request& wanted, const launcher& launch)
      : wanted_(wanted),
        launch_(launch),
        parts_(wanted.keys.call.arguments.first(wanted.keys.parts)),
        values_(find(wanted.keys.call, role::value)),
        kernels_(values_ != nullptr ? wanted.values : keys_only_folder()),
        length_(parts_[0].array.extent[0]) {
    if (wanted.keys.formats == nullptr) return;
    if (parts_.size() > 1) words_ = words_of_keys(wanted.keys);
    packs_ = wanted.sorts && words_.size() == 1 && words_[0].decodes;
    if (parts_.size() == 1 || packs_) format_ = packs_ ? words_[0].format() : *wanted.keys.formats;
  }

  void lay_out(arena& memory) {
    if (length_ == 0) return;
    runs_ = memory.take<u64>(1);
    keys_ = packs_ ? take_array(memory, length_, 1, words_[0].format().bytes, role::keys) : parts_[0];
    if (tries_tables()) {
      few_.blocks = static_cast<u32>(smaller(length_ / 2048, u64{4} * launch_.device->processors));
      few_.table = reinterpret_cast<key_table*>(memory.take(table_bytes()));
    }
    if (wanted_.sorts) {
      std::vector<argument> arguments(parts_.begin(), parts_.end());
      if (packs_) arguments = {keys_};
      if (values_ != nullptr) arguments.push_back(*values_);
      sort_request request = wanted_.keys;
      request.may_be_skipped = tries_tables();
      sort_.lay_out(memory, launch_, request, std::move(arguments), format_ ? &*format_ : nullptr);
    }
    const std::size_t mark = memory.mark();
    few_.partials = memory.take(sizeof(u64) * few_slots * few_.blocks);
    memory.rewind(mark);
    marks_ = {
        length_, memory.take<u32>(divide_up(length_, warp_size)),
        memory.take(totals_bytes(*launch_.device, length_, values_ != nullptr ? values_->array.element_bytes : 0)),
        nullptr};
  }

  void run(call_scope& scope) {
    const argument* given = find(wanted_.keys.call, role::count);
    if (given == nullptr) returned_ = scope.result_slot();
    const run_count count{runs_, given != nullptr
                                     ? integers_of(*given, false)
                                     : integer_line{{reinterpret_cast<std::byte*>(returned_)}, sizeof(u64)}};
    if (length_ == 0) return clear(count.callers.place.data, count.callers.bytes);

    const integer_line keys = integers_of(keys_, false);
    const guard all{nullptr, {{}, 1, length_}};
    if (packs_) pack_word(launch_, words_[0], keys, length_, all);
    if (format_ && tries_tables()) try_tables(keys, codec<u64>::of(*format_), count);
    if (wanted_.sorts) sort_.run(scope, marks_.skip);
    if (format_) {
      const auto coder = codec<u64>::of(*format_);
      keep_heads(launch_, marks_, keys, count, &coder);
    } else {
      keep_heads_of_parts(count);
    }
    for (std::size_t j = 0; values_ != nullptr && j < values_->array.extent[1]; ++j) {
      for (std::size_t k = 0; k < values_->array.extent[2]; ++k) {
        kernels_.runs(kernels_.combine, {launch_, marks_, {values_->array.address(0, j, k), values_->array.stride[0]}});
      }
    }
    if (packs_) unpack_word(launch_, words_[0], keys, length_, all, runs_);
  }

  // Good while the scope lasts.
  std::size_t count() const { return returned_ != nullptr ? *returned_ : 0; }

 private:
  bool tries_tables() const {
    const sorter& method = wanted_.keys.method;
    return wanted_.sorts && format_ && format_->exponent == 0 && length_ >= least_for_tables &&
           kernels_.few != nullptr && method.who == scope::device && !method.vendor &&
           (values_ == nullptr || values_->array.elements() == length_);
  }

  std::size_t table_bytes() const { return sizeof(key_table) + std::size_t{few_slots} * few_.blocks; }

  void clear(void* memory, std::size_t bytes) const {
    check(launch_.operation, "clearing counters", cudaMemsetAsync(memory, 0, bytes, launch_.stream));
  }

  void try_tables(const integer_line& keys, const codec<u64>& coder, const run_count& count) {
    clear(few_.table, table_bytes());
    few_ = {length_,
            keys,
            coder,
            values_ != nullptr ? line_of(values_->array, false) : line{},
            few_.blocks,
            few_.table,
            reinterpret_cast<u8*>(few_.table + 1),
            few_.partials,
            count};
    kernels_.few(kernels_.combine, {launch_, few_});
    marks_.skip = &few_.table->done;
  }

  void keep_heads_of_parts(const run_count& count) const {
    if (words_.empty()) wanted_.heads.mark(wanted_.heads.keys, launch_, marks_);
    for (const key_word& word : words_) mark_word_heads(launch_, word, marks_, &word != words_.data());
    for (const argument& part : parts_) {
      const strip whole{line_of(part.array, false), part.array.element_bytes};
      for (std::size_t offset = 0; offset < whole.bytes; offset += whole.unit()) {
        const integer_line words{{whole.place.data + offset, whole.place.stride}, static_cast<int>(whole.unit())};
        keep_heads(launch_, marks_, words, count, nullptr);
      }
    }
  }

  const fold_request& wanted_;
  const launcher& launch_;
  std::span<const argument> parts_;
  const argument* values_;
  folder kernels_;
  u64 length_;
  std::vector<key_word> words_;       // Of several built-in parts.
  bool packs_ = false;                // Their one word stands for the keys until the end.
  std::optional<key_format> format_;  // If `keys_` is all there is to the keys, and built in.

  argument keys_{};
  inner_sort sort_;
  few_state few_{};
  run_marks marks_{};
  u64* runs_ = nullptr;
  u64* returned_ = nullptr;
};

}  // namespace

std::size_t fold(const fold_request& wanted) {
  call_scope scope(wanted.keys.call);
  fold_plan plan(wanted, scope.launch());
  scope.execute(plan);
  return plan.count();
}

}  // namespace psort::detail::cuda
