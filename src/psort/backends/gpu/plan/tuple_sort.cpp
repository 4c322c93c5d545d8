// Sorting by built-in keys that are not one array of scalars: lexicographic parts, members, functions, ranges of bits
// and long keys. Each is a tuple of fields, whose codes are packed into words of up to 8 bytes (words.hpp).
//
// If one word holds all the fields, it is sorted as the key, together with the values. Elements that consist of integer
// fields are then unpacked from it, and all others move like a value. A longer tuple takes these steps:
//
// 1. For each word, from the least significant on, pack the word in the current order and sort the order by it.
// 2. Permute the keys and the values once, by the final order.
//
// Each sort is stable, so after it the order is right for all words so far. This is a least-significant-digit radix
// sort with words for digits (Knuth, The Art of Computer Programming, volume 3, section 5.2.5).
#include <algorithm>
#include <psort/backends/gpu/keys/words.hpp>
#include <psort/backends/gpu/move/elements.hpp>
#include <psort/backends/gpu/move/rows.hpp>
#include <psort/backends/gpu/plan/checks.hpp>
#include <psort/backends/gpu/plan/tuple_sort.hpp>

namespace psort::detail::gpu {
namespace {

class tuple_sort final : public sort_plan {
 public:
  tuple_sort(const sort_request& wanted, const launcher& launch, bool may_read_sources)
      : wanted_(wanted),
        launch_(launch),
        rows_(wanted.kind == division::rows),
        keys_(wanted.call.arguments[0]),
        count_(keys_.array.elements()),
        parts_(segments_of(wanted)),
        words_(words_of_keys(wanted)),
        sorts_(words_.size()),
        unpacks_(words_.size() == 1 && words_[0].decodes && keys_.purpose == role::keys),
        may_read_sources_(may_read_sources && words_.size() == 1 && !unpacks_) {
    wanted_.drops_keys = !unpacks_;
    for (argument item : wanted.call.arguments) {
      if (item.purpose == role::keys && !unpacks_) item.purpose = role::value;
      if (item.purpose == role::value || item.purpose == role::indices) moved_.push_back(item);
      if (item.purpose == role::value && words_.size() > 1) mover_.add(item.array, rows_);
    }
  }

  void lay_out(arena& memory) override {
    if (parts_.offsets.exists()) failed_ = memory.take<u32>(1);
    if (count_ == 0 && wanted_.kind != division::bins) return;
    const bool narrows = words_.size() == 1 && words_[0].may_narrow(wanted_, launch_);
    if (narrows) words_[0].ranges = memory.take<word_ranges>(1);
    if (words_.size() > 1) order_ = take_like_keys(memory, index_bytes(count_), role::value);
    const std::size_t mark = memory.mark();
    for (std::size_t w = 0; w < words_.size(); ++w) {
      const key_format format = words_[w].format();
      codes_ = take_like_keys(memory, format.bytes, role::keys);
      codes_.is_signed = format.is_signed;
      std::vector<argument> arguments{codes_};
      if (wanted_.kind == division::segments) arguments.push_back(argument_for(role::input, wanted_.call.arguments));
      if (wanted_.kind == division::bins) arguments.push_back(argument_for(role::starts, wanted_.call.arguments));
      if (words_.size() > 1) arguments.push_back(order_);
      if (words_.size() == 1) arguments.insert(arguments.end(), moved_.begin(), moved_.end());
      sorts_[w].lay_out(memory, launch_, wanted_, arguments, &format, may_read_sources_ && !narrows);
      arguments[0] = narrowed(codes_);
      if (narrows) narrow_sort_.lay_out(memory, launch_, wanted_, arguments, &narrow_format);
      memory.rewind(mark);
    }
    mover_.lay_out(memory, count_, memory_limit(wanted_.call.memory));
    reads_sources_ = sorts_[0].reads_sources();
    if (reads_sources_) words_ = words_of_keys(wanted_, true);
  }

  void run(call_scope& scope, const u32* /*skip*/) override {
    if (failed_ != nullptr)
      check_offsets(launch_, {parts_, count_, wanted_.bound, scope.report_to(failed_, sizeof(u32))});
    if (count_ == 0) return wanted_.kind == division::bins ? sorts_[0].run(scope) : void();
    const guard allowed{failed_, parts_};
    const integer_view order = integers_of(order_, rows_);
    for (std::size_t w = 0; w < words_.size(); ++w) {
      const integer_view codes = dense_integers(codes_.array.data, words_[w].format().bytes);
      word_ranges* ranges = words_[w].ranges;
      if (ranges != nullptr) launch_.clear(ranges, sizeof *ranges);
      pack_word(launch_, words_[w], codes, count_, allowed, order, w == 0 && order.exists());
      if (ranges != nullptr) narrow_sort_.run(scope, &ranges->skips_narrow);
      sorts_[w].run(scope, ranges != nullptr ? &ranges->skips_wide : nullptr);
      if (unpacks_) unpack_word(launch_, words_[w], codes, count_, allowed);
    }
    if (!order.exists()) return;
    mover_.run(launch_, order, count_, allowed);
    for (const argument& item : moved_) {
      if (item.purpose != role::indices) continue;
      copy_order(launch_, order, integers_of(item, rows_), count_, allowed,
                 rows_ && !wanted_.numbers_flat ? parts_.length : 0);
    }
  }

  bool reads_sources() const override { return reads_sources_; }

 private:
  argument take_like_keys(arena& memory, std::size_t bytes, role purpose) const {
    return take_array(memory, keys_.array.extent[0], keys_.array.extent[1], bytes, purpose);
  }

  sort_request wanted_;
  const launcher& launch_;
  bool rows_;
  const argument& keys_;
  u64 count_;
  segments parts_;
  std::vector<key_word> words_;
  std::vector<inner_sort> sorts_;
  inner_sort narrow_sort_;
  bool unpacks_;
  bool may_read_sources_;
  bool reads_sources_ = false;

  std::vector<argument> moved_;
  row_mover mover_;
  u32* failed_ = nullptr;
  argument codes_{};  // The codes of every word use the same memory.
  argument order_{};
};

}  // namespace

std::unique_ptr<sort_plan> plan_tuple_sort(const sort_request& wanted, const launcher& launch, bool may_read_sources) {
  return std::make_unique<tuple_sort>(wanted, launch, may_read_sources);
}

// Beside a payload, psort's own kernels keep the bits of each key and encode it whenever they read it. Bare keys and
// CUB's would be restored from their codes, which lack the ignored bits.
bool needs_no_packing(const sort_request& wanted) {
  const raw_array& keys = wanted.call.arguments[0].array;
  const auto is_payload = [](const argument& item) {
    return (item.purpose == role::value || item.purpose == role::indices) && item.array.elements() > 0;
  };
  return wanted.fields.list.size() == 1 && wanted.fields.fill_elements && keys.element_bytes >= sizeof(u32) &&
         wanted.kind != division::bins && wanted.method.who == scope::device && !wanted.method.vendor &&
         std::ranges::any_of(wanted.call.arguments, is_payload);
}

}  // namespace psort::detail::gpu
