// The operation behind merge_runs. Runs that are in order merge to what a stable sort of them all gives, so it is a
// sort whose shape is `merged_runs`. The default checks the runs, and then sorts their range as one segment.
#pragma once

#include <psort/operations/is_sorted.hpp>
#include <psort/operations/sort.hpp>

namespace psort::detail {

template <class Offsets, class Keys, class... Values>
using merge_operation = sort_operation<merged_runs<Offsets>, Keys, Values...>;

struct has_no_descent {
  integer_view found;

  PSORT_FUNCTION fault operator()(u64 /*only*/) const {
    return found.load(0) == 0 ? fault{} : run_out_of_order(found.load(0));
  }
};

// Writes the two offsets of one segment that covers all of `parts`.
struct write_outer_offsets {
  segments parts;
  integer_view to;

  PSORT_FUNCTION void operator()(u64 i) const { to.store(i, parts.start(i * parts.count)); }
};

template <backend_type Backend, class Offsets, class Keys, class... Values>
void run_shape_default(Backend& backend, const merge_operation<Offsets, Keys, Values...>& operation) {
  const auto unsorted = detail::source_keys(operation.keys);
  const auto less = detail::comparer_for(backend, unsorted, unsorted);
  const segments runs = segments_in(each_segment<Offsets>{operation.shape.offsets}, operation.keys.array);
  const auto lay_out = [&](arena& memory) {
    const auto numbers = take_span<u64>(memory, 3);  // The segment, and then the descent.
    return std::pair(integers_in(numbers), detail::plan_step(backend, memory, operation.over(numbers.slice(0, 2))));
  };
  backend.with_memory(lay_out, [&](const auto& memory) {
    const auto& [numbers, sort] = memory;
    if (operation.shape.offsets.size() == 0) return;
    backend.for_each(3, fill_integers{numbers, 0});
    operation.check_contents(backend);
    if (!operation.shape.is_trusted) backend.for_each(operation.length(), find_descent{less, runs, numbers.from(2)});
    backend.check(1, has_no_descent{numbers.from(2)});
    backend.for_each(2, write_outer_offsets{runs, numbers});
    sort.run(backend);
  });
}

}  // namespace psort::detail
