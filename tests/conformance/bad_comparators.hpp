// A comparator that is no strict weak order loses nothing: the call ends, stays in bounds, and leaves a permutation
// with each value beside its key. Any backend of the conformance suite can call check_bad_comparators with a list of
// lengths, or call its parts with different lists.
#pragma once

#include <limits>
#include <numeric>
#include <vector>

#include "conformance/agree.hpp"

namespace test {

#ifdef SYCL_LANGUAGE_VERSION
inline sycl::ext::oneapi::experimental::device_global<u64> draws_on_device;  // SYCL has no clock.
#endif

enum class flaw : u8 {
  random,     // It answers differently from call to call, and from thread to thread.
  rare_lies,  // The same, in one call of 64.
  scrambled,  // It always gives the same answer for the same two keys, but they have no order.
  always_true,
  always_false,
  or_equal,
  tolerance,
  nan,  // It is `<`, and some keys are NaN.
};
inline constexpr int flaws = 8;

// Too large to hold in a network or to carry through a merge.
struct wide_number {
  float value;
  u32 filler[9];
};

inline u64 next_draw() {
  thread_local u64 draws = 0;
  return ++draws;
}

// The flaw is chosen at run time, so that all of them share one instance of each algorithm.
struct bad_comparator {
  flaw kind;

  PSORT_FUNCTION bool operator()(const wide_number& a, const wide_number& b) const { return (*this)(a.value, b.value); }

  PSORT_FUNCTION bool operator()(float a, float b) const {
    const u64 both = u64{psort::detail::bits_of(a)} << 32 | psort::detail::bits_of(b);
    switch (kind) {
      case flaw::random:
        return mix(both + draw()) % 2 == 0;
      case flaw::rare_lies:
        return (a < b) != (mix(both + draw()) % 64 == 0);
      case flaw::scrambled:
        return mix(both) % 2 == 0;
      case flaw::always_true:
        return true;
      case flaw::always_false:
        return false;
      case flaw::or_equal:
        return a <= b;
      case flaw::tolerance:
        return a < b - 1e-3F;
      default:
        return a < b;
    }
  }

  PSORT_FUNCTION static u64 draw() {
#ifdef __SYCL_DEVICE_ONLY__
    return sycl::atomic_ref<u64, sycl::memory_order::relaxed, sycl::memory_scope::device>(draws_on_device.get())++;
#else
    return PSORT_BY_PASS(mix(static_cast<u64>(clock64())) + blockIdx.x * 1024 + threadIdx.x + threadIdx.y, next_draw());
#endif
  }
};

// Keys with ties, and with chains of neighbours that lie within the tolerance.
template <class Key>
std::vector<Key> keys_for(flaw kind, std::size_t n, u64 seed) {
  const u64 distinct = seed % 3 == 0 ? 20 : n + 1;
  const float step = seed % 2 == 0 ? 4e-4F : 1.0F / static_cast<float>(distinct);
  std::vector<Key> keys(n);
  for (std::size_t i = 0; i < n; ++i) {
    const u64 random = mix(mix(seed) + i);
    const bool is_nan = kind == flaw::nan && mix(random) % 8 == 0;
    const float value = is_nan ? std::numeric_limits<float>::quiet_NaN() : static_cast<float>(random % distinct) * step;
    if constexpr (std::is_same_v<Key, float>) {
      keys[i] = value;
    } else {
      keys[i] = {value, {static_cast<u32>(i)}};
    }
  }
  return keys;
}

template <class T, int Rank>
std::vector<T> elements_of(array<T, Rank> given) {
  const auto all = given.on_host().elements;
  std::vector<T> elements(all.size() * all.components());
  for (std::size_t i = 0; i < elements.size(); ++i) {
    std::memcpy(static_cast<void*>(&elements[i]), all.component(i % all.components()).address(i / all.components()),
                sizeof(T));
  }
  return elements;
}

template <class T>
std::vector<T> gathered(const std::vector<T>& from, const std::vector<u32>& order) {
  std::vector<T> result(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) result[i] = from.at(order[i]);
  return result;
}

inline std::vector<u32> positions_below(std::size_t n) {
  std::vector<u32> positions(n);
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

// Requires that `found` is `before` with these elements, so that its gaps and margins are as they were.
template <class T, int Rank>
void require_holds(const array<T, Rank>& found, array<T, Rank> before, const std::vector<T>& elements) {
  require_same(0, found, before.holding(elements));
}

// Requires that `order` permutes each segment within itself, and nothing outside them.
inline void require_permutation(std::vector<u32> order, const std::vector<u32>& offsets) {
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s)
    std::sort(order.begin() + offsets[s], order.begin() + offsets[s + 1]);
  const bool is_permutation = order == positions_below(order.size());
  REQUIRE(is_permutation);
}

// Calls `visit(length, flaw, seed)`, with every flaw or else with the random one and with one more in turn.
template <class Visit>
void for_each_flaw(const std::vector<std::size_t>& lengths, bool every_flaw, Visit visit) {
  u64 seed = 0;
  int turn = 0;
  for (const std::size_t length : lengths) {
    turn = turn % (flaws - 1) + 1;
    for (int f = 0; f < flaws; ++f) {
      if (!every_flaw && f != 0 && f != turn) continue;
      const auto kind = static_cast<flaw>(f);
      psort::detail::sampling_seed = ++seed;
      CAPTURE(length);
      CAPTURE(kind);
      CAPTURE(seed);
      visit(length, kind, seed);
    }
  }
}

enum class bad_call : u8 { sort, argsort, segments, rows, select, fold };

template <bad_call Call>
struct call_with_flaw {
  flaw kind;

  template <class Policy, class Keys, class... Rest>
  PSORT_FUNCTION void operator()(const Policy& policy, Keys given, Rest... rest) const {
    const auto keys = psort::ordered_by(given, bad_comparator{kind});
    if constexpr (Call == bad_call::sort) sort_by_key(policy, keys, rest...);
    if constexpr (Call == bad_call::argsort) argsort(policy, keys, rest...);
    if constexpr (Call == bad_call::segments) in_segments(policy, keys, rest...);
    if constexpr (Call == bad_call::rows) sort_rows(policy, keys, rest...);
    if constexpr (Call == bad_call::select) select_k(policy, keys, rest...);
    if constexpr (Call == bad_call::fold) fold(policy, keys, rest...);
  }

  template <class Policy, class Keys, class Offsets, class Values>
  PSORT_FUNCTION static void in_segments(const Policy& policy, const Keys& keys, Offsets offsets, Values values) {
    segmented_sort(policy, offsets, keys, values);
  }

  template <class Policy, class Keys, class Values, class Count>
  PSORT_FUNCTION static void fold(const Policy& policy, const Keys& keys, Values values, Count count) {
    sort_reduce_by_key(policy, keys, values, psort::count_into(count));
  }
};

// The value of each key is its first position. `run(keys, values)` sorts the segments between the offsets.
template <class Key, int Rank, class Run>
void require_pairs_kept(std::array<std::size_t, Rank> extents, const std::vector<u32>& offsets,
                        const std::vector<Key>& given, u64 seed, Run run) {
  const auto first_keys = array<Key, Rank>(extents, layout_for(seed)).holding(given);
  const auto first_values = array<u32, Rank>(extents, layout_for(seed + 1)).holding(positions_below(given.size()));
  auto keys = first_keys;
  auto values = first_values;
  run(keys, values);
  const std::vector<u32> order = elements_of(values);
  require_permutation(order, offsets);
  require_holds(values, first_values, order);
  require_holds(keys, first_keys, gathered(given, order));
}

template <class Key = float, class Backend>
void check_bad_pair_sorts(const Backend& backend, const std::vector<std::size_t>& lengths, bool every_flaw = true) {
  for_each_flaw(lengths, every_flaw, [&](std::size_t n, flaw kind, u64 seed) {
    require_pairs_kept<Key, 1>({n}, {0, static_cast<u32>(n)}, keys_for<Key>(kind, n, seed), seed,
                               [&](auto&... arrays) { backend.run(call_with_flaw<bad_call::sort>{kind}, arrays...); });
  });
}

template <class Backend>
void check_bad_key_sorts(const Backend& backend, const std::vector<std::size_t>& lengths, bool every_flaw = false) {
  const auto sorted_bits = [](const std::vector<float>& keys) {
    std::vector<u32> bits(keys.size());
    std::ranges::transform(keys, bits.begin(), [](float key) { return psort::detail::bits_of(key); });
    return sorted_copy(bits);
  };
  for_each_flaw(lengths, every_flaw, [&](std::size_t n, flaw kind, u64 seed) {
    const std::vector<float> given = keys_for<float>(kind, n, seed);
    auto keys = array_of(given, layout_for(seed));
    backend.run(call_with_flaw<bad_call::sort>{kind}, keys);
    const bool is_permutation = sorted_bits(elements_of(keys)) == sorted_bits(given);
    REQUIRE(is_permutation);
    require_holds(keys, array_of(given, layout_for(seed)), elements_of(keys));
  });
}

template <class Backend>
void check_bad_argsorts(const Backend& backend, const std::vector<std::size_t>& lengths, bool every_flaw = false) {
  for_each_flaw(lengths, every_flaw, [&](std::size_t n, flaw kind, u64 seed) {
    const auto given = array_of(keys_for<float>(kind, n, seed), layout_for(seed));
    auto keys = given;
    array<u32> order({n});
    backend.run(call_with_flaw<bad_call::argsort>{kind}, keys, order);
    require_same(0, keys, given);
    require_permutation(elements_of(order), {0, static_cast<u32>(n)});
    require_holds(order, array<u32>({n}), elements_of(order));
  });
}

// One call has a segment of each length, and elements outside them at both ends.
template <class Backend>
void check_bad_segments(const Backend& backend, const std::vector<std::size_t>& lengths, bool every_flaw = false) {
  for_each_flaw({lengths.size()}, every_flaw, [&](std::size_t segments, flaw kind, u64 seed) {
    std::vector<u32> starts{2};
    for (const u32 s : random_permutation<u32>(segments, seed))
      starts.push_back(starts.back() + static_cast<u32>(lengths[s]));
    auto offsets = array_of(starts);
    const std::size_t n = starts.back() + 3;
    require_pairs_kept<float, 1>({n}, starts, keys_for<float>(kind, n, seed), seed, [&](auto& keys, auto& values) {
      backend.run(call_with_flaw<bad_call::segments>{kind}, keys, offsets, values);
    });
  });
}

template <class Backend>
void check_bad_rows(const Backend& backend, const std::vector<std::size_t>& lengths, bool every_flaw = false) {
  for_each_flaw(lengths, every_flaw, [&](std::size_t n, flaw kind, u64 seed) {
    const std::size_t rows = n < 100 ? 5 : 2;
    std::vector<u32> starts;
    for (std::size_t r = 0; r <= rows; ++r) starts.push_back(static_cast<u32>(r * n));
    require_pairs_kept<float, 2>({rows, n}, starts, keys_for<float>(kind, rows * n, seed), seed,
                                 [&](auto&... all) { backend.run(call_with_flaw<bad_call::rows>{kind}, all...); });
  });
}

// select_k gives k different elements of its input.
template <class Backend>
void check_bad_selection(const Backend& backend, const std::vector<std::size_t>& lengths, bool every_flaw = false) {
  for_each_flaw(lengths, every_flaw, [&](std::size_t n, flaw kind, u64 seed) {
    const std::size_t choices[] = {1, 2, 33, n / 3, n - n / 8, n, mix(seed) % 32};
    const std::size_t k = std::min(choices[seed % 7], n);
    CAPTURE(k);
    const std::vector<float> given = keys_for<float>(kind, n, seed);
    auto keys = array_of(given);
    array<float> out_keys({k});
    array<u32> indices({k});
    backend.run(call_with_flaw<bad_call::select>{kind}, keys, out_keys, indices);
    const std::vector<u32> chosen = sorted_copy(elements_of(indices));
    const bool are_distinct = std::ranges::adjacent_find(chosen) == chosen.end();
    REQUIRE(are_distinct);
    require_same(0, keys, array_of(given));
    require_holds(indices, array<u32>({k}), elements_of(indices));
    require_holds(out_keys, array<float>({k}), gathered(given, elements_of(indices)));
  });
}

// Wherever the runs of a fold end, each value is added to exactly one of them.
template <class Backend>
void check_bad_folds(const Backend& backend, const std::vector<std::size_t>& lengths, bool every_flaw = false) {
  for_each_flaw(lengths, every_flaw, [&](std::size_t n, flaw kind, u64 seed) {
    const std::vector<u32> given = random_below<u32>(n, u64{1} << 32, seed);
    auto keys = array_of(keys_for<float>(kind, n, seed));
    auto values = array_of(given);
    array<u32> count({1});
    backend.run(call_with_flaw<bad_call::fold>{kind}, keys, values, count);
    const u32 runs = elements_of(count)[0];
    REQUIRE(runs <= n);
    const std::vector<u32> sums = elements_of(values);
    REQUIRE(std::accumulate(sums.begin(), sums.begin() + runs, 0U) == std::accumulate(given.begin(), given.end(), 0U));
    require_holds(keys, array<float>({n}), elements_of(keys));
    require_holds(values, array<u32>({n}), sums);
  });
}

template <class Rank, int N>
struct sort_registers_with_flaw {
  flaw kind;

  template <class Policy, class Keys, class Values>
  PSORT_DEVICE void operator()(const Policy& policy, Keys keys, Values values) const {
    float own_keys[N];
    u32 own_values[N];
    const std::size_t first = member_rank<Rank>(policy) * N;
    for (int i = 0; i < N; ++i) {
      own_keys[i] = keys.elements[first + i];
      own_values[i] = values.elements[first + i];
    }
    call_with_flaw<bad_call::sort>{kind}(policy, psort::registers(own_keys), psort::registers(own_values));
    for (int i = 0; i < N; ++i) {
      keys.elements[first + i] = own_keys[i];
      values.elements[first + i] = own_values[i];
    }
  }
};

// For backends that run a group. `Rank{}()` is the calling member's number.
template <class Rank, class Backend>
void check_bad_registers(const Backend& backend, std::size_t members) {
  constexpr int items = 3;
  for_each_flaw({members * items}, true, [&](std::size_t n, flaw kind, u64 seed) {
    require_pairs_kept<float, 1>(
        {n}, {0, static_cast<u32>(n)}, keys_for<float>(kind, n, seed), seed,
        [&](auto&... all) { backend.run(sort_registers_with_flaw<Rank, items>{kind}, all...); });
  });
}

// A group changes its method at its size times a power of two.
inline std::vector<std::size_t> lengths_around_tiles(std::size_t members, std::size_t longest) {
  std::vector<std::size_t> lengths{0, 2, longest};
  for (std::size_t edge = members; edge < longest; edge *= 2) {
    if (!quick()) lengths.insert(lengths.end(), {edge - 1, edge});
    lengths.push_back(edge + 1);
  }
  return lengths;
}

template <class Backend>
void check_bad_comparators(const Backend& backend, const std::vector<std::size_t>& lengths) {
  check_bad_pair_sorts(backend, lengths);
  check_bad_pair_sorts<wide_number>(backend, lengths, false);
  check_bad_key_sorts(backend, lengths);
  check_bad_argsorts(backend, lengths);
  check_bad_segments(backend, lengths);
  check_bad_rows(backend, lengths);
  check_bad_selection(backend, lengths);
  check_bad_folds(backend, lengths);
}

}  // namespace test
