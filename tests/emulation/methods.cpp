// Inputs made to reach the methods that the conformance suite's short arrays do not.
#include <climits>
#include <limits>

#include <psort/backends/gpu/select/planning.hpp>
#include "conformance/methods.hpp"
#include "emulation/device.hpp"

namespace {

using namespace test;

const emulated_device<false> small{SIZE_MAX};
const emulated_device<false> wide{SIZE_MAX, gpu::emulated::wide_device};

// Calls `visit(distribution, seed)`.
template <class Visit>
void for_each_distribution(Visit visit) {
  for (u64 seed = 0; seed < distributions; ++seed) {
    CAPTURE(seed);
    psort::detail::sampling_seed = seed;
    visit(static_cast<distribution>(seed), seed);
  }
}

}  // namespace

TEST_CASE_TEMPLATE("partitions of several levels", Key, u32, double) {
  for_each_distribution([](distribution kind, u64 seed) {
    const std::size_t n = 170000 + seed;
    const auto keys = array_of(make_keys<Key>(kind, n, seed));
    (seed + sizeof(Key) / 4) % 2 == 0 ? agree(small, sort_all<>{}, keys)
                                      : agree(small, sort_all<>{}, keys, array<u32>({n}));
  });
}

TEST_CASE_TEMPLATE("blocks of 512 threads", Key, int, float, u64) {
  for_each_distribution([](distribution kind, u64 seed) {
    const std::size_t n = 9001 + 2500 * seed;
    const auto keys = array_of(make_keys<Key>(kind, n, seed));
    agree(wide, sort_all<>{}, keys);
    agree(wide, sort_all<>{}, keys, array<u64>({n}));
  });
}

TEST_CASE_TEMPLATE("copies of wide keys in segments of every class", Key, int, double) {
  const auto offsets = array_of(std::vector<int>{0, 300, 1388, 3000, 7352, 16056, 25000});
  for (u64 copies = 2; copies < 25000; copies *= 2) {
    CAPTURE(copies);
    psort::detail::sampling_seed = copies;
    // Neighbouring values differ only in bits that an abbreviation drops.
    std::vector<Key> keys = make_keys<Key>(distribution::clusters, 25000, copies);
    const std::vector<u32> sources = random_below<u32>(keys.size(), keys.size() / copies + 1, 1);
    const std::vector<Key> values = keys;
    for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = values[sources[i]];
    agree(wide, sort_segments{}, offsets, array_of(keys), array<u32>({keys.size()}));
  }
}

TEST_CASE_TEMPLATE("leaves of floats that are spread by value", Key, float, double) {
  check_floats_by_value<Key>(wide);
}

TEST_CASE("a few wide rows, which move in slices") {
  check_wide_rows(small, 3000);
  agree(small, apply_order{}, array_of(random_permutation<int>(1100, 1)), array<double, 2>({1100, 2000}));
}

TEST_CASE_TEMPLATE("sums by small keys among which are the ends of the type", Key, signed char, int, u64) {
  const std::size_t n = 5000;
  for (const u64 ordinary : {0, 1, 100}) {
    std::vector<Key> keys = random_below<Key>(n, ordinary + 2, 1);
    for (Key& key : keys)
      key = key == 0 ? std::numeric_limits<Key>::max() : key == 1 ? std::numeric_limits<Key>::min() : key;
    fold_agrees(small, sort_and_sum{}, array_of(keys), array<u32>({n}));
  }
}

TEST_CASE_TEMPLATE("sums by hashes, also where a sample misses what overflows their table", Value, u32, u64) {
  const std::size_t n = 16000;
  for (const u64 distinct : {2, 100, 1500, 4000, 1000000}) {
    CAPTURE(distinct);
    std::vector<int> keys = random_below<int>(n, distinct, 1);
    for (int& key : keys) key = static_cast<int>(mix(key));
    for (const int end : {INT_MIN, INT_MAX}) keys[mix(end) % n] = end;
    fold_agrees(small, sort_and_sum{}, array_of(keys), array<Value>({n}));
    if (distinct != 100) continue;
    std::vector<int> without_tag = keys;
    without_tag[20] = static_cast<int>(0x9e3779b9U ^ 0x80000000U);
    fold_agrees(small, sort_and_sum{}, array_of(without_tag), array<Value>({n}));
    for (int i = 0; i < 100; ++i) keys[(n - 8) * i / 256 + 20] = i;
    fold_agrees(small, sort_and_sum{}, array_of(keys), array<Value>({n}));
  }
}

TEST_CASE("a selection whose samples are all below the other keys, or all above") {
  const std::size_t n = 20000;
  gpu::emulated::selected_device = small.device;
  const u32 samples = gpu::platform::describe_current_device(nullptr).limits.most_selecting_threads * 8;
  for (const int sampled : {1, 20000}) {
    std::vector<int> keys = random_below<int>(n, 999, 1);
    for (int& key : keys) key += 2;
    for (u32 drawn = samples; drawn >= samples / 8; drawn /= 2) {
      for (u32 s = 0; s < drawn; ++s) keys[gpu::sample_position(s, drawn, n)] = sampled;
    }
    agree(small, select_first{}, array_of(keys), array<int>({700}), array<int>({700}));
  }
}

TEST_CASE("selections by every method, from rows and from uneven segments") {
  for (const std::size_t k : {3, 100, 256, 300}) {
    CAPTURE(k);
    const auto kind = static_cast<distribution>(k % distributions);
    agree(small, select_last{}, array<double, 2>({2, 9000}, layout_for(k)).holding(make_keys<double>(kind, 18000, k)),
          array<double, 2>({2, k}), array<int, 2>({2, k}));
    agree(small, select_in_segments{}, array_of(std::vector{7, 7, 90, 20000, 20400, 31000}),
          array_of(make_keys<float>(distribution::special, 31500, k)), array<float, 2>({5, k}), array<int, 2>({5, k}));
  }
}

TEST_CASE("sorted queries, and merges into one long run") {
  const std::vector<int> keys = sorted_copy(random_below<int>(9000, 5000, 1));
  const auto bound = [](const auto& p, auto k, auto q, auto places) { psort::upper_bound(p, k, q, places); };
  agree(small, bound, array_of(keys, layout::strided), array_of(sorted_copy(random_below<int>(7000, 5200, 2))),
        array<int>({7000}));
  const auto merge = [](const auto& p, auto offsets, auto k, auto a, auto b) {
    psort::merge_runs(p, offsets, k, a, b);
  };
  for (const std::vector<int>& offsets :
       {std::vector{0, 8800, 9000}, {0, 40, 41, 8900, 9000}, {0, 9000}, {1, 8800, 9000}}) {
    std::vector<int> runs = random_below<int>(9000, 300, 3);
    psort::segmented_sort(psort::reference, offsets, runs);
    agree(small, merge, array_of(offsets), array_of(runs), array<double>({9000}), array<short>({9000}));
  }
}

TEST_CASE("orders of rows, many runs, and structures that are saved first") {
  check_orders_of_rows(small);
  check_many_runs(small, 9000);
  check_saved_structures(small, 20000);
}

TEST_CASE("a long tail of outliers, among which a few keys are kept") { check_sparse_tail(small, 200000); }

TEST_CASE("folds on both sides of the limits of the tables") {
  const std::size_t n = 30000;
  for (const u64 distinct : {1, 10, 256, 257, 5000}) {
    CAPTURE(distinct);
    std::vector<int> keys = random_below<int>(n, distinct == 257 ? 256 : distinct, 3);
    fold_agrees(small, sort_and_sum{}, array_of(keys), array<u64>({n}));
    for (int& key : keys) key = (key - 5) * 512;
    if (distinct == 257) keys.back() = 1;
    fold_agrees(small, sort_and_compose{}, array_of(keys), array<affine>({n}));
  }
}

TEST_CASE_TEMPLATE("leaves of keys with a long tail, at either end", Key, u32, u64) {
  const auto offsets = array_of(std::vector<int>{0, 300, 1388, 3000, 7352, 16056});
  std::vector<Key> keys = make_keys<Key>(distribution::every_scale, 16056, 1);
  for (int turn = 0; turn < 2; ++turn) {
    agree(wide, sort_segments{}, offsets, array_of(keys), array<u32>({keys.size()}));
    for (Key& key : keys) key = ~key;
  }
}
