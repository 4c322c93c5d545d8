// Wrappers of keys that say which elements a sort covers, and how it lays out bins. They nest with all others.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <psort/backends/group/checks.hpp>
#include <psort/order.hpp>

namespace psort {
namespace detail {

template <unsigned Flag, class Keys>
PSORT_FUNCTION auto arranged(const Keys& keys) {
  static_assert((arrangement_of<Keys> & Flag) == 0,
                "psort: within, outside_last and interleaved may each stand only once.");
  if constexpr (arrangement_of<Keys> == 0) {
    return arranged_keys<Keys, Flag>{keys, {}};
  } else {
    return arranged_keys<typename Keys::bare_type, arrangement_of<Keys> | Flag>{keys.bare(), keys.asked};
  }
}

}  // namespace detail

// The call covers [begin, end) of the keys and of every value, which need only be that long. Orders and offsets count
// from the start of the array, and an order is written to [begin, end).
template <class Keys>
PSORT_FUNCTION auto within(Keys&& keys, std::ptrdiff_t begin, std::ptrdiff_t end) {
  if (begin < 0 || begin > end) detail::group::trap("within", "the begin", begin, "is not in 0 ..", end);
  auto made = detail::arranged<detail::arrangement::ranged>(detail::keys_of(keys));
  made.asked.begin = static_cast<std::size_t>(begin);
  made.asked.end = static_cast<std::size_t>(end);
  return made;
}

// A bin outside the range, such as -1, is no error. Those elements follow the last offset, in input order.
template <class Bins>
PSORT_FUNCTION auto outside_last(Bins&& bins) {
  return detail::arranged<detail::arrangement::keeps_outside>(detail::keys_of(bins));
}

// Within each `group` consecutive bins: the first element of each bin, then the second of each, and so on. The offsets
// are still the sums of the counts.
template <class Bins>
PSORT_FUNCTION auto interleaved(Bins&& bins, std::ptrdiff_t group) {
  if (group < 1) detail::group::trap("interleaved", "the group has", group, "bins, but needs at least", 1);
  auto made = detail::arranged<detail::arrangement::interleaves>(detail::keys_of(bins));
  made.asked.group = static_cast<std::size_t>(group);
  return made;
}

}  // namespace psort

#include <psort/base/epilogue.hpp>
