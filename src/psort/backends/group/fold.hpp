// Folds runs of equal keys in place. The group goes through the array in rounds, in which each member has one element:
//
// 1. Each member finds out whether its key begins a run, and a scan of those flags numbers the runs.
// 2. The last run of a round may go on, so it stays as it is until its end is known. The group then folds it by itself.
// 3. A segmented scan (Blelloch, "Prefix Sums and Their Applications", 1990) folds the runs that lie within the round,
//    and the last member of each writes the result to the run's place.
// 4. The first key of each run moves to the run's place.
//
// A run's place never lies after its first element, so a round overwrites only elements that have been read.
#pragma once

#include <cstddef>
#include <psort/backends/group/reader.hpp>
#include <psort/backends/group/scan.hpp>
#include <psort/backends/group/words.hpp>
#include <psort/base/flat_view.hpp>
#include <psort/base/summation.hpp>

namespace psort::detail::group {

// The element that a member has in one round.
struct fold_step {
  std::size_t index;
  std::size_t run;
  bool exists;
  bool begins_run;
  bool writes;  // The element is the last of a run that lies within the round.
};

// How many of some members begin a run, and the ranks of the first and the last of those. One word holds all three.
struct round_heads {
  u32 bits;

  PSORT_DEVICE static packed_item<1> of(u32 count, u32 first, u32 last) { return {{count << 20 | first << 10 | last}}; }
  PSORT_DEVICE u32 count() const { return bits >> 20; }
  PSORT_DEVICE u32 first() const { return bits >> 10 & 1023; }
  PSORT_DEVICE u32 last() const { return bits & 1023; }

  struct joining {
    PSORT_DEVICE packed_item<1> operator()(const packed_item<1>& earlier, const packed_item<1>& later) const {
      const round_heads a{earlier.word[0]};
      const round_heads b{later.word[0]};
      return of(a.count() + b.count(), (a.count() > 0 ? a : b).first(), (b.count() > 0 ? b : a).last());
    }
  };
};

template <class Group, class Array>
PSORT_DEVICE void keep_heads(const Group& group, const fold_step& step, const Array& array) {
  const words_in<Array> all{array};
  PSORT_NO_UNROLL
  for (std::size_t w = 0; w < all.count(); ++w) {
    const auto word = step.begins_run ? all[w].load(step.index) : 0;
    group.sync();
    if (step.begins_run) all[w].store(step.run, word);
  }
}

// Folds one run into its place. Each member takes a share of a long one.
template <class Group, class Values>
PSORT_DEVICE void fold_run(const Group& group, const Values& values, range run, std::size_t place) {
  using element = typename Values::element;
  using partial = partial_of<element, typename Values::operator_type>;
  using part = partial_fold<partial>;
  const typename part::template joining<typename Values::operator_type> join{*values.combine};
  const bool is_shared = Group::usual_size != 1 && run.size() > pairwise_leaf;
  const u64 share = is_shared ? divide_up(run.size(), group.size()) : run.size();
  const u64 first = smaller(run.first + group.rank() * share, run.last);
  const u64 last = smaller(first + share, run.last);
  PSORT_NO_UNROLL
  for (std::size_t c = 0; c < values.array.components() && run.size() > 0; ++c) {
    const auto items = values.array.component(c);
    typename part::type own{};
    if constexpr (has_rounding_sum<Values>) {
      if (first < last) own = part::of(0, detail::fold_in_pairs<partial>(items, first, last));
    } else {
      PSORT_NO_UNROLL
      for (u64 i = first; i < last; ++i) own = join(own, part::of(0, items[i]));
    }
    if (is_shared) {
      own = group::scan(group, own, join).total;
      group.sync();
    }
    if (group.rank() == 0) store_element(items.address(place), converted<element>(part::value(own)));
  }
}

template <class Group, class Values>
PSORT_DEVICE void fold_within_round(const Group& group, const fold_step& step, const Values& values) {
  using element = typename Values::element;
  using partial = partial_of<element, typename Values::operator_type>;
  using part = partial_fold<partial>;
  const typename part::template joining<typename Values::operator_type> join{*values.combine};
  PSORT_NO_UNROLL
  for (std::size_t c = 0; c < values.array.components(); ++c) {
    const auto items = values.array.component(c);
    typename part::type own{};
    if (step.exists) own = part::of(step.begins_run ? 1 : 0, converted<partial>(items[step.index]));
    own = group::scan(group, own, join).inclusive;
    group.sync();
    if (step.writes) store_element(items.address(step.run), converted<element>(part::value(own)));
  }
}

// Folds one segment to the places from `runs` on, and returns the place after its last run. It calls `note(step)` for
// each element. The caller synchronises before. The next round still needs the last key of this one, which is
// overwritten only with itself.
template <class Group, class Keys, class Values, class Note>
PSORT_DEVICE std::size_t fold_runs(const Group& group, const Keys& keys, [[maybe_unused]] const Values& values,
                                   const segment& part, std::size_t runs, const Note& note) {
  const keys_at<Keys> source(keys);
  const std::size_t length = part.first + part.count;
  [[maybe_unused]] std::size_t open = part.first;  // Where the run begins that has not been folded yet.
  PSORT_NO_UNROLL
  for (std::size_t first = part.first; first < length; first += group.size()) {
    const std::size_t i = first + group.rank();
    const bool exists = i < length;
    const bool begins = exists && (i == part.first || differ_at(source, i - 1, i));
    const scanned<1> counted =
        group::scan(group, round_heads::of(begins ? 1 : 0, group.rank(), group.rank()), round_heads::joining{});
    const u32 so_far = round_heads{counted.inclusive.word[0]}.count();
    const round_heads heads{counted.total.word[0]};
    fold_step step{i, runs + so_far - 1, exists, begins, false};
    PSORT_ASSERT(!exists || step.run <= i);
    if (exists) note(step);
    if constexpr (!is_absent<Values>) {
      if (heads.count() > 0) {
        fold_run(group, values, {open, first + heads.first()}, runs - 1);
        open = first + heads.last();
      }
      if (Group::usual_size != 1 && heads.count() > 1) {
        const bool is_inside = so_far > 0 && group.rank() < heads.last();
        if constexpr (keys_at<Keys>::built_in) {
          step.writes = is_inside && differ_at(source, i, i + 1);
        } else {  // A comparator might answer differently if it were asked again.
          const u32 next = smaller(group.rank() + 1, group.size() - 1);
          step.writes = item_of_member(group, packed_item<1>{{begins ? 1U : 0U}}, next).word[0] != 0 && is_inside;
        }
        fold_within_round(group, step, values);
      }
    }
    keys.apply([&](const auto&... parts) { (keep_heads(group, step, parts.array), ...); });
    group.sync();
    runs += heads.count();
  }
  if constexpr (!is_absent<Values>) {
    fold_run(group, values, {open, length}, runs - 1);
    group.sync();
  }
  return runs;
}

}  // namespace psort::detail::group
