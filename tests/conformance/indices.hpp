// The conformance of what tells where elements go or lie: listed segments, argsort_rows, inverse_into, and the folds
// that rewrite offsets or give the starts and the ids of their runs.
#pragma once

#include "conformance/folds.hpp"

namespace test {

struct sort_listed {
  template <class Policy, class Bounds, class Keys, class Rows, class Places>
  PSORT_FUNCTION void operator()(const Policy& policy, Bounds begins, Bounds ends, Keys keys, Rows from, Rows to,
                                 Places places) const {
    psort::segmented_sort(policy, psort::segments(begins, ends), psort::descending(keys), psort::copy_into(from, to),
                          psort::inverse_into(places));
  }
};

struct order_rows {
  template <class Policy, class Keys, class Order>
  PSORT_FUNCTION void operator()(const Policy& policy, Keys keys, Order order, Order places) const {
    psort::argsort_rows(policy, keys, order);
    psort::sort_rows(policy, keys, psort::inverse_into(places));
  }
};

struct sum_segments {
  template <class Policy, class Indices, class Keys, class Values>
  PSORT_FUNCTION void operator()(const Policy& policy, Indices count, Indices offsets, Indices starts, Indices ids,
                                 Keys keys, Values values) const {
    psort::segmented_sort_reduce_by_key(policy, offsets, keys, values, psort::run_ids_into(ids),
                                        psort::count_into(count), psort::offsets_into(starts));
  }
};

struct sum_copied_segments {
  template <class Policy, class Indices, class Keys, class Values>
  PSORT_FUNCTION void operator()(const Policy& policy, Indices count, Indices offsets, Indices starts, Indices /*ids*/,
                                 Keys keys, Values from, Values to) const {
    psort::segmented_sort_reduce_by_key(policy, offsets, keys, psort::copy_into(from, to), psort::offsets_into(starts),
                                        psort::count_into(count));
  }
};

struct number_runs {
  template <class Policy, class Indices, class A, class B>
  PSORT_FUNCTION void operator()(const Policy& policy, Indices count, Indices /*offsets*/, Indices starts, Indices ids,
                                 A a, B b) const {
    psort::sort_unique(policy, pair_of(a, b), psort::offsets_into(starts), psort::run_ids_into(ids),
                       psort::count_into(count));
  }
};

// What lies between the last run and the end of the segments is unspecified.
template <class Backend, class Operation, class... Arrays>
void runs_agree(const Backend& backend, Operation operation, const std::vector<int>& offsets, u64 seed,
                const Arrays&... given) {
  const std::size_t n = std::max({given.extent[0]...});
  auto actual = std::tuple(array<int>({1}), array_of(offsets, layout_for(seed)), array<int>({n + 1 + seed % 2}),
                           array<int>({n}, layout_for(seed + 1)), given...);
  auto expected = actual;
  std::apply([&](auto&... arrays) { operation(psort::reference, arrays.on_host()...); }, expected);
  std::apply([&](auto&... arrays) { backend.run(operation, arrays...); }, actual);
  const std::size_t first = offsets.empty() ? 0 : offsets.front() + std::get<0>(expected).on_host().elements[0];
  [&]<std::size_t... I>(std::index_sequence<I...> /*all*/) {
    const auto specified = [&](auto& found, std::size_t argument) -> auto& {
      return argument < 4 || offsets.empty() ? found : found.cleared_from(first, offsets.back());
    };
    (require_same(I, specified(std::get<I>(actual), I), specified(std::get<I>(expected), I)), ...);
  }(std::make_index_sequence<4 + sizeof...(Arrays)>{});
}

// About two in three of the segments, shuffled unless the seed is odd.
inline std::array<array<int>, 2> some_segments(const std::vector<int>& offsets, u64 seed) {
  std::vector<int> begins;
  std::vector<int> ends;
  const std::vector<int> order = random_permutation<int>(std::max<std::size_t>(offsets.size(), 1) - 1, seed);
  for (std::size_t i = 0; i < order.size(); ++i) {
    const std::size_t s = seed % 2 == 1 ? i : order[i];
    if (mix(seed + s) % 3 == 0) continue;
    begins.push_back(offsets[s]);
    ends.push_back(offsets[s + 1]);
  }
  return {array_of(begins, layout_for(seed)), array_of(ends)};
}

// Rows of up to 64 keys, or for some seeds of up to 65, with many duplicates.
template <class Key, class Value, class Backend>
void short_rows_agree(const Backend& backend, std::size_t n, u64 seed) {
  std::vector<int> offsets{static_cast<int>(std::min<std::size_t>(n, seed % 3 * 37))};
  const u64 longest = mix(seed) % 8 == 0 ? 65 : 64;
  for (int end = 0; end <= static_cast<int>(n);
       end = offsets.back() + static_cast<int>(std::min(mix(seed + offsets.size()) % 90, longest))) {
    if (end >= offsets.back()) offsets.push_back(end);
  }
  std::vector<Key> keys = random_below<Key>(n, 1 + mix(seed + 1) % 60, seed);
  for (Key& key : keys) key -= 3;
  runs_agree(backend, sum_copied_segments{}, offsets, seed, array_of(keys),
             array_of(random_below<Value>(n, 1000, seed)), array<Value>({n}));
}

template <class Backend>
void check_indices(const Backend& backend) {
  // Past this length, a group needs scratch for indices of 32 bits.
  const std::size_t longest = std::min<std::size_t>(backend.longest, Backend::thorough ? 300001 : 65536);
  for_each_input(longest, [&](std::size_t n, distribution kind, u64 seed) {
    std::vector<int> offsets = sorted_copy(random_below<int>(mix(seed) % (n + 3) >> seed % 9, n + 1, seed));
    if (seed % 2 == 0 && offsets.size() > 1) offsets.back() = static_cast<int>(n);
    const auto keys = array_of(make_keys<int>(kind, n, seed), layout_for(seed + 2));
    const auto [begins, ends] = some_segments(offsets, seed);
    agree(backend, sort_listed{}, begins, ends, keys, array<short, 2>({n, 3}, layout_for(seed)),
          array<short, 2>({n, 3}), array<u64>({n}, layout_for(seed + 1)));
    runs_agree(backend, sum_segments{}, offsets, seed, keys, array_of(random_below<double>(n, 1000, seed)));
    if constexpr (Backend::thorough) {
      short_rows_agree<int, double>(backend, n, seed);
      short_rows_agree<u64, int>(backend, n, seed);
      runs_agree(backend, number_runs{}, {0, static_cast<int>(n)}, seed, keys,
                 array_of(random_below<short>(n, 3, seed)));
    }
    const std::size_t rows = n > 20000 ? 1 : mix(seed) % 4;
    agree(backend, order_rows{},
          array<int, 2>({rows, n}, layout_for(seed)).holding(make_keys<int>(kind, rows * n, seed)),
          array<u32, 2>({rows, n}), array<u32, 2>({rows, n}, layout_for(seed + 1)));
  });
}

}  // namespace test
