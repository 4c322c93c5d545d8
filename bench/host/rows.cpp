// One array (H1 to H6), `par` against `seq` (H8), the distributions of D12 (HD), and the rows of a sparse matrix
// (HR).
#include "host/rows.hpp"

#include <psort/psort.hpp>

#include "host/input.hpp"
#include "host/vqsort.hpp"

#ifdef PSORT_BENCH_IPS4O
#include <ips4o.hpp>
#endif
#ifdef PSORT_BENCH_KOKKOS
#include <Kokkos_Core.hpp>
#include <Kokkos_Sort.hpp>
#endif

namespace bench {
namespace {

// Times vqsort on each segment. `each_segment(sort)` calls `sort(begin, end)` for every one.
template <class Key, class EachSegment>
void add_vqsort(std::vector<host_contender>& entrants, const std::shared_ptr<const host_input<Key>>& input, bool pairs,
                const EachSegment& each_segment) {
  if constexpr (has_vqsort) {
    const auto measure = [=] {
      std::vector<packed_pair<Key>> packed(pairs ? input->keys.size() : 0);
      return input->time_arrays(pairs, [&](auto& keys, auto& values) {
        each_segment([&](std::size_t begin, std::size_t end) {
          pairs ? vqsort_pairs(keys.data() + begin, values.data() + begin, packed.data() + begin, end - begin)
                : vqsort(keys.data() + begin, end - begin);
        });
      });
    };
    entrants.push_back({"vqsort", true, measure});
  }
}

template <class Key>
std::vector<host_contender> one_array(const char* kind, std::size_t count, bool pairs, bool parallel,
                                      [[maybe_unused]] bool with_kokkos = false) {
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
  add_vqsort(entrants, input, pairs, [=](const auto& sort) { sort(0, count); });
#ifdef PSORT_BENCH_IPS4O
  // It is not stable, but the values are positions, and break the ties.
  const auto in_place = [=](auto& all) {
    parallel ? ips4o::parallel::sort(all.begin(), all.end()) : ips4o::sort(all.begin(), all.end());
  };
  pairs ? on_pairs("ips4o", in_place) : on_arrays("ips4o", true, [=](auto& keys, auto&) { in_place(keys); });
#endif
#ifdef PSORT_BENCH_KOKKOS
  if (with_kokkos && !pairs && parallel) {
    on_arrays("kokkos", false,
              [](auto& keys, auto&) { Kokkos::sort(Kokkos::View<Key*, Kokkos::HostSpace>(keys.data(), keys.size())); });
  }
#endif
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
  const auto each_segment = [input](const auto& sort) {
    const std::size_t rows = input->offsets.size() - 1;
#pragma omp parallel for schedule(dynamic, rows / 1024 + 1)
    for (std::size_t r = 0; r < rows; ++r) sort(input->offsets[r], input->offsets[r + 1]);
  };
  const auto each_row = [=](auto& all, auto... compare) {
    each_segment([&](int begin, int end) { std::sort(all.begin() + begin, all.begin() + end, compare...); });
  };
  const auto segmented = [=](auto& columns, auto& values) {
    pairs ? psort::segmented_sort(psort::par_host, input->offsets, columns, values)
          : psort::segmented_sort(psort::par_host, input->offsets, columns);
  };
  const auto loop = [=] {
    return pairs ? input->time_pairs([&](auto& all) { each_row(all, by_key); })
                 : input->time_arrays(false, [&](auto& columns, auto&) { each_row(columns); });
  };
  std::vector<host_contender> entrants{{"loop", true, loop}};
  add_vqsort(entrants, input, pairs, each_segment);
  entrants.push_back({"psort", false, [=] { return input->time_arrays(pairs, segmented); }});
  return entrants;
}

// A run sorts many different arrays of the length, one after another. That makes it long enough for the clock, and
// keeps the processor from learning the branches of one array.
std::vector<host_contender> par_against_seq(int length, bool pairs) {
  std::vector<int> offsets{0};
  while (offsets.back() < 1 << 17) offsets.push_back(offsets.back() + length);
  const auto input = input_of(make_keys<u32>("uniform", offsets.back()), offsets);
  const auto measure = [=](const auto& policy) {
    return input->time_arrays(pairs, [&](auto& keys, auto& values) {
      for (std::size_t first = 0; first < keys.size(); first += length) {
        const psort::host_span some_keys(keys.data() + first, length);
        pairs ? psort::sort_by_key(policy, some_keys, psort::host_span(values.data() + first, length))
              : psort::sort(policy, some_keys);
      }
    });
  };
  return {{"seq", true, [=] { return measure(psort::seq); }}, {"psort", false, [=] { return measure(psort::par); }}};
}

// This is H2 with vqsort as the only peer, where there is Highway.
std::vector<host_contender> pairs_against_vqsort() {
  std::vector<host_contender> entrants = one_array<u32>("uniform", 1 << 24, true, false);
  if (has_vqsort) std::erase_if(entrants, [](const host_contender& entrant) { return entrant.name == "std"; });
  return entrants;
}

// Structs of 16 bytes, by a comparator that looks at one member.
std::vector<host_contender> structs_by_comparator() {
  struct item {
    u32 key;
    u32 position;
    double mass;
  };
  constexpr int count = 1 << 24;
  const auto input = input_of(make_keys<u32>("uniform", count), {0, count});
  const auto precedes = [](const item& a, const item& b) { return a.key < b.key; };
  const auto measure = [input](const auto& sort) {
    std::vector<item> items(count);
    const auto restore = [&] {
      for (u32 i = 0; i < count; ++i) items[i] = {input->keys[i], i, 1.0};
    };
    const double time = median_of(restore, [&] { sort(items); });
    const auto as_pair = [](const item& own) { return std::pair{own.key, own.position}; };
    return host_timing{time, std::ranges::equal(items, input->expected, {}, as_pair)};
  };
  const auto peer = [=](auto& items) { __gnu_parallel::stable_sort(items.begin(), items.end(), precedes); };
  const auto own = [=](auto& items) { psort::sort(psort::par_host, psort::ordered_by(items, precedes)); };
  return {{"gnu_parallel", true, [=] { return measure(peer); }}, {"psort", false, [=] { return measure(own); }}};
}

template <class Key>
void add_distributions(std::vector<host_row>& rows, bool pairs, bool parallel) {
  const std::string items =
      std::string(parallel ? "par/" : "seq/") + (sizeof(Key) == 4 ? "u32" : "u64") + (pairs ? "+u32/" : "/");
  for (const std::size_t count : {1 << 10, 1 << 12, 1 << 14, 1 << 16, 1 << 18, 1 << 20, 1 << 22, 1 << 26}) {
    for (const char* kind : distributions) {
      rows.push_back({(count > 1 << 22 ? "HL/" : "HD/") + items + std::to_string(count) + "/" + kind,
                      [=] { return one_array<Key>(kind, count, pairs, parallel); }});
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
  rows.push_back({"H5", structs_by_comparator});
  rows.push_back({"H6", pairs_against_vqsort});
  add_time_steps(rows);
  for (const bool pairs : {false, true}) {
    for (const int length :
         {10, 30, 100, 300, 1000, 1024, 2000, 4000, 8000, 16384, 30000, 65536, 131072, 300000, 1000000}) {
      rows.push_back({(pairs ? "H8/u32+u32/" : "H8/u32/") + std::to_string(length),
                      [=] { return par_against_seq(length, pairs); }});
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
