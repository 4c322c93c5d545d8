// Every fold of device data from host code. Integer parts that fit one word are packed for the length of the call,
// unless it has segments.
#include <psort/backends/gpu/keys/words.hpp>
#include <psort/backends/gpu/move/sources.hpp>
#include <psort/backends/gpu/reduce/fold_steps.hpp>

namespace psort::detail::gpu {
namespace {

class fold_plan {
 public:
  fold_plan(const fold_request& wanted, const launcher& launch)
      : wanted_(wanted.keys),
        launch_(launch),
        length_(wanted_.call.arguments[0].array.extent[0]),
        steps_{{wanted, launch}, {wanted, launch}} {
    if (wanted_.format != nullptr) format_ = *wanted_.format;
    if (const std::vector<key_word> words = words_of_keys(wanted_);
        wanted.sorts && wanted_.kind == division::whole && length_ > 0 && words.size() == 1 && words[0].decodes) {
      word_ = words[0];
      format_ = word_.format();
    }
  }

  void lay_out(arena& memory) {
    if (has_nothing_to_do()) return;
    runs_ = memory.take<u64>(1);
    const bool narrows = word_.may_narrow(wanted_, launch_) && !steps_[0].has_outputs();
    has_gates_ = narrows || steps_[0].has_shortcuts(format_);
    ranges_ = reinterpret_cast<word_ranges*>(memory.take(sizeof(word_ranges) + steps_[0].zeroed_bytes()));
    keys_ = packs() ? take_array(memory, length_, 1, format_.bytes, role::keys) : wanted_.call.arguments[0];
    steps_[0].lay_out(memory, keys_, format_.bytes > 0 ? &format_ : nullptr);
    if (narrows) {
      word_.ranges = ranges_;
      steps_[1].lay_out(memory, narrowed(keys_), &narrow_format);
    }
  }

  void run(call_scope& scope) {
    const argument& last = wanted_.call.arguments.back();
    const run_count count{runs_, last.purpose == role::count ? integers_of(last, false) : scope.result_slot(0)};
    if (has_nothing_to_do()) return launch_.clear(count.callers.place.data, count.callers.bytes);

    const guard all{nullptr, {{}, 1, length_}};
    auto* zeroed = reinterpret_cast<std::byte*>(ranges_ + 1);
    launch_.clear(ranges_, sizeof(word_ranges) + steps_[0].zeroed_bytes());
    if (packs()) pack_word(launch_, word_, integers_of(keys_, false), length_, all);
    if (word_.ranges != nullptr) steps_[1].run(scope, &ranges_->skips_narrow, zeroed, count);
    steps_[0].run(scope, has_gates_ ? &ranges_->skips_wide : nullptr, zeroed, count);
    if (packs()) unpack_word(launch_, word_, integers_of(keys_, false), length_, all, runs_);
  }

  static bool reads_sources() { return false; }

 private:
  bool packs() const { return word_.count > 0; }
  bool has_nothing_to_do() const { return length_ == 0 && !steps_[0].has_outputs(); }

  const sort_request& wanted_;
  const launcher& launch_;
  u64 length_;
  fold_steps steps_[2];  // For the keys, and for their word if it narrows.
  key_word word_;
  key_format format_{};  // Of `keys_`; 0 bytes if they are not one built-in part.

  argument keys_{};
  bool has_gates_ = false;
  word_ranges* ranges_ = nullptr;
  u64* runs_ = nullptr;
};

}  // namespace

std::size_t fold(const fold_request& wanted) {
  call_scope scope(wanted.keys.call);
  fold_plan plan(wanted, scope.launch());
  execute_on_targets(scope, wanted.keys, plan);
  return scope.result();
}

}  // namespace psort::detail::gpu
