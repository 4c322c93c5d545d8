// Folds runs of equal keys in place. The group goes through the array in rounds, in which each member has one element:
//
// 1. Each member finds out whether its key begins a run, and a scan of those flags numbers the runs.
// 2. A segmented scan (Blelloch, "Prefix Sums and Their Applications", 1990) folds the values of each run, and the last
//    member of a run writes the result to the run's place.
// 3. The first key of each run moves to the run's place.
//
// A run's place never lies after its first element, so a round overwrites only elements that have been read.
#pragma once

#include <cstddef>
#include <psort/backends/group/reader.hpp>
#include <psort/backends/group/scan.hpp>
#include <psort/backends/group/words.hpp>
#include <psort/base/folding.hpp>

namespace psort::detail::group {

// The element that a member has in one round.
struct fold_step {
  std::size_t index;
  std::size_t run;
  bool exists;
  bool begins_run;
  bool writes;  // The element is the last of its run or of the round.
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

// If a run began in an earlier round, its place holds the fold of its earlier elements.
template <class Group, class Values>
PSORT_DEVICE void fold_round(const Group& group, const fold_step& step, const Values& values) {
  using element = typename Values::element;
  using part = partial_fold<element>;
  const typename part::template joining<typename Values::operator_type> join{*values.combine};
  PSORT_NO_UNROLL
  for (std::size_t c = 0; c < values.array.components(); ++c) {
    const auto items = values.array.component(c);
    typename part::type own{};
    if (step.exists) own = part::of(step.begins_run ? 1 : 0, items[step.index]);
    if (group.rank() == 0 && !step.begins_run) own = join(part::of(0, items[step.run]), own);
    own = group::scan(group, own, join).inclusive;
    group.sync();
    if (step.writes) store_element(items.address(step.run), part::value(own));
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
  PSORT_NO_UNROLL
  for (std::size_t first = part.first; first < length; first += group.size()) {
    const std::size_t i = first + group.rank();
    const bool exists = i < length;
    const bool begins = exists && (i == part.first || differ_at(source, i - 1, i));
    const scanned<2> heads = scan_count(group, begins ? 1 : 0);
    fold_step step{i, runs + heads.inclusive.pair(0) - 1, exists, begins, false};
    PSORT_ASSERT(!exists || step.run <= i);
    if (exists) note(step);
    if constexpr (!is_absent<Values>) {
      const bool ends_round = i + 1 == length || group.rank() + 1 == group.size();
      if constexpr (keys_at<Keys>::built_in) {
        step.writes = exists && (ends_round || differ_at(source, i, i + 1));
      } else {  // A comparator might answer differently if it were asked again.
        const u32 next = smaller(group.rank() + 1, group.size() - 1);
        const bool next_begins = item_of_member(group, packed_item<1>{{begins ? 1U : 0U}}, next).word[0] != 0;
        step.writes = exists && (ends_round || next_begins);
      }
      fold_round(group, step, values);
    }
    keys.apply([&](const auto&... parts) { (keep_heads(group, step, parts.array), ...); });
    group.sync();
    runs += heads.total.pair(0);
  }
  return runs;
}

}  // namespace psort::detail::group
