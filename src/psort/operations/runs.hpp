// The loop bodies with which the default of a fold (fold.hpp) finds the runs, folds them and writes where they lie.
#pragma once

#include <functional>
#include <psort/base/flat_view.hpp>
#include <psort/base/summation.hpp>

namespace psort::detail {

struct run_layout {
  integer_view heads_before;  // For each element, and for the end. The scan makes these from the marks.
  integer_view heads;         // The position of each run.
  u64 length;                 // Up to the end of the last segment.

  PSORT_FUNCTION bool is_head(u64 i) const { return heads_before.load(i + 1) != heads_before.load(i); }
  PSORT_FUNCTION u64 place_of(u64 i) const { return heads_before.load(i); }
};

struct list_head : run_layout {
  PSORT_FUNCTION void operator()(u64 i) const {
    if (is_head(i)) heads.store(heads_before.load(i), i);
  }
};

template <class Less>
struct mark_head : run_layout {
  Less less;
  u64 first;

  PSORT_FUNCTION void operator()(u64 i) const {
    heads_before.store(i, i < length && (i <= first || less(i - 1, i) || less(i, i - 1)) ? 1 : 0);
  }
};

struct mark_segment_head : run_layout {
  integer_view offsets;

  PSORT_FUNCTION void operator()(u64 s) const {
    if (offsets.load(s) < length) heads_before.store(offsets.load(s), 1);
  }
};

// What a fold writes besides the keys, the values and the count. Any of them may not exist.
struct run_outputs {
  integer_view offsets;
  integer_view starts;
  integer_view ids;
  integer_view order;  // Of the sort, for the ids.

  // `heads.place_of(i)` is the number of heads before position i.
  template <class Heads>
  PSORT_FUNCTION void write_offset(const Heads& heads, u64 s) const {
    offsets.store(s, heads.place_of(offsets.load(s)));
  }

  // For each position of the segments, and for their end.
  template <class Heads>
  PSORT_FUNCTION void write_position(const Heads& heads, u64 i, u64 end) const {
    const u64 before = heads.place_of(i);
    const u64 after = i < end ? heads.place_of(i + 1) : before + 1;
    if (starts.exists() && after != before) starts.store(before, i);
    if (ids.exists() && i < end) ids.store(order.exists() ? order.load(i) : i, after - 1);
  }
};

struct write_run_offset : run_layout {
  run_outputs outputs;

  PSORT_FUNCTION void operator()(u64 s) const { outputs.write_offset(*this, s); }
};

struct write_run_position : run_layout {
  run_outputs outputs;
  u64 first;

  PSORT_FUNCTION void operator()(u64 i) const { outputs.write_position(*this, first + i, length); }
};

inline constexpr u64 fold_chunk = 256;

// Without `runs`, an item folds the elements of one chunk. With `runs`, it folds the chunks of one run. A device has
// its own copy of the operator, and the host uses the caller's.
template <bool OnDevice, class Array, class Operator>
struct fold_pass : run_layout {
  Array values;
  mutable std::conditional_t<OnDevice, std::decay_t<Operator>, std::reference_wrapper<Operator>> combine;
  u64 runs;

  PSORT_FUNCTION void operator()([[maybe_unused]] u64 item) const {
    if constexpr (is_compiled_for<OnDevice>) {
      u64 head = runs > 0 ? heads.load(item) : item * fold_chunk;
      const u64 end = runs == 0 ? smaller(head + fold_chunk, length) : item + 1 < runs ? heads.load(item + 1) : length;
      const u64 step = runs > 0 ? fold_chunk : 1;
      for (u64 i = round_up(head + 1, step); i < end; i += step) {
        if (is_head(i)) head = i;
        for (std::size_t c = 0; c < values.components() && head != i; ++c)
          detail::fold_into(values.component(c)[head], values.component(c)[i], combine);
      }
    }
  }
};

// The same for a sum that rounds. Without `runs`, an item sums a chunk that has no head, and leaves the values as they
// are. With `runs`, it adds those sums to the two ends of one run.
template <bool OnDevice, class Array>
struct sum_pass : run_layout {
  using element = typename Array::element;
  using partial = partial_of<element, sum>;

  Array values;
  partial* chunk_sums;  // [component][chunk]
  u64 runs;

  PSORT_FUNCTION void operator()([[maybe_unused]] u64 item) const {
    if constexpr (is_compiled_for<OnDevice>) {
      const u64 first = runs > 0 ? heads.load(item) : item * fold_chunk;
      const u64 last = runs == 0 ? first + fold_chunk : item + 1 < runs ? heads.load(item + 1) : length;
      if (runs > 0 ? first + 1 == last : place_of(first) != place_of(last)) return;
      const u64 low = first / fold_chunk + 1;
      const u64 high = last / fold_chunk;
      for (std::size_t c = 0; c < values.components(); ++c) {
        const auto items = values.component(c);
        partial* sums = chunk_sums + c * (length / fold_chunk);
        held<partial> total(detail::fold_in_pairs<partial>(items, first, low < high ? low * fold_chunk : last));
        if (low < high)
          store_element(&total.value, sum{}(total.value, detail::fold_in_pairs<partial>(sums, low, high)));
        if (low < high && high * fold_chunk < last)
          store_element(&total.value,
                        sum{}(total.value, detail::fold_in_pairs<partial>(items, high * fold_chunk, last)));
        runs > 0 ? store_element(items.address(first), converted<element>(total.value))
                 : store_element(sums + item, total.value);
      }
    }
  }
};

}  // namespace psort::detail
