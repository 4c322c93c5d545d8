// The inputs of the host rows, and how a sort of one is timed and checked.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <parallel/algorithm>
#include <random>
#include <string_view>
#include <utility>
#include <vector>

#include "host/median.hpp"
#include "host/rows.hpp"
#include "random.hpp"

namespace bench {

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

inline constexpr const char* distributions[] = {"uniform", "sorted", "reversed", "equal",  "ten",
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

inline constexpr auto by_key = [](const auto& a, const auto& b) { return a.first < b.first; };

}  // namespace bench
