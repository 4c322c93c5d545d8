// One array (H), the distributions of D12 (HD), and the rows of a sparse matrix (HR).
#include "host/rows.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <memory>
#include <parallel/algorithm>
#include <psort/psort.hpp>
#include <random>
#include <utility>

#ifdef PSORT_HAS_HIGHWAY
#include <hwy/contrib/sort/vqsort.h>
#endif
#ifdef PSORT_BENCH_KOKKOS
#include <Kokkos_Core.hpp>
#include <Kokkos_Sort.hpp>
#endif

namespace bench {
namespace {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

// The median of as many runs as fit in about 10 ms, from 3 to 41; of one, if that takes over half a second.
template <class Restore, class Sort>
double median_of(const Restore& restore, const Sort& sort) {
  const auto once = [&] {
    restore();
    const auto start = std::chrono::steady_clock::now();
    sort();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  };
  std::vector<double> times{once()};
  const double runs = times[0] > 500 ? 1 : std::clamp(10 / times[0], 3.0, 41.0);
  while (times.size() < static_cast<std::size_t>(runs)) times.push_back(once());
  std::ranges::sort(times);
  return times[times.size() / 2];
}

// Keys with their positions as values, in segments. psort gets two arrays, and the peers one of pairs.
template <class Key>
struct host_input {
  using pair = std::pair<Key, u32>;

  std::vector<Key> keys;
  std::vector<int> offsets;
  std::vector<pair> expected = {};

  std::vector<pair> pairs() const {
    std::vector<pair> all(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) all[i] = {keys[i], static_cast<u32>(i)};
    return all;
  }

  template <class Sort>
  host_timing time_arrays(bool with_values, const Sort& sort) const {
    std::vector<Key> own(keys.size());
    std::vector<u32> values(with_values ? keys.size() : 0);
    const auto restore = [&] {
      std::ranges::copy(keys, own.begin());
      std::iota(values.begin(), values.end(), 0);
    };
    const double time = median_of(restore, [&] { sort(own, values); });
    return {time, std::ranges::equal(own, expected, {}, {}, &pair::first) &&
                      (!with_values || std::ranges::equal(values, expected, {}, {}, &pair::second))};
  }

  template <class Sort>
  host_timing time_pairs(const Sort& sort) const {
    const std::vector<pair> given = pairs();
    std::vector<pair> own(given.size());
    const double time = median_of([&] { std::ranges::copy(given, own.begin()); }, [&] { sort(own); });
    return {time, own == expected};
  }
};

template <class Key>
std::shared_ptr<const host_input<Key>> input_of(std::vector<Key> keys, std::vector<int> offsets) {
  host_input<Key> input{std::move(keys), std::move(offsets)};
  input.expected = input.pairs();
  const auto at = [&](std::size_t s) { return input.expected.begin() + input.offsets[s]; };
  for (std::size_t s = 0; s + 1 < input.offsets.size(); ++s) __gnu_parallel::sort(at(s), at(s + 1));
  return std::make_shared<host_input<Key>>(std::move(input));
}

constexpr const char* distributions[] = {"uniform", "sorted", "reversed", "equal",  "ten",
                                         "zipf",    "normal", "and4",     "outlier"};

template <class Key>
std::vector<Key> make_keys(std::string_view kind, std::size_t count) {
  std::mt19937_64 random(count);  // NOLINT(bugprone-random-generator-seed): the same input on every run
  std::normal_distribution<double> normal(0.5, 0.05);
  constexpr Key top = ~Key{0};
  std::vector<Key> keys(count);
  const auto fill = [&](std::string_view name, auto key_at) {
    for (std::size_t i = 0; i < count && kind == name; ++i) keys[i] = static_cast<Key>(key_at(i));
  };
  fill("uniform", [&](u64) { return random(); });
  fill("sorted", [&](u64 i) { return i * (top / count) + random() % (top / count); });
  fill("reversed", [&](u64 i) { return (count - 1 - i) * (top / count) + random() % (top / count); });
  fill("equal", [&](u64) { return 42; });
  fill("ten", [&](u64) { return random() % 10 + 1; });
  fill("zipf", [&](u64) { return std::pow(count, std::generate_canonical<double, 53>(random)); });
  fill("normal", [&](u64) { return normal(random) * static_cast<double>(top); });
  fill("and4", [&](u64) { return random() & random() & random() & random(); });  // NOLINT(misc-redundant-expression)
  fill("outlier", [&](u64 i) { return i == count / 3 ? top : random() >> 44; });
  return keys;
}

constexpr auto by_key = [](const auto& a, const auto& b) { return a.first < b.first; };

// `all_peers` adds those that are not the standard library's.
template <class Key>
std::vector<host_contender> one_array(const char* kind, std::size_t count, bool pairs, bool parallel, bool all_peers) {
  const auto input = input_of(make_keys<Key>(kind, count), {0, static_cast<int>(count)});
  std::vector<host_contender> entrants;
  const auto on_arrays = [&](const char* name, bool is_peer, auto sort) {
    entrants.push_back({name, is_peer, [=] { return input->time_arrays(pairs, sort); }});
  };
  const auto on_pairs = [&](const char* name, auto sort) {
    entrants.push_back({name, true, [=] { return input->time_pairs(sort); }});
  };
  if (pairs && parallel)
    on_pairs("gnu_parallel", [](auto& all) { __gnu_parallel::stable_sort(all.begin(), all.end(), by_key); });
  if (pairs && !parallel) on_pairs("std", [](auto& all) { std::stable_sort(all.begin(), all.end(), by_key); });
  if (!pairs && parallel)
    on_arrays("gnu_parallel", true, [](auto& keys, auto&) { __gnu_parallel::sort(keys.begin(), keys.end()); });
  if (!pairs && !parallel) on_arrays("std", true, [](auto& keys, auto&) { std::sort(keys.begin(), keys.end()); });
#ifdef PSORT_HAS_HIGHWAY
  if (all_peers && !pairs && !parallel) {
    on_arrays("vqsort", true, [](auto& keys, auto&) { hwy::Sorter()(keys.data(), keys.size(), hwy::SortAscending()); });
  }
#endif
#ifdef PSORT_BENCH_KOKKOS
  if (all_peers && !pairs && parallel) {
    on_arrays("kokkos", false,
              [](auto& keys, auto&) { Kokkos::sort(Kokkos::View<Key*, Kokkos::HostSpace>(keys.data(), keys.size())); });
  }
#endif
  static_cast<void>(all_peers);
  on_arrays("psort", false, [=](auto& keys, auto& values) {
    const auto sort = [&](const auto& policy) {
      pairs ? psort::sort_by_key(policy, keys, values) : psort::sort(policy, keys);
    };
    parallel ? sort(psort::par_host) : sort(psort::seq);
  });
  return entrants;
}

// Rows of `length`, or of Pareto lengths from 4 for 0. The columns of a row are distinct, so std::sort is right too.
std::vector<host_contender> matrix_rows(int length, bool pairs, bool sorted) {
  constexpr int count = 1 << 23;
  std::mt19937_64 random(length);  // NOLINT(bugprone-random-generator-seed): the same input on every run
  std::vector<u32> keys(count);
  std::vector<int> offsets{0};
  while (offsets.back() < count) {
    const double pareto = 4 / std::pow(1 - std::generate_canonical<double, 53>(random), 1 / 1.1);
    const int first = offsets.back();
    offsets.push_back(std::min(count, first + (length > 0 ? length : static_cast<int>(std::min(pareto, 1e6)))));
    for (int i = first; i < offsets.back(); ++i) keys[i] = (i > first ? keys[i - 1] : 0) + 1 + random() % 1000;
    if (!sorted) std::shuffle(keys.begin() + first, keys.begin() + offsets.back(), random);
  }
  const auto input = input_of(std::move(keys), std::move(offsets));
  const auto each_row = [input](auto& all, auto... compare) {
    const std::size_t rows = input->offsets.size() - 1;
#pragma omp parallel for schedule(dynamic, rows / 1024 + 1)
    for (std::size_t r = 0; r < rows; ++r)
      std::sort(all.begin() + input->offsets[r], all.begin() + input->offsets[r + 1], compare...);
  };
  const auto segmented = [=](auto& columns, auto& values) {
    pairs ? psort::segmented_sort(psort::par_host, input->offsets, columns, values)
          : psort::segmented_sort(psort::par_host, input->offsets, columns);
  };
  return {{"loop", true,
           [=] {
             return pairs ? input->time_pairs([&](auto& all) { each_row(all, by_key); })
                          : input->time_arrays(false, [&](auto& columns, auto&) { each_row(columns); });
           }},
          {"psort", false, [=] { return input->time_arrays(pairs, segmented); }}};
}

template <class Key>
void add_distributions(std::vector<host_row>& rows, bool pairs, bool parallel) {
  const std::string items =
      std::string(parallel ? "par/" : "seq/") + (sizeof(Key) == 4 ? "u32" : "u64") + (pairs ? "+u32/" : "/");
  for (const std::size_t count : {1 << 10, 1 << 12, 1 << 14, 1 << 16, 1 << 18, 1 << 20, 1 << 22, 1 << 26}) {
    for (const char* kind : distributions) {
      rows.push_back({(count > 1 << 22 ? "HL/" : "HD/") + items + std::to_string(count) + "/" + kind,
                      [=] { return one_array<Key>(kind, count, pairs, parallel, false); }});
    }
  }
}

}  // namespace

std::vector<host_row> host_rows() {
  std::vector<host_row> rows;
  for (const bool parallel : {false, true}) {
    for (const bool pairs : {false, true}) {
      rows.push_back({parallel ? (pairs ? "H4" : "H3") : (pairs ? "H2" : "H1"),
                      [=] { return one_array<u32>("uniform", 1 << 24, pairs, parallel, true); }});
      add_distributions<u32>(rows, pairs, parallel);
      add_distributions<u64>(rows, pairs, parallel);
    }
  }
  for (const bool sorted : {false, true}) {
    for (const bool pairs : {false, true}) {
      for (const int length : {3, 7, 27, 81, 1000, 100000, 0}) {
        rows.push_back({std::string("HR/") + (sorted ? "sorted/" : "shuffled/") + (pairs ? "pairs/" : "keys/") +
                            (length > 0 ? std::to_string(length) : "pareto"),
                        [=] { return matrix_rows(length, pairs, sorted); }});
      }
    }
  }
  return rows;
}

}  // namespace bench
