// The sort of one long array of contiguous, built-in keys. The host queues up to three methods, and the device runs the
// one that suits the keys (survey.cu), so the call never waits and can be captured:
//
// - The split sort, for keys that are nearly in order. It moves the values itself.
// - The radix sort, for keys of up to 4 bytes with a payload of 4.
// - The sample sort, for all others, and to finish a radix sort that went by a prefix.
//
// The last two carry a lone value as their payload, or else an index by which the values then move. All three read the
// source of a copy_into and write its target.
#include <optional>
#include <psort/backends/gpu/merge/split/split_sort.hpp>
#include <psort/backends/gpu/move/elements.hpp>
#include <psort/backends/gpu/move/rows.hpp>
#include <psort/backends/gpu/plan/sort_plan.hpp>
#include <psort/backends/gpu/plan/survey.hpp>
#include <psort/operations/sort.hpp>

namespace psort::detail::gpu {
namespace {

// The arrays of a call, as the methods take them.
struct sorted_arrays {
  integer_view keys;
  bool writes_keys;  // A null pointer cannot say so, since temporary arrays are null while a plan is being sized.
  flat_view sorted_keys;
  std::optional<field> carried;
  std::vector<field> values;
  std::vector<integer_view> orders;
  bool reads_sources;

  sorted_arrays(const sort_request& wanted, bool from_sources)
      : writes_keys(wanted.copies_keys || wanted.call.arguments[0].purpose == role::keys), reads_sources(from_sources) {
    for (const argument& item : wanted.call.arguments) {
      const raw_array& from = reads_sources && item.source.data != nullptr ? item.source : item.array;
      if (item.purpose == role::keys) sorted_keys = flat_view_of(item.array, false);
      if (item.purpose == role::value) add_fields(values, from, item.array, false);
      if (item.purpose == role::indices) orders.push_back(integers_of(item, false));
      if (item.purpose == role::keys || item.purpose == role::read_keys)
        keys = {flat_view_of(from, false), static_cast<int>(from.element_bytes), item.is_signed};
    }
    if (wanted.copies_keys) sorted_keys = {wanted.sorted_keys, keys.bytes};
    if (values.size() != 1 || !orders.empty() || !values[0].is_payload() || (keys.bytes < 4 && values[0].bytes > 4))
      return;
    carried = values[0];
    values.clear();
  }

  bool needs_order() const { return !values.empty() || !orders.empty(); }
  std::size_t payload_bytes() const { return carried ? carried->bytes : needs_order() ? sizeof(u32) : 0; }

  // As `tuning` defines it.
  u64 weight(u64 count) const {
    std::size_t bytes = keys.bytes + 3 * payload_bytes();
    for (const field& value : values) bytes += 2 * value.bytes;
    return count * bytes;
  }

  split_sort::problem for_split(const key_format& format, bool needs_keys) const {
    split_sort::problem given{format, values, orders};
    if (carried) given.fields.push_back(*carried);
    if (writes_keys && needs_keys)
      given.fields.push_back({keys.place, sorted_keys, static_cast<std::size_t>(keys.bytes)});
    return given;
  }
};

class array_sort final : public sort_plan {
 public:
  array_sort(const sort_request& wanted, const launcher& launch, sorted_arrays arrays, bool splits, bool tries_radix)
      : wanted_(wanted),
        launch_(launch),
        arrays_(std::move(arrays)),
        count_(wanted.call.arguments[0].array.extent[0]),
        splits_(splits),
        tries_radix_(tries_radix) {
    mover_.fields = arrays_.values;
    if (arrays_.keys.bytes >= 4)
      sample_sort_.emplace(
          launch, sample_sort::problem{*wanted.format, arrays_.payload_bytes(), count_, {{}, 1, count_}, count_});
  }

  void lay_out(arena& memory) override {
    const key_format& format = *wanted_.format;
    const std::size_t limit = memory_limit(wanted_.call.memory);
    survey_ = survey_for(wanted_, format, arrays_.keys, memory);
    auto* totals = memory.take<radix_sort::counters>(tries_radix_ ? 1 : 0);
    if (arrays_.needs_order())
      order_ = borrows_order() ? arrays_.orders.back() : take_integers(memory, count_, sizeof(u32));

    // Only one method runs to its end, and the values move after it, so they all share the rest.
    const std::size_t mark = memory.mark();
    radix_sort_.reset();
    if (arena trial = memory; tries_radix_) {
      const radix_sort::plan radix(launch_, format, count_, totals, trial);
      if (trial.bytes() <= limit || !sample_sort_) {
        radix_sort_.emplace(radix);
        survey_.totals = totals;
        // The survey would never prefer the sample sort for keys of two digits.
        if (wanted_.kind == division::bins && survey_.split.bins <= 1 << 16) sample_sort_.reset();
        if (sample_sort_ && arrays_.writes_keys && arrays_.payload_bytes() > 0 && !radix.has_wide_digits() &&
            count_ >= launch_.device->limits.least_for_prefix)
          survey_.resumed_shares = sample_sort_->shares();
        (memory = trial).rewind(mark);
      }
    }
    survey_.has_sample_sort = sample_sort_.has_value();
    if (sample_sort_) sample_sort_->lay_out(memory, !arrays_.writes_keys);
    memory.rewind(mark);
    mover_.lay_out(memory, count_, limit);
    memory.rewind(mark);
    if (!splits_) return;
    split_sort_.emplace(launch_, arrays_.for_split(format, !wanted_.drops_keys), survey_.split, memory);
    survey_.split = split_sort_->to_prepare();
    // Nothing may move before the bins have been checked.
    const bool is_all_carried_in_place = wanted_.kind != division::bins && !arrays_.needs_order() &&
                                         arrays_.keys.place.data == arrays_.sorted_keys.data &&
                                         (!arrays_.carried || arrays_.carried->is_in_place());
    survey_.tiles = is_all_carried_in_place ? split_sort_->tiles() : nullptr;
  }

  void run(call_scope& scope, const u32* skip) override {
    split_sort::gates* gate = survey_.split.gate;
    const bool has_bins = wanted_.kind == division::bins;
    const fault_report report = survey(scope, survey_, skip, has_bins);

    const std::optional<field>& carried = arrays_.carried;
    const sample_sort::buffer input{arrays_.keys.place.data, carried ? carried->place.data : nullptr};
    const sample_sort::buffer home{arrays_.sorted_keys.data, carried ? carried->target.data : order_.place.data};
    const segments whole{{}, 1, count_};
    if (sample_sort_ && survey_.tiles != nullptr) sample_sort_->sort_ranges(input, survey_.tiles, &gate->tiles);
    if (split_sort_) split_sort_->run_split();
    // The host queues the later method while the device is busy, either with the split or with the earlier method.
    if (split_sort_ && split_sort_->is_short()) split_sort_->run_merge();
    if (has_bins) check_bins(launch_, report, arrays_.keys, survey_.split);
    // The likelier method comes first, so that the launches of the other cost no time.
    const bool radix_is_first = survey_.resumed_shares > 0 || arrays_.needs_order();
    if (radix_sort_ && radix_is_first) radix_sort_->run(input, home, &gate->radix_sort);
    if (radix_sort_ && sample_sort_ && survey_.resumed_shares > 0) {
      sample_sort::work_lists lists = sample_sort_->lists();
      lists.counts = &gate->counts;
      radix_sort_->list_buckets(lists);
    }
    if (sample_sort_) sample_sort_->run(input, home, {&gate->sample_sort, whole}, &gate->counts, {});
    if (radix_sort_ && !radix_is_first) radix_sort_->run(input, home, &gate->radix_sort);
    if (split_sort_ && !split_sort_->is_short()) split_sort_->run_merge();
    mover_.run(launch_, order_, count_, {&gate->full_sort, whole}, splits_ ? &gate->row_tickets : nullptr);
    for (const integer_view& order : std::span(arrays_.orders).first(arrays_.orders.size() - (borrows_order() ? 1 : 0)))
      copy_order(launch_, order_, order, count_, {&gate->full_sort, whole}, 0);
    if (has_bins) search_starts(launch_, {arrays_.sorted_keys, arrays_.keys.bytes, false}, survey_.split);
  }

  bool reads_sources() const override { return arrays_.reads_sources; }

 private:
  // An order that the caller wants anyway can be the payload.
  bool borrows_order() const {
    return !arrays_.orders.empty() && arrays_.orders.back().bytes == sizeof(u32) &&
           arrays_.orders.back().place.is_contiguous(sizeof(u32));
  }

  const sort_request& wanted_;
  const launcher& launch_;
  sorted_arrays arrays_;
  u64 count_;
  bool splits_;
  bool tries_radix_;

  integer_view order_;
  survey_task survey_{};
  std::optional<split_sort::plan> split_sort_;
  std::optional<radix_sort::plan> radix_sort_;
  std::optional<sample_sort::plan> sample_sort_;
  row_mover mover_;
};

}  // namespace

std::unique_ptr<sort_plan> plan_array_sort(const sort_request& wanted, const launcher& launch, bool reads_sources) {
  if (wanted.format == nullptr || wanted.parts > 1 || !is_long_array(wanted, launch)) return nullptr;
  const u64 count = wanted.call.arguments[0].array.extent[0];
  sorted_arrays arrays(wanted, reads_sources);
  const int bytes = arrays.keys.bytes;
  if (!arrays.keys.place.is_contiguous(bytes) || (arrays.writes_keys && !arrays.sorted_keys.is_contiguous(bytes)))
    return nullptr;
  // A lone value that could be carried in place on its target would need an order here, and so more memory.
  if (arrays.values.size() == 1 && arrays.orders.empty() && bytes >= 4) {
    const field& value = arrays.values[0];
    if (field{value.target, value.target, value.bytes}.is_payload()) return nullptr;
  }
  const tuning& limits = launch.device->limits;
  const u64 weight = arrays.weight(count);
  const bool splits = bytes >= 4 && may_split(wanted, launch, weight);
  // Narrow keys have no sample sort to compete with, and bare keys count as pairs.
  const bool is_bare = bytes == 4 && arrays.payload_bytes() == 0 && count <= limits.longest_bare_radix;
  const bool tries_radix = (is_bare || (bytes <= 4 && arrays.payload_bytes() == sizeof(u32))) &&
                           limits.radix_threads > 0 &&
                           (bytes < 4 || larger(weight, 16 * count) >= limits.least_weight_for_radix);
  if (!splits && !tries_radix) return nullptr;
  return std::make_unique<array_sort>(wanted, launch, std::move(arrays), splits, tries_radix);
}

}  // namespace psort::detail::gpu
