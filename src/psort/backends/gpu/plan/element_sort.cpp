// The sort of one long array of 16-byte structures by a member of 4 bytes. To gather such elements by an order takes as
// long as three passes over them, so the radix sort moves them whole. As in array_sort.cpp, the device first looks
// whether they are nearly in order, and only then copies their keys out for the split sort.
#include <optional>
#include <psort/backends/gpu/keys/words.hpp>
#include <psort/backends/gpu/merge/split/split_sort.hpp>
#include <psort/backends/gpu/plan/sort_plan.hpp>
#include <psort/backends/gpu/plan/survey.hpp>

namespace psort::detail::gpu {
namespace {

using radix_sort::element;

class element_sort final : public sort_plan {
 public:
  element_sort(const sort_request& wanted, const launcher& launch, const raw_array& from)
      : wanted_(wanted),
        launch_(launch),
        member_(wanted.fields.list[0]),
        elements_{flat_view_of(from, false), flat_view_of(wanted.call.arguments[0].array, false), sizeof(element)},
        count_(from.extent[0]) {}

  void lay_out(arena& memory) override {
    survey_ = survey_for(wanted_, member_.format, keys_in(elements_.place), memory);
    survey_.totals = memory.take<radix_sort::counters>(1);
    const std::size_t mark = memory.mark();
    radix_sort_.emplace(launch_, member_, count_, survey_.totals, memory);
    survey_.has_element_leaves = radix_sort_->suits_prefix();
    memory.rewind(mark);
    if (!may_split(wanted_, launch_, count_ * 3 * sizeof(element))) return;
    copied_keys_ = take_integers(memory, count_, sizeof(u32));
    survey_.split.keys = copied_keys_.place.data;
    split_sort_.emplace(launch_, split_sort::problem{member_.format, {elements_}, {}}, survey_.split, memory);
    survey_.split = split_sort_->to_prepare();
  }

  void run(call_scope& scope, const u32* skip) override {
    split_sort::gates* gate = survey_.split.gate;
    const bool has_bins = wanted_.kind == division::bins;
    const fault_report report = survey(scope, survey_, skip, has_bins);
    if (split_sort_) {
      pack_word(launch_, words_of_keys(wanted_, !elements_.is_in_place())[0], copied_keys_, count_,
                {&gate->split, {{}, 1, count_}});
      split_sort_->run_split();
      split_sort_->run_merge();
    }
    if (has_bins) check_bins(launch_, report, survey_.keys, survey_.split);
    if (radix_sort_)
      radix_sort_->run({elements_.place.data, nullptr}, {elements_.target.data, nullptr}, &gate->radix_sort);
    if (radix_sort_ && survey_.has_element_leaves)
      radix_sort_->finish_elements(&gate->sample_sort, &gate->all_digits, &gate->counts);
    if (has_bins) search_starts(launch_, keys_in(elements_.target), survey_.split);
  }

  bool reads_sources() const override { return !elements_.is_in_place(); }

 private:
  integer_view keys_in(const flat_view& elements) const {
    return {{elements.data + member_.offset, elements.stride}, sizeof(u32), member_.format.is_signed};
  }

  const sort_request& wanted_;
  const launcher& launch_;
  key_field member_;
  field elements_;
  u64 count_;

  survey_task survey_{};
  integer_view copied_keys_;
  std::optional<split_sort::plan> split_sort_;
  std::optional<radix_sort::plan> radix_sort_;
};

bool is_array_of_elements(const raw_array& array) {
  return array.data != nullptr && array.element_bytes == sizeof(element) && array.stride[0] == sizeof(element) &&
         reinterpret_cast<std::uintptr_t>(array.data) % alignof(element) == 0;
}

}  // namespace

std::unique_ptr<sort_plan> plan_element_sort(const sort_request& wanted, const launcher& launch) {
  const std::span<const argument> arguments = wanted.call.arguments;
  const key_fields& keys = wanted.fields;
  const raw_array& from = arguments[0].source.exists() ? arguments[0].source : arguments[0].array;
  const tuning& limits = launch.device->limits;
  if (!is_long_array(wanted, launch) || arguments.size() != (wanted.kind == division::bins ? 2 : 1) ||
      arguments[0].purpose != role::keys || !is_array_of_elements(from) || !is_array_of_elements(arguments[0].array) ||
      keys.list.size() != 1 || keys.pack != nullptr || keys.list[0].format.bytes != sizeof(u32) ||
      keys.list[0].format.ignored != 0 || keys.list[0].offset % sizeof(u32) != 0 || limits.radix_threads == 0 ||
      from.extent[0] * sizeof(element) < limits.least_weight_for_radix) {
    return nullptr;
  }
  auto plan = std::make_unique<element_sort>(wanted, launch, from);
  if (bytes_for([&](arena& memory) { plan->lay_out(memory); }) > memory_limit(wanted.call.memory)) return nullptr;
  return plan;
}

}  // namespace psort::detail::gpu
