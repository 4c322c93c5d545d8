// A sort as its planner sees it: the operands by name, whether they are the caller's or temporary.
#pragma once

#include <psort/backends/gpu/plan/checks.hpp>
#include <psort/backends/gpu/plan/plan.hpp>
#include <psort/backends/gpu/plan/route.hpp>
#include <vector>

namespace psort::detail::gpu {

struct operand {
  raw_array from;
  raw_array to;  // The same, if it changes in place. It does not exist if the array is only read.
};

operand operand_of(const argument& item);

struct sort_problem {
  sorter method;
  division kind;
  segments parts;
  u64 count;
  std::size_t bound;  // Of at_most.

  std::vector<operand> keys;  // One for each part.
  // The keys are described by one of these three.
  key_format format = {};  // It has 0 bytes unless they are one array of scalars.
  key_fields fields = {};
  order_kernels comparison = {};

  std::vector<operand> values = {};
  std::vector<integer_view> orders = {};
  integer_view starts = {};  // Of the bins.
  u64 bins = 0;
  bool keeps_outside = false;  // The keys may then also be `bins`.
  u64 origin = 0;              // Only for messages: the plan of the whole call adds it to the results.
  // As in key_fields. If `raw_keys` exist, a stage must still make the keys from them.
  u64 ceiling = no_ceiling;
  integer_view raw_keys = {};
  u8 first_bin = 0;             // What stands among the keys for bin 0.
  decision* decided = nullptr;  // If it is set, the plan leaves the verdict on the bins there.

  bool drops_keys = false;    // The keys are temporary, and need not end up in order.
  bool numbers_flat = false;  // An order of rows receives flat indices instead of indices within each row.
  const u32* skip = nullptr;  // The verdict of an outer plan, which has checked any offsets.
  bool is_often_skipped = false;

  bool in_rows() const { return kind == division::rows; }
  bool is_whole() const { return !parts.offsets.exists() && parts.count == 1; }
  bool has_gaps() const { return parts.ends.exists(); }
  bool writes_keys() const { return keys[0].to.exists(); }
  bool is_own_method() const { return method.who == scope::device && !(method.vendor && platform::has_vendor_sorts); }

  u64 bin_limit() const { return bins + (keeps_outside ? 1 : 0); }
  index_check bin_check(const fault_report& report) const {
    return {report, bin_limit(), fault_kind::bin_outside, nullptr, origin};
  }

  integer_view integers(const raw_array& array) const {
    return {flat_view_of(array, in_rows()), static_cast<int>(array.element_bytes), format.is_signed};
  }

  // Whether the keys must be changed before a method can take them.
  bool adjusts_keys() const { return ceiling != no_ceiling || first_bin > 0; }

  // The same sort by other keys, which are one array of scalars.
  sort_problem by(const operand& scalars, const key_format& their_format) const;
};

sort_problem problem_of(const sort_request& wanted);

// A dense temporary array that changes in place.
operand array_at(std::byte* data, std::size_t rows, std::size_t columns, std::size_t element_bytes);
inline operand take_array(arena& memory, std::size_t rows, std::size_t columns, std::size_t element_bytes) {
  return array_at(memory.take(rows * columns * element_bytes), rows, columns, element_bytes);
}

// The planners. The memory that they take is free again afterwards.
void plan_sort(plan& made, const sort_problem& given);
// Also interleaves the bins of a group, and counts orders and offsets from the origin.
void plan_arranged_sort(plan& made, const sort_problem& given, u64 group);
// Returns false, and adds nothing, if the sort is not one that can do with the room that is left.
bool try_lean_sort(plan& made, const sort_problem& given);
// Returns false, and adds nothing, unless the sort has rows that lie across the memory.
bool try_transposed_sort(plan& made, const sort_problem& given);
// For built-in keys other than one array of scalars.
void plan_packed_sort(plan& made, const sort_problem& given);
// For one array of scalars, or of structures that move whole, which `is_long_array`.
void plan_long_array(plan& made, const sort_problem& given);
bool is_long_array(const plan& made, const sort_problem& given);

}  // namespace psort::detail::gpu
