// Folds runs of host data in place, in three steps:
//
// 1. Each thread marks the first element of each run in its share.
// 2. Each thread folds the runs that begin in its share into the front of their range.
// 3. One thread closes the gaps between the ranges.
//
// One thread folds a whole run, so even a sum that rounds does not depend on the number of threads.
#pragma once

#include <cstddef>
#include <cstring>
#include <psort/backends/host/team.hpp>
#include <psort/base/compare.hpp>
#include <psort/base/summation.hpp>
#include <utility>

namespace psort::detail::host {

template <class T>
void move_element(T& to, T& from) {
  if constexpr (bitwise<T>) {
    std::memmove(static_cast<void*>(&to), static_cast<const void*>(&from), sizeof(T));
  } else if (&to != &from) {
    to = std::move(from);
  }
}

// Folds the runs of [first, last) into the front of that range. Without an operator, a run keeps its first element.
template <class Array, class Operator = absent>
void fold_range(const Array& array, const bool* begins_run, std::size_t first, std::size_t last,
                [[maybe_unused]] Operator* combine = nullptr) {
  for (std::size_t c = 0; c < array.components(); ++c) {
    const auto items = array.component(c);
    for (std::size_t i = first, next = first; i < last; ++i) {
      if (begins_run[i]) {
        move_element(items[next++], items[i]);
      } else if constexpr (rounding_sum<typename Array::element, Operator>) {
        using element = typename Array::element;
        const std::size_t head = i - 1;  // It was copied to its place, and is still here too.
        while (i + 1 < last && !begins_run[i + 1]) ++i;
        const auto total = detail::fold_in_pairs<partial_of<element, sum>>(items, head, i + 1);
        store_element(items.address(next - 1), converted<element>(total));
      } else if constexpr (!is_absent<Operator>) {
        detail::fold_into(items[next - 1], items[i], *combine);
      }
    }
  }
}

template <class Array>
void move_down(const Array& array, std::size_t to, std::size_t from, std::size_t count) {
  for (std::size_t c = 0; c < array.components() && to != from; ++c) {
    const auto items = array.component(c);
    for (std::size_t i = 0; i < count; ++i) move_element(items[to + i], items[from + i]);
  }
}

// `memory` has a byte for each key. All comparisons come first, so a comparator that throws loses nothing.
template <class Keys, class Values>
std::size_t fold(thread_team all, std::byte* memory, const Keys& keys, [[maybe_unused]] const Values& values) {
  const std::size_t length = keys.array.size();
  const thread_team team = all.sized_for(length);
  auto* begins_run = reinterpret_cast<bool*>(memory);
  std::size_t starts[most_threads + 1];  // Where the first run of each share begins.
  std::size_t runs[most_threads];
  team.run(team.size(), [&](std::size_t part, int /*worker*/) {
    const auto precedes = [own = borrowed_keys(keys)](u64 i, u64 j) { return detail::precedes_at(own, i, j); };
    const std::size_t first = team.start(part, length);
    const std::size_t last = team.start(part + 1, length);
    std::size_t heads = 0;
    for (std::size_t i = first; i < last; ++i)
      heads += (begins_run[i] = i == 0 || precedes(i - 1, i) || precedes(i, i - 1)) ? 1 : 0;
    std::size_t start = first;
    while (heads > 0 && !begins_run[start]) ++start;
    runs[part] = heads;
    starts[part] = start;
  });
  starts[team.size()] = length;
  for (std::size_t part = team.size(); part-- > 0;) starts[part] = runs[part] > 0 ? starts[part] : starts[part + 1];

  team.run(team.size(), [&](std::size_t part, int /*worker*/) {
    keys.apply(
        [&](const auto&... parts) { (fold_range(parts.array, begins_run, starts[part], starts[part + 1]), ...); });
    if constexpr (!is_absent<Values>)
      fold_range(values.array, begins_run, starts[part], starts[part + 1], values.combine);
  });
  std::size_t count = 0;
  for (std::size_t part = 0; part < team.size(); count += runs[part++]) {
    keys.apply([&](const auto&... parts) { (move_down(parts.array, count, starts[part], runs[part]), ...); });
    if constexpr (!is_absent<Values>) move_down(values.array, count, starts[part], runs[part]);
  }
  return count;
}

}  // namespace psort::detail::host
