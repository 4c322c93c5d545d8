// Inputs for the GPU's merge sort: each width of item and of payload, at the lengths where its tiles and passes change.
// The other tests' comparators have state, so only these make a value travel with its key.
#pragma once

#include <psort/backends/gpu/merge/compared/plan.hpp>

#include "conformance/bad_comparators.hpp"

namespace test {

namespace merge_sort = psort::detail::gpu::merge_sort;

// The first word holds, from the lowest bit up, a mark of 2 bits, 2 bits that the order ignores, and the rank.
template <class Word, int Words>
struct marked_key {
  Word word[Words];
};

// Neither zeros nor the emulated GPU's fresh memory have one of these marks.
inline constexpr u32 honest_mark = 2;
inline constexpr u32 lying_mark = 3;

// It ends the program if it is given anything but a key. About two lying keys, it answers at random.
struct by_rank {
  template <class Key>
  PSORT_FUNCTION bool operator()(const Key& x, const Key& y) const {
    const u64 a = x.word[0];
    const u64 b = y.word[0];
#ifdef __CUDA_ARCH__
    if (a % 4 < honest_mark || b % 4 < honest_mark) __trap();
#else
    if (a % 4 < honest_mark || b % 4 < honest_mark) __builtin_trap();
#endif
    if (a % 4 == lying_mark && b % 4 == lying_mark) return mix(a + bad_comparator::draw()) % 2 == 0;
    return a / 16 < b / 16;
  }
};

// The seed chooses among random ranks, a few distinct ones, and ranks that descend.
template <class Key>
std::vector<Key> marked_keys(std::size_t n, u64 seed) {
  std::vector<Key> keys(n);
  for (std::size_t i = 0; i < n; ++i) {
    const u64 random = mix(mix(seed) + i);
    const u64 ranks[] = {random >> 8, (random >> 8) % 5, (n - i) / 3};
    using word = std::remove_extent_t<decltype(Key::word)>;
    std::ranges::fill(keys[i].word, static_cast<word>(random));
    keys[i].word[0] = static_cast<word>(ranks[seed % 3] * 16 + random % 4 * 4 + honest_mark);
  }
  return keys;
}

struct sort_by_rank {
  template <class Policy, class Keys, class... Values>
  void operator()(const Policy& policy, Keys keys, Values... values) const {
    sort_by_key(policy, psort::ordered_by(keys, by_rank{}), values...);
  }
};

struct order_by_rank {
  template <class Policy, class Keys, class Order>
  void operator()(const Policy& policy, Keys keys, Order order) const {
    argsort(policy, psort::ordered_by(keys, by_rank{}), order);
  }
};

struct sort_segments_by_rank {
  template <class Policy, class Offsets, class Keys, class... Values>
  void operator()(const Policy& policy, Offsets offsets, Keys keys, Values... values) const {
    segmented_sort(policy, offsets, psort::ordered_by(keys, by_rank{}), values...);
  }
};

struct unique_by_rank {
  template <class Policy, class Count, class Keys>
  void operator()(const Policy& policy, Count count, Keys keys) const {
    sort_unique(policy, psort::ordered_by(keys, by_rank{}), psort::count_into(count));
  }
};

// Both sides of the end of a tile, of the change from ranking to merging, and of the need for a second and a third
// pass.
inline std::vector<std::size_t> merge_lengths(u32 key_bytes, bool has_payload, const psort::detail::gpu::tuning& limits,
                                              std::size_t longest) {
  const bool is_index = key_bytes > merge_sort::widest_item;
  const u64 few = (is_index ? merge_sort::shape_for_indices : merge_sort::shape_for_ranking(key_bytes)).tile();
  const u64 many =
      (is_index ? merge_sort::shape_for_indices : merge_sort::shape_for_merging(key_bytes, has_payload)).tile();
  const u64 merged = psort::detail::partition_point(u64{1}, limits.most_tile_searches, [&](u64 n) {
    return psort::detail::divide_up(n, few) * n <= limits.most_tile_searches;
  });
  const u64 whole_tiles = psort::detail::round_up(merged, many);
  std::vector<std::size_t> lengths{2, 100, few + 1, many + 1, merged, 8 * many + 1};
  if (!quick()) {
    lengths.insert(lengths.end(),
                   {0, 1, few - 1, few, many, merged - 1, whole_tiles, whole_tiles + 1, 8 * many, 64 * many + 1});
  }
  std::erase_if(lengths, [&](std::size_t length) { return length > longest; });
  return lengths;
}

template <class Key, class Backend>
void check_merges(const Backend& backend, const psort::detail::gpu::tuning& limits) {
  u64 seed = sizeof(Key);
  for (const std::size_t n : merge_lengths(sizeof(Key), false, limits, backend.longest)) {
    CAPTURE(n);
    agree(backend, sort_by_rank{}, array_of(marked_keys<Key>(n, ++seed)));
  }
  for (const std::size_t n : merge_lengths(sizeof(Key), true, limits, backend.longest)) {
    CAPTURE(n);
    ++seed;
    CAPTURE(seed);
    const std::vector<Key> keys = marked_keys<Key>(n, seed);
    if (seed % 4 == 0) agree(backend, sort_by_rank{}, array_of(keys), array<u32>({n}));
    if (seed % 4 == 1) agree(backend, order_by_rank{}, array_of(keys), array<u32>({n}));
    if (seed % 4 == 2) agree(backend, sort_by_rank{}, array_of(keys), array<u64>({n}));
    if (seed % 4 == 3) agree(backend, sort_by_rank{}, array_of(keys, layout::unaligned), array<u32>({n}));
  }
}

// Segments that end at, just before and just after the boundaries of tiles, among empty, short and long ones.
inline std::vector<u32> offsets_around_tiles(u32 tile, std::size_t longest) {
  std::vector<u32> offsets{5, 5, 6, 40, 40, 40, tile - 1, tile + 1, 2 * tile, 3 * tile, 5 * tile + 1, 6 * tile - 7};
  for (u32 length = 0; length < 30; ++length) offsets.push_back(offsets.back() + length);
  offsets.insert(offsets.end(), {15 * tile + 3, 18 * tile - 1, 84 * tile});
  std::erase_if(offsets, [&](u32 offset) { return offset > longest; });
  return offsets;
}

// Every other segment has lying keys. Those segments lose nothing, and the others are sorted.
template <class Key, class Backend>
void check_lying_segments(const Backend& backend, const std::vector<u32>& starts, std::size_t first_liar) {
  const std::size_t n = starts.back() + 3;
  std::vector<Key> given = marked_keys<Key>(n, 0);
  for (std::size_t s = first_liar; s + 1 < starts.size(); s += 2) {
    for (u32 i = starts[s]; i < starts[s + 1]; ++i) given[i].word[0] |= lying_mark;
  }
  auto offsets = array_of(starts);
  auto keys = array_of(given);
  auto values = array_of(positions_below(n));
  backend.run(sort_segments_by_rank{}, offsets, keys, values);
  const std::vector<u32> order = elements_of(values);
  require_permutation(order, starts);
  require_holds(keys, array_of(given), gathered(given, order));
  for (std::size_t s = 1 - first_liar; s + 1 < starts.size(); s += 2) {
    CAPTURE(s);
    REQUIRE(std::is_sorted(order.begin() + starts[s], order.begin() + starts[s + 1], [&](u32 i, u32 j) {
      return by_rank{}(given[i], given[j]) || (!by_rank{}(given[j], given[i]) && i < j);
    }));
  }
}

template <class Key, class Backend>
void check_merged_segments(const Backend& backend) {
  const u32 few = merge_sort::shape_for_ranking(sizeof(Key)).tile();
  const u32 many = merge_sort::shape_for_merging(sizeof(Key), true).tile();
  u64 seed = 0;
  for (const auto& offsets : {offsets_around_tiles(few, 5 * few + 1), offsets_around_tiles(many, backend.longest)}) {
    const std::size_t n = offsets.back() + 3;
    CAPTURE(n);
    agree(backend, sort_segments_by_rank{}, array_of(offsets), array_of(marked_keys<Key>(n, seed++)));
    agree(backend, sort_segments_by_rank{}, array_of(offsets), array_of(marked_keys<Key>(n, seed++)), array<u64>({n}));
    for (const std::size_t first_liar : {0, 1}) check_lying_segments<Key>(backend, offsets, first_liar);
  }
}

// Whatever the comparator answers, each key that sort_unique keeps is another key of its input.
template <class Key, class Backend>
void check_lying_unique(const Backend& backend, const psort::detail::gpu::tuning& limits) {
  for (const std::size_t n : merge_lengths(sizeof(Key), false, limits, backend.longest)) {
    CAPTURE(n);
    std::vector<Key> given = marked_keys<Key>(n, 0);
    for (Key& key : given) key.word[0] |= lying_mark;
    auto keys = array_of(given);
    array<u32> count({1});
    backend.run(unique_by_rank{}, count, keys);
    std::vector<Key> kept = elements_of(keys);
    REQUIRE(elements_of(count)[0] <= n);
    kept.resize(elements_of(count)[0]);
    const auto by_bytes = [](const Key& a, const Key& b) { return std::memcmp(&a, &b, sizeof(Key)) < 0; };
    std::ranges::sort(given, by_bytes);
    std::ranges::sort(kept, by_bytes);
    REQUIRE(std::ranges::includes(given, kept, by_bytes));
  }
}

// The generic checks, at this sort's own thresholds.
template <class Backend>
void check_bad_merges(const Backend& backend, const psort::detail::gpu::tuning& limits, bool every_flaw) {
  const auto pairs = merge_lengths(sizeof(float), true, limits, backend.longest);
  const auto fewer = merge_lengths(sizeof(float), true, limits, backend.longest / 2);
  check_bad_pair_sorts(backend, pairs, every_flaw);
  check_bad_pair_sorts<wide_number>(backend, merge_lengths(sizeof(wide_number), true, limits, backend.longest / 2),
                                    every_flaw);
  check_bad_key_sorts(backend, merge_lengths(sizeof(float), false, limits, backend.longest), every_flaw);
  check_bad_argsorts(backend, pairs);
  check_bad_segments(backend, fewer, every_flaw);
  check_bad_rows(backend, fewer);
  check_bad_selection(backend, fewer);
  check_bad_folds(backend, fewer);
}

}  // namespace test
