// The conformance of the operations on sorted keys: lower_bound, upper_bound, is_sorted and merge_runs.
#pragma once

#include "conformance/agree.hpp"

namespace test {

// Each makes the keys of two arrays, of which most use only the first.
struct rising {
  PSORT_FUNCTION static auto keys(auto first, auto /*second*/) { return first; }
};
struct falling {
  PSORT_FUNCTION static auto keys(auto first, auto /*second*/) { return psort::descending(first); }
};
struct paired {
  PSORT_FUNCTION static auto keys(auto first, auto second) { return pair_of(first, second); }
};
struct compared {
  PSORT_FUNCTION static auto keys(auto first, auto /*second*/) { return psort::ordered_by(first, by_last_digit{}); }
};

// The last answer is right only if every member of a group got it.
template <class Order>
struct search_all {
  template <class Policy, class A, class B, class Positions>
  PSORT_FUNCTION void operator()(const Policy& policy, A a, B b, A asked_a, B asked_b, Positions lower, Positions upper,
                                 Positions answer) const {
    psort::lower_bound(policy, Order::keys(a, b), Order::keys(asked_a, asked_b), lower);
    if (psort::is_sorted(policy, Order::keys(a, b)))
      psort::upper_bound(policy, Order::keys(a, b), Order::keys(asked_a, asked_b), upper);
    psort::is_sorted(policy, Order::keys(asked_a, asked_b), psort::count_into(answer));
  }
};

template <class Order>
struct search_rows {
  template <class Policy, class A, class B, class Positions>
  PSORT_FUNCTION void operator()(const Policy& policy, A a, B b, A asked_a, B asked_b, Positions lower,
                                 Positions upper) const {
    psort::lower_bound(policy, Order::keys(a, b), Order::keys(asked_a, asked_b), lower);
    psort::upper_bound(policy, Order::keys(a, b), Order::keys(asked_a, asked_b), upper);
  }
};

template <class Order>
struct merge_all {
  template <class Policy, class Offsets, class A, class B, class Value>
  PSORT_FUNCTION void operator()(const Policy& policy, Offsets offsets, A a, B b, Value value) const {
    psort::merge_runs(policy, offsets, Order::keys(a, b), value);
  }
};

struct merge_copies {
  template <class Policy, class Offsets, class Keys, class Value>
  PSORT_FUNCTION void operator()(const Policy& policy, Offsets offsets, Keys keys, Keys merged, Value from,
                                 Value to) const {
    psort::merge_runs(policy, offsets, psort::copy_into(keys, merged), psort::copy_into(from, to));
  }
};

// Sorts the keys in each segment, on the host.
template <class Order, class A, class B>
void presort(const std::vector<int>& offsets, A& a, B& b) {
  psort::segmented_sort(psort::reference, offsets, Order::keys(a.on_host(), b.on_host()));
}

// Half of the queries are keys. They are sorted for some seeds, and for others sorted but for one exchange.
template <class Order, class Backend, class A, class B>
void searches_agree(const Backend& backend, A a, B b, A asked_a, B asked_b, u64 seed) {
  const std::size_t n = a.extent[0];
  const std::size_t count = asked_a.extent[0];
  const auto take = [&](auto& from, std::size_t i, auto& to, std::size_t q) {
    std::memmove(static_cast<void*>(to.on_host().elements.address(q)), from.on_host().elements.address(i),
                 sizeof(*to.on_host().data()));
  };
  for (std::size_t q = 0; q < count && n > 0; q += 2) {
    take(a, mix(seed + q) % n, asked_a, q);
    take(b, mix(seed + q) % n, asked_b, q);
  }
  presort<Order>({0, static_cast<int>(n)}, a, b);
  if (mix(seed) % 3 > 0) presort<Order>({0, static_cast<int>(count)}, asked_a, asked_b);
  if (mix(seed) % 3 == 2 && count > 1) take(asked_a, 0, asked_a, count - 1 - mix(seed + 1) % 2 * (mix(seed) % count));
  const array<u32> positions({count}, layout_for(seed));
  agree(backend, search_all<Order>{}, a, b, asked_a, asked_b, positions, positions, array<u32>({1}));
}

template <class Order, class Backend, class A, class B>
void row_searches_agree(const Backend& backend, A a, B b, const A& asked_a, const B& asked_b, u64 seed) {
  psort::sort_rows(psort::reference, Order::keys(a.on_host(), b.on_host()));
  const array<u32, 2> positions(asked_a.extent, layout_for(seed));
  agree(backend, search_rows<Order>{}, a, b, asked_a, asked_b, positions, positions);
}

// Up to 40 runs, some of them empty, which leave some keys out at both ends.
inline std::vector<int> run_offsets(std::size_t n, u64 seed) {
  std::vector<int> offsets = sorted_copy(random_below<int>(mix(seed) % 8 == 0 ? 41 : mix(seed) % 19, n + 1, seed));
  if (seed % 2 == 0 && offsets.size() > 1) {
    offsets.front() = 0;
    offsets.back() = static_cast<int>(n);
  }
  return offsets;
}

template <class Order, class Backend, class A, class B, class Value>
void merges_agree(const Backend& backend, A a, B b, const Value& value, u64 seed) {
  const std::vector<int> offsets = run_offsets(a.extent[0], seed);
  presort<Order>(offsets, a, b);
  agree(backend, merge_all<Order>{}, array_of(offsets, layout_for(seed)), a, b, value);
}

template <class Key, class Order, class Value, class Backend>
void check_sorted_keys(const Backend& backend) {
  for_each_input(std::min<std::size_t>(backend.longest, 300001), [&](std::size_t n, distribution kind, u64 seed) {
    const layout order = seed % 3 == 0 ? layout_for(seed) : layout::right;
    const std::size_t count = mix(seed + 2) % (2 * n + 3);
    const auto keys = array_of(make_keys<Key>(kind, n, seed), order);
    const auto ties = array_of(random_below<short>(n, 3, seed));
    searches_agree<Order>(backend, keys, ties, array_of(make_keys<Key>(kind, count, seed + 1)),
                          array_of(random_below<short>(count, 4, seed)), seed);
    merges_agree<Order>(backend, keys, ties, array<Value>({n}), seed);
  });
}

template <class Backend>
void check_searches_and_merges(const Backend& backend) {
  check_sorted_keys<float, falling, int>(backend);
  for_each_input(std::min<std::size_t>(backend.longest, 600), [&](std::size_t n, distribution kind, u64 seed) {
    const auto rows_of = [&](std::size_t length, u64 own) {
      return array<float, 2>({seed % 5, length}, layout_for(own))
          .holding(make_keys<float>(kind, seed % 5 * length, seed));
    };
    const array<u8, 2> unused({0, 0});
    row_searches_agree<falling>(backend, rows_of(n, seed), unused, rows_of(mix(seed) % 50, seed + 1), unused, seed);
  });
  if constexpr (Backend::thorough) {
    check_sorted_keys<int, paired, int>(backend);
    for_each_input(std::min<std::size_t>(backend.longest, 300001), [&](std::size_t n, distribution kind, u64 seed) {
      auto keys = array_of(make_keys<u64>(kind, n, seed));
      auto unused = array<u8>({0});
      const std::vector<int> offsets = run_offsets(n, seed);
      presort<rising>(offsets, keys, unused);
      agree(backend, merge_copies{}, array_of(offsets), keys, array<u64>({n}), array<double>({n}),
            array<double>({n}, layout::unaligned));
    });
  }
}

}  // namespace test
