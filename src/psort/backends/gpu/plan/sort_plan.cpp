// The general plan of a sort, by built-in keys of one part or by any keys that bring their own kernels. It checks the
// contents, lets an engine order the keys, and then moves the values.
#include <optional>
#include <psort/backends/gpu/leaf/group_sort.hpp>
#include <psort/backends/gpu/move/elements.hpp>
#include <psort/backends/gpu/move/rows.hpp>
#include <psort/backends/gpu/move/sources.hpp>
#include <psort/backends/gpu/partition/sample/sample_sort.hpp>
#include <psort/backends/gpu/plan/sort_plan.hpp>
#include <psort/backends/gpu/plan/tuple_sort.hpp>
#include <psort/backends/gpu/platform/vendor_sort.hpp>
#include <psort/operations/sort.hpp>
#include <vector>

namespace psort::detail::gpu {
namespace {

enum class engine : u8 { none, sample_sort, vendor, merge_sort, groups };

class plain_sort final : public sort_plan {
 public:
  plain_sort(const sort_request& wanted, const launcher& launch)
      : wanted_(wanted),
        launch_(launch),
        rows_(wanted.kind == division::rows),
        key_array_(wanted.call.arguments[0].array),
        keys_(integers_of(wanted.call.arguments[0], rows_)),
        moves_keys_(wanted.call.arguments[0].purpose == role::keys),
        count_(key_array_.elements()),
        parts_(segments_of(wanted)),
        engine_(choose_engine()) {
    for (const argument& item : wanted.call.arguments) {
      if (item.purpose == role::value) mover_.add(item.array, rows_);
      if (item.purpose == role::indices) orders_.push_back(integers_of(item, rows_));
    }
    if (moves_keys_ && !engine_writes_keys()) {
      for (const argument& part : wanted.call.arguments.first(wanted.parts)) mover_.add(part.array, rows_);
    }
    if (engine_ == engine::sample_sort || (merges_keys() && !wanted.comparison.has_state)) carry_lone_value();
    const bool merges_indices = engine_ == engine::merge_sort && !merges_keys();
    if (!mover_.is_empty() || !orders_.empty() || merges_indices) order_.bytes = count_ > u64{1} << 32 ? 8 : 4;
    // An order that the caller wants anyway can be the engine's own.
    borrows_order_ = engine_ != engine::vendor && !rows_ && !orders_.empty() && orders_.back().bytes == order_.bytes &&
                     orders_.back().place.is_contiguous(order_.bytes);
    if (borrows_order_) {
      order_.place = orders_.back().place;
      orders_.pop_back();
    }
    if (engine_ == engine::sample_sort) {
      key_format widened = *wanted.format;
      widened.bytes = larger(widened.bytes, 4);
      sample_sort_.emplace(
          launch, sample_sort::problem{widened, carried_ ? carried_->bytes : order_.bytes, count_, parts_, longest()});
    }
  }

  void lay_out(arena& memory) override {
    if (needs_counters()) counts_ = memory.take<sample_sort::counters>(1);
    if (engine_ == engine::none) return;
    if (!borrows_order_) order_ = take_integers(memory, order_.bytes);
    if (engine_ == engine::vendor) vendor_.spare_indices = memory.take(count_ * order_.bytes);

    const std::size_t engine_memory = memory.mark();
    if (sample_sort_) {
      if (stages_keys()) staged_ = take_integers(memory, larger(keys_.bytes, 4));
      sample_sort_->lay_out(memory, !moves_keys_ && !stages_keys() && !wanted_.copies_keys);
    } else if (engine_ == engine::vendor) {
      lay_out_vendor(memory);
    } else if (engine_ == engine::merge_sort) {
      lay_out_merge_sort(memory);
    } else {
      group_spare_ = memory.take(count_ * 2 * sizeof(u32));
    }
    memory.rewind(engine_memory);
    mover_.lay_out(memory, count_, memory_limit(wanted_.call.memory));
  }

  void run(call_scope& scope, const u32* skip) override {
    segment_check check{parts_, count_, wanted_.bound, {}};
    if (needs_counters()) check.report = scope.report_to(&counts_->failed, sizeof(sample_sort::counters));
    const guard allowed{skip != nullptr ? skip : check.report.failed, parts_};
    const argument* starts = wanted_.kind == division::bins ? &wanted_.call.arguments[1] : nullptr;
    if (starts != nullptr && count_ > 0) {
      check_below(launch_, check.report, fault_kind::bin_outside, keys_, count_, starts->array.extent[0] - 1);
    }
    // The sample sort checks offsets as it classes them, unless the keys are staged before that.
    if (parts_.offsets.exists() && (engine_ != engine::sample_sort || stages_keys())) check_offsets(launch_, check);

    if (sample_sort_) run_sample_sort(*sample_sort_, allowed, check);
    if (engine_ == engine::vendor) run_vendor(allowed);
    if (engine_ == engine::merge_sort || engine_ == engine::groups) run_comparison(allowed);
    if (engine_ != engine::none) {
      mover_.run(launch_, order_, count_, allowed);
      for (const integer_view& order : orders_)
        copy_order(launch_, order_, order, count_, allowed, rows_ && !wanted_.numbers_flat ? parts_.length : 0);
    }
    if (starts != nullptr)
      gpu::for_each(launch_, allowed.failed, starts->array.extent[0],
                    write_start<integer_view>{keys_, count_, integers_of(*starts, false)});
  }

 private:
  engine choose_engine() const {
    if (count_ == 0 || parts_.count == 0) return engine::none;
    if (wanted_.method.who != scope::device) return engine::groups;
    if (wanted_.comparison.find != nullptr) return engine::merge_sort;
    if (!platform::has_vendor_sorts) return engine::sample_sort;
    const bool whole = wanted_.kind == division::whole || wanted_.kind == division::bins;
    const bool narrow = keys_.bytes < 4 && count_ > launch_.device->limits.least_for_vendor && !wanted_.may_be_skipped;
    return whole && (wanted_.method.vendor || narrow) && !platform::has_pending_error() ? engine::vendor
                                                                                        : engine::sample_sort;
  }

  u64 longest() const { return parts_.offsets.exists() ? smaller(count_, wanted_.bound) : parts_.length; }

  bool merges_keys() const { return engine_ == engine::merge_sort && wanted_.comparison.carried_bytes > 0; }

  // Keys that the engine does not write move with the values.
  bool engine_writes_keys() const {
    if (engine_ == engine::vendor) return wanted_.format->exponent == 0;
    return engine_ == engine::sample_sort ||
           (merges_keys() && merge_sort::is_array_of_items(keys_.place, wanted_.comparison.carried_bytes));
  }

  // One contiguous value of 4 or 8 bytes travels with its key, and no order is needed.
  void carry_lone_value() {
    if (!mover_.has_one_payload() || !orders_.empty()) return;
    carried_ = mover_.fields[0];
    mover_.fields.clear();
  }

  bool stages_keys() const { return keys_.bytes < 4 || !keys_.place.is_contiguous(keys_.bytes); }

  bool needs_counters() const {
    return parts_.offsets.exists() || wanted_.kind == division::bins || (sample_sort_ && sample_sort_->classifies());
  }

  integer_view take_integers(arena& memory, int bytes) const {
    return {{bytes > 0 ? memory.take(count_ * bytes) : nullptr, bytes}, bytes, false};
  }

  void run_sample_sort(sample_sort::plan& sorter, const guard& allowed, const segment_check& check) {
    if (stages_keys()) convert_keys(launch_, keys_, staged_, count_, allowed);
    std::byte* keys = (stages_keys() ? staged_ : keys_).place.data;
    std::byte* value = carried_ ? carried_->place.data : nullptr;
    sorter.run({keys, value},
               {moves_keys_ || stages_keys() ? keys : wanted_.sorted_keys, carried_ ? value : order_.place.data},
               allowed, counts_, check);
    if (stages_keys() && moves_keys_) convert_keys(launch_, staged_, keys_, count_, allowed);
  }

  void call_vendor() {
    if constexpr (platform::has_vendor_sorts) vendor_sort(launch_, vendor_, count_);
  }

  void lay_out_vendor(arena& memory) {
    vendor_.codes = take_integers(memory, keys_.bytes);
    vendor_.spare_codes = memory.take(count_ * keys_.bytes);
    vendor_.indices = order_;
    vendor_.temporary = nullptr;
    call_vendor();
    vendor_.temporary = memory.take(vendor_.temporary_bytes);
  }

  void run_vendor(const guard& allowed) {
    const auto coder = codec<u64>::of(*wanted_.format);
    convert_keys(launch_, keys_, vendor_.codes, count_, allowed, coder, order_);
    call_vendor();
    order_ = vendor_.indices;
    // Encoding an integer twice gives it back.
    if (moves_keys_ && !coder.is_float()) convert_keys(launch_, vendor_.codes, keys_, count_, allowed, coder);
  }

  void lay_out_merge_sort(arena& memory) {
    merge_sort::problem merged{count_, longest(), parts_.count == 1 && !parts_.offsets.exists()};
    if (merges_keys()) {
      merged.item_bytes = wanted_.comparison.carried_bytes;
      merged.writes_items = moves_keys_ && engine_writes_keys();
      merged.items = keys_.place.data;
      merged.payload_bytes = carried_ ? static_cast<u32>(carried_->bytes) : order_.bytes;
      merged.payloads = (carried_ ? carried_->place : order_.place).data;
      merged.numbers_payloads = !carried_;
    } else {
      merged.item_bytes = order_.bytes;
      merged.items_are_indices = merged.writes_items = true;
      merged.items = order_.place.data;
    }
    merges_ = merge_sort::lay_out(memory, merged, launch_.device->limits);
  }

  void run_comparison(const guard& allowed) const {
    const order_task task{launch_, wanted_.method, allowed, order_, group_spare_, merges_};
    if (wanted_.comparison.find != nullptr) return wanted_.comparison.find(wanted_.comparison.keys, task);
    const coded_keys keys{keys_, codec<u64>::of(*wanted_.format)};
    if constexpr (platform::has_vendor_sorts) {
      if (wanted_.method.vendor) return find_with_vendor_group(keys, task);
    }
    find_with_group(keys, task);
  }

  const sort_request& wanted_;
  const launcher& launch_;
  bool rows_;
  const raw_array& key_array_;
  integer_view keys_;
  bool moves_keys_;
  u64 count_;
  segments parts_;
  engine engine_;

  row_mover mover_;
  std::optional<field> carried_;
  std::vector<integer_view> orders_;  // The caller's.
  integer_view order_;                // The engine's; of 0 bytes if none is needed.
  bool borrows_order_ = false;
  sample_sort::counters* counts_ = nullptr;

  std::optional<sample_sort::plan> sample_sort_;
  integer_view staged_;
  vendor_buffers vendor_{};
  merge_sort::plan merges_{};
  std::byte* group_spare_ = nullptr;
};

}  // namespace

segments segments_of(const sort_request& wanted) {
  const raw_array& keys = wanted.call.arguments[0].array;
  if (wanted.kind == division::rows) return {{}, keys.extent[0], keys.extent[1]};
  if (wanted.kind != division::segments) return {{}, 1, keys.extent[0]};
  const argument& offsets = wanted.call.arguments[wanted.parts];
  return offsets.array.extent[0] == 0 ? segments{}
                                      : segments{integers_of(offsets, false), offsets.array.extent[0] - 1, 0};
}

std::unique_ptr<sort_plan> plan_sort(const sort_request& wanted, const launcher& launch, bool may_read_sources) {
  if (wanted.format == nullptr && !wanted.fields.list.empty()) return plan_tuple_sort(wanted, launch, may_read_sources);
  if (auto plan = may_read_sources ? plan_array_sort(wanted, launch, true) : nullptr) return plan;
  if (auto plan = plan_array_sort(wanted, launch, false)) return plan;
  return std::make_unique<plain_sort>(wanted, launch);
}

void sort(sort_request wanted) {
  if (needs_no_packing(wanted)) wanted.format = &wanted.fields.list[0].format;
  call_scope scope(wanted.call);
  std::unique_ptr<sort_plan> plan = plan_element_sort(wanted, scope.launch());
  if (!plan) plan = plan_sort(wanted, scope.launch(), true);
  execute_on_targets(scope, wanted, *plan);
}

}  // namespace psort::detail::gpu
