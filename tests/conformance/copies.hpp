// The conformance of copy_into. Whole storages are compared, so a write to a source or outside the segments shows too.
#pragma once

#include "conformance/folds.hpp"

namespace test {

template <class T, int Rank, space Where>
PSORT_FUNCTION view<const T, Rank, Where> constant_view(const view<T, Rank, Where>& given) {
  return {psort::detail::read_only(given.elements)};
}

// A value that stays in place stands between two copied ones, of which the last has the keys as its source.
struct sort_copies {
  template <class Policy, class Keys, class Rows, class Value>
  PSORT_FUNCTION void operator()(const Policy& policy, Keys keys, Keys sorted, Rows rows, Rows moved, Value value,
                                 Keys again) const {
    sort_by_key(policy, psort::descending(psort::copy_into(constant_view(keys), sorted)),
                psort::copy_into(constant_view(rows), moved), value, psort::copy_into(keys, again));
  }
};

struct sort_copied_segments {
  template <class Policy, class Offsets, class Keys>
  PSORT_FUNCTION void operator()(const Policy& policy, Offsets offsets, Keys keys, Keys sorted, Keys from,
                                 Keys to) const {
    segmented_sort(policy, offsets, psort::copy_into(keys, sorted), psort::copy_into(from, to));
  }
};

// The first part of the keys stays in place.
struct sort_copied_rows {
  template <class Policy, class Keys, class Values>
  PSORT_FUNCTION void operator()(const Policy& policy, Keys first, Keys second, Keys sorted, Values from,
                                 Values to) const {
    sort_rows(policy, psort::lexicographic(first, psort::copy_into(second, sorted)), psort::copy_into(from, to));
  }
};

struct bin_copies {
  template <class Policy, class Bins, class Rows>
  PSORT_FUNCTION void operator()(const Policy& policy, Bins starts, Bins bins, Bins sorted, Rows from, Rows to) const {
    bin_by_key(policy, starts, psort::copy_into(constant_view(bins), sorted), psort::copy_into(from, to));
  }
};

struct permute_copies {
  template <class Policy, class Order, class Rows>
  PSORT_FUNCTION void operator()(const Policy& policy, Order order, Rows from, Rows to, Order value) const {
    permute(policy, order, psort::copy_into(from, to), value);
  }
};

template <bool Sorts>
struct sum_copies {
  template <class Policy, class Array>
  PSORT_FUNCTION void operator()(const Policy& policy, Array count, Array keys, Array distinct, Array values,
                                 Array sums) const {
    if constexpr (Sorts) {
      sort_reduce_by_key(policy, psort::copy_into(keys, distinct), psort::copy_into(values, sums),
                         psort::count_into(count));
    } else {
      reduce_by_key(policy, psort::copy_into(keys, distinct), psort::copy_into(values, sums), psort::count_into(count));
    }
  }
};

// Arrays of one type begin with the same noise, so a source needs contents of its own.
template <int Rank>
array<int, Rank> source_array(std::array<std::size_t, Rank> extents, u64 limit, u64 seed) {
  std::size_t count = 1;
  for (const std::size_t extent : extents) count *= extent;
  return array<int, Rank>(extents, layout_for(seed)).holding(random_below<int>(count, limit, seed));
}

template <class Backend>
void check_copies(const Backend& backend) {
  u64 seed = 0;
  const auto target = [&](auto... extents) {
    return array<int, sizeof...(extents)>({static_cast<std::size_t>(extents)...}, layout_for(++seed));
  };
  const auto source = [&](u64 limit, auto... extents) {
    return source_array<sizeof...(extents)>({static_cast<std::size_t>(extents)...}, limit, ++seed);
  };
  for (const std::size_t wanted : {0, 1, 7, 33, 300, 2000, 20000}) {
    const std::size_t n = std::min(wanted, backend.longest);
    CAPTURE(n);
    agree(backend, sort_copies{}, source(50, n), target(n), source(999, n, 3), target(n, 3), source(999, n), target(n));
    agree(backend, bin_copies{}, target(10), source(9, n), target(n), source(999, n, 3), target(n, 3));
    const std::size_t few = std::min(n, backend.longest_permute);
    agree(backend, permute_copies{}, array_of(random_permutation<int>(few, seed)), source(999, few, 3), target(few, 3),
          source(999, few));
    const std::size_t row = n / 3;
    agree(backend, sort_copied_rows{}, source(3, 3, row), source(50, 3, row), target(3, row), source(999, 3, row, 2),
          target(3, row, 2));
    fold_agrees(backend, sum_copies<true>{}, source(50, n), target(n), source(999, n), target(n));
    fold_agrees(backend, sum_copies<false>{}, source(2, n), target(n), source(999, n), target(n));

    // Equal keys are sorted already, and must be copied all the same.
    const auto offsets = array_of<int>({2, 2, 3, 9, 40, 40 + static_cast<int>(n)});
    for (const u64 limit : {1, 50}) {
      agree(backend, sort_copied_segments{}, offsets, source(limit, n + 43), target(n + 43), source(999, n + 43),
            target(n + 43));
    }
    if (n == backend.longest) break;
  }
  for (const std::vector<int>& none : std::vector<std::vector<int>>{{}, {2}, {3, 3}})
    agree(backend, sort_copied_segments{}, array_of(none), source(50, 5), target(5), source(999, 5), target(5));
}

}  // namespace test
