// The folds as a group runs them: their checks, the sort, and then one segment after another.
#pragma once

#include <psort/backends/group/fold.hpp>
#include <psort/backends/group/run_sort.hpp>
#include <psort/backends/group/select.hpp>
#include <psort/operations/fold.hpp>

namespace psort::detail::group {

template <class Scratch, class Fold>
PSORT_DEVICE void check_outputs([[maybe_unused]] Scratch memory, const Fold& fold) {
  const char* name = fold.name;
  const std::size_t length = fold.keys.array.size();
  [[maybe_unused]] const auto apart = [&]<class Other>([[maybe_unused]] const auto& array,
                                                       [[maybe_unused]] const Other& other) {
    if constexpr (requires { other.offsets; }) check_apart_from(name, array, other.offsets);
    if constexpr (requires { other.array; }) check_apart_from(name, array, other.array);
  };
  const auto check = [&]<class Output>([[maybe_unused]] const Output& output, [[maybe_unused]] const auto&... others) {
    if constexpr (!is_absent<Output>) {
      check_holds<typename Output::array_type::element>(name, length);
      fold.keys.apply([&](const auto&... parts) { check_apart_from(name, output.array, parts.array...); });
      (apart(output.array, others), ...);
    }
  };
  if constexpr (!is_absent<decltype(fold.count)>) check_single(name, fold.count.array);
  if constexpr (!is_absent<decltype(fold.starts)>) {
    require(fold.starts.array.size() > length, name, "the starts have length", fold.starts.array.size(),
            "but need at least", length + 1);
  }
  if constexpr (!is_absent<decltype(fold.ids)>) {
    check_extents(name, fold.keys.array, fold.ids.array);
    order_scatter<decltype(fold.ids.array)>::check(name, memory, fold.shape, fold.keys.array);
  }
  check(fold.count, fold.shape, fold.values, fold.starts, fold.ids);
  check(fold.starts, fold.shape, fold.values, fold.ids);
  check(fold.ids, fold.shape, fold.values);
}

// The first step of a fold. Its ids receive the order of the sort.
template <class Algorithm, bool Sorts, class Group, class Scratch, class Sort>
PSORT_DEVICE void sort_or_copy(const Group& group, [[maybe_unused]] Scratch memory, const Sort& sort) {
  if constexpr (Sorts) {
    group::run<Algorithm>(group, memory, sort);
  } else {
    sort.values.apply([&](const auto&... arrays) {
      check_sort(sort.name, group, whole_array{}, 0, sort.keys, arrays...);
      group.sync();
      (number(group, 0, arrays), ...);
      sort.keys.apply(
          [&](const auto&... parts) { copy_sources<division::whole>(group, {}, parts.array..., arrays...); });
      group.sync();
    });
  }
}

template <class Algorithm, class Group, class Scratch, bool Sorts, class Keys, class Values, class Count, class Starts,
          class Ids, class Shape>
PSORT_DEVICE void run(const Group& group, [[maybe_unused]] Scratch memory,
                      const fold_operation<Sorts, Keys, Values, Count, Starts, Ids, Shape>& operation) {
  if constexpr (division_of<Shape> == division::segments) group.sync();
  check_outputs(memory, operation);
  if constexpr (is_absent<Ids>) {
    sort_or_copy<Algorithm, Sorts>(group, memory, operation.sorting());
  } else {
    sort_or_copy<Algorithm, Sorts>(group, memory,
                                   operation.sorting(order_sink<typename Ids::array_type>{operation.ids.array}));
  }
  const auto note_start = [&]([[maybe_unused]] const fold_step& step) {
    if constexpr (!is_absent<Starts>) {
      if (step.begins_run) set_index(operation.starts.array, step.run, step.index);
    }
  };

  segment part{0, 0, 0};
  if constexpr (division_of<Shape> == division::segments)
    part.first = operation.shape.offsets.size() > 0 ? static_cast<std::size_t>(operation.shape.offsets[0]) : 0;
  const std::size_t first = part.first;
  std::size_t next = first;  // The place of the next run.
  PSORT_NO_UNROLL
  for (std::size_t p = 0; p < count_segments(operation.shape, operation.keys.array); ++p) {
    // The offset at which this segment began has been rewritten.
    const segment given = segment_at(operation.shape, operation.keys.array, p);
    part = {0, part.first + part.count, given.first + given.count - (part.first + part.count)};
    const std::size_t place = next;
    if constexpr (is_absent<Ids>) {
      next = fold_runs(group, operation.keys, operation.values, part, place, note_start);
    } else {
      const order_scatter ids(group, memory, operation.ids.array.slice(part.first, part.count), part.first);
      next = fold_runs(group, operation.keys, operation.values, part, place, [&](const fold_step& step) {
        note_start(step);
        ids.put(step.index - part.first, step.run - place);
      });
      ids.finish(group, place);
    }
    if constexpr (division_of<Shape> == division::segments) {
      group.sync();
      if (group.rank() == 0) set_index(operation.shape.offsets, p + 1, next);
      group.sync();
    }
  }
  *operation.result = next - first;
  if (group.rank() == 0) {
    note_start({part.first + part.count, next, true, true, true});
    if constexpr (!is_absent<Count>) set_index(operation.count.array, 0, next - first);
  }
  if constexpr (!is_absent<Count> || !is_absent<Starts>) group.sync();
}

}  // namespace psort::detail::group
