// Random calls against the reference. One seed decides a whole case: the operation, the policy, the keys and their
// order, the values, the strides, the length, the distribution and psort's own samples. A failure prints it, and
// PSORT_TEST_SEED=<seed> PSORT_TEST_CASES=1 repeats that case.
#pragma once

#include <atomic>
#include <thread>

#include "conformance/indices.hpp"
#include "conformance/rebin.hpp"
#include "conformance/searches.hpp"
#include "conformance/time_steps.hpp"
#include "support/key_forms.hpp"
#include "support/orderly_inputs.hpp"

namespace test {

class draws {
 public:
  explicit draws(u64 seed) : state_(mix(seed)) {}

  u64 any() { return mix(++state_); }
  u64 below(u64 limit) { return any() % limit; }
  // Every scale up to `most` is as likely as any other.
  u64 up_to(u64 most) { return below((most >> below(psort::detail::bit_width(most) + 1)) + 1); }
  layout strides() { return static_cast<layout>(below(4)); }

  // Long arrays are rare, since the reference takes so long for them.
  std::size_t length(std::size_t longest) {
    const u64 tier = below(1000);
    const u64 most = tier < 2 ? 1 << 22 : tier < 12 ? 1 << 19 : tier < 100 ? 1 << 16 : 1 << 12;
    return std::min<u64>(tier < 100 ? below(most) : up_to(most), longest);
  }

  template <class T, int Rank>
  array<T, Rank> keys(std::array<std::size_t, Rank> extents) {
    const auto kind = static_cast<distribution>(below(distributions));
    array<T, Rank> made(extents, strides());
    const std::size_t count = Rank == 1 ? extents[0] : extents[0] * extents[Rank - 1];
    if constexpr (!psort::detail::scalar_key<T>) {
      return made.holding(make_items<T>(kind, count, any()));
    } else {
      if (Rank > 1 || below(3) != 0) return made.holding(make_keys<T>(kind, count, any()));
      const auto orderly = static_cast<disorder>(below(disorders));
      const u64 cells = up_to(4 * count) + 1;
      return made.holding(make_orderly_keys<T>(orderly, count, cells, any()));
    }
  }

 private:
  u64 state_;
};

struct member_then_long {
  static auto keys(auto first, auto second) { return pair_of(by_falling_mass::keys(first), second); }
};

inline psort::view_list chosen(u64 bits, auto... views) {
  psort::view_list list;
  ((bits % 2 == 1 ? list.push_back(views) : void(), bits /= 2), ...);
  return list;
}

template <class Key, class Order, class Second = u8, class Backend>
void run_keyed_case(const Backend& backend, draws& draw) {
  const std::size_t n = draw.length(backend.longest);
  const u64 operation = draw.below(8);
  const u64 bits = draw.any();
  CAPTURE(operation);
  CAPTURE(n);
  if (operation < 2) {
    const std::size_t columns = draw.up_to(n);
    const std::size_t rows = std::min<std::size_t>(n / (columns + 1) + 1, 3000) - draw.below(2);
    const std::size_t k = draw.up_to(columns);
    const auto a = draw.keys<Key, 2>({rows, columns});
    const auto b = draw.keys<Second, 2>({rows, columns});
    const auto sort = [&](const auto& policy, auto x, auto y, auto order, auto... values) {
      psort::sort_rows(policy, Order::keys(x, y), chosen(bits, values...), psort::order_into(order));
    };
    const auto select = [](const auto& policy, auto x, auto y, auto out_x, auto out_y, auto indices) {
      psort::select_k(policy, Order::keys(x, y), Order::keys(out_x, out_y), indices);
    };
    if (operation == 0) {
      return agree(backend, sort, a, b, array<int, 2>({rows, columns}, draw.strides()),
                   array<float, 3>({rows, columns, draw.below(3)}, draw.strides()));
    }
    return agree(backend, select, a, b, array<Key, 2>({rows, k}, draw.strides()), array<Second, 2>({rows, k}),
                 array<int, 2>({rows, k}, draw.strides()));
  }

  const auto a = draw.keys<Key, 1>({n});
  const auto b = draw.keys<Second, 1>({n});
  const array<u32> numbers({n}, draw.strides());
  const array<double> reals({n}, draw.strides());
  const array<three_bytes, 3> odd({n, draw.below(3), 2}, draw.strides());
  if (operation < 4) {
    const auto sort = [&](const auto& policy, auto x, auto y, auto... values) {
      psort::sort_by_key(policy, Order::keys(x, y), chosen(bits, values...));
    };
    agree(backend, sort, a, b, numbers, reals, odd);
  } else if (operation == 4) {
    const auto offsets = array_of(sorted_copy(random_below<int>(draw.up_to(n + 2), n + 1, bits)), draw.strides());
    const auto sort = [&](const auto& policy, auto starts, auto x, auto y, auto... values) {
      psort::segmented_sort(policy, starts, Order::keys(x, y), chosen(bits, values...));
    };
    agree(backend, sort, offsets, a, b, numbers, reals, odd);
  } else if (operation == 5) {
    const auto find = [](const auto& policy, auto x, auto y, auto order) {
      psort::argsort(policy, Order::keys(x, y), order);
    };
    agree(backend, find, a, b, numbers);
  } else {
    const auto fold = [&](const auto& policy, auto count, auto x, auto y, auto values) {
      if (bits % 4 == 0) return psort::sort_unique(policy, Order::keys(x, y), psort::count_into(count));
      if (bits % 4 == 1) return psort::reduce_by_key(policy, Order::keys(x, y), values, psort::count_into(count));
      psort::sort_reduce_by_key(policy, Order::keys(x, y), values, psort::count_into(count));
    };
    fold_agrees(backend, fold, a, b, numbers);
  }
}

// A key form around a copy_into, with values that are copied or stay in place.
template <class Form, class Backend>
void run_copied_case(const Backend& backend, draws& draw) {
  const std::size_t n = draw.length(backend.longest);
  const u64 bits = draw.any();
  CAPTURE(n);
  const auto sort = [&](const auto& policy, auto keys, auto sorted, auto from, auto to, auto value) {
    psort::sort_by_key(policy, Form::keys(psort::copy_into(keys, sorted)),
                       chosen(bits, psort::copy_into(from, to), value));
  };
  const auto keys = draw.keys<typename Form::item, 1>({n});
  agree(backend, sort, keys, array<typename Form::item>({n}, layout_for(bits)), array<u32>({n}, layout_for(bits + 1)),
        array<u32>({n}), array<double>({n}));
}

// The operations that come before and after a sort.
template <class Key, class Order, class Second = u8, class Backend>
void run_companion_case(const Backend& backend, draws& draw) {
  const std::size_t n = draw.length(backend.longest);
  const u64 operation = draw.below(9);
  const u64 seed = draw.any();
  CAPTURE(operation);
  CAPTURE(n);
  const auto a = draw.keys<Key, 1>({n});
  const auto b = draw.keys<Second, 1>({n});
  const array<u32> numbers({n}, draw.strides());
  const std::vector<int> offsets = sorted_copy(random_below<int>(draw.up_to(n + 2), n + 1, seed));
  if (operation == 0) {
    const std::size_t count = draw.length(backend.longest);
    const auto asked = draw.keys<Key, 1>({count});
    searches_agree<Order>(backend, a, b, asked, draw.keys<Second, 1>({count}), seed);
  } else if (operation == 1) {
    merges_agree<Order>(backend, a, b, numbers, seed);
  } else if (operation == 2) {
    const auto sort = [](const auto& policy, auto begins, auto ends, auto x, auto y, auto places) {
      psort::segmented_sort(policy, psort::segments(begins, ends), Order::keys(x, y), psort::inverse_into(places));
    };
    const auto [begins, ends] = some_segments(offsets, seed);
    agree(backend, sort, begins, ends, a, b, numbers);
  } else if (operation == 3) {
    const std::size_t columns = draw.up_to(n);
    const std::array extents{std::min<std::size_t>(n / (columns + 1), 3000), columns};
    const auto find = [](const auto& policy, auto x, auto y, auto order) {
      psort::argsort_rows(policy, Order::keys(x, y), order);
    };
    const auto rows = draw.keys<Key, 2>(extents);
    agree(backend, find, rows, draw.keys<Second, 2>(extents), array<int, 2>(extents, layout_for(seed)));
  } else if (operation == 7) {
    const std::size_t rows = draw.up_to(40);
    const std::array extents{rows, n / (rows + 1)};
    const std::array asked{rows, std::size_t{draw.up_to(300)}};
    const auto keys = draw.keys<Key, 2>(extents);
    const auto ties = draw.keys<Second, 2>(extents);
    const auto queries = draw.keys<Key, 2>(asked);
    row_searches_agree<Order>(backend, keys, ties, queries, draw.keys<Second, 2>(asked), seed);
  } else if (operation == 8) {
    const std::array extents{std::max<std::size_t>(offsets.size(), 1) - 1,
                             std::size_t{draw.up_to(4 * n / (offsets.size() + 1))}};
    const auto select = [](const auto& policy, auto bounds, auto x, auto y, auto out_x, auto out_y, auto indices) {
      psort::select_k(policy, bounds, Order::keys(x, y), Order::keys(out_x, out_y), indices);
    };
    agree(backend, select, array_of(offsets), a, b, array<Key, 2>(extents, layout_for(seed)), array<Second, 2>(extents),
          array<int, 2>(extents, layout_for(seed + 1)));
  } else {
    const auto fold = [&](const auto& policy, auto count, auto bounds, auto starts, auto ids, auto x, auto y,
                          auto values) {
      const auto runs = psort::count_into(count);
      if (operation == 4) return psort::segmented_sort_reduce_by_key(policy, bounds, Order::keys(x, y), values, runs);
      if (operation == 6) return psort::segmented_sort_unique(policy, bounds, Order::keys(x, y), runs);
      psort::reduce_by_key(policy, Order::keys(x, y), values, psort::offsets_into(starts), psort::run_ids_into(ids),
                           runs);
    };
    runs_agree(backend, fold, operation != 5 ? offsets : std::vector{0, static_cast<int>(n)}, seed, a, b, numbers);
  }
}

template <class Backend>
void run_unkeyed_case(const Backend& backend, draws& draw) {
  const std::size_t n = draw.length(backend.longest);
  const std::size_t others = draw.up_to(2 * n) + 1;
  const std::size_t width = draw.up_to(9);
  const array<short, 2> values({n, width}, draw.strides());
  const u64 operation = draw.below(4);
  const u64 seed = draw.any();
  CAPTURE(operation);
  CAPTURE(n);
  if (operation == 0)
    return agree(backend, apply_order{}, array_of(random_permutation<u32>(n, seed), draw.strides()), values);
  if (operation == 3) {
    std::vector<u64> places = random_permutation<u64>(n + others, seed);
    places.resize(n);
    return agree(backend, copy_to_order{}, array_of(places, draw.strides()), values,
                 array<short, 2>({n + others, width}, draw.strides()));
  }
  const auto indices = array_of(random_below<int>(n, others, seed), draw.strides());
  if (operation == 1) return agree(backend, sort_into_bins{}, array<int>({others + 1}), indices, values);
  agree(backend, copy_by_order{}, indices, array<short, 2>({others, width}, draw.strides()), values);
}

template <class Backend>
void run_step_case(const Backend& backend, draws& draw) {
  const auto number = [&](u64 most) { return static_cast<int>(draw.up_to(most)); };
  // Most calls are too short for a GPU to look at their order.
  const std::size_t n =
      draw.below(4) == 0 ? draw.below(std::min<std::size_t>(backend.longest, 200000)) : draw.length(backend.longest);
  const int side = 1 + static_cast<int>(std::cbrt(static_cast<double>(n >> draw.below(8))));
  const time_step step{n, side, number(40), number(100), number(30), number(3), draw.below(4) == 0};
  const u64 seed = draw.any();
  CAPTURE(n);
  step_agrees(backend, step, seed, draw.below(ways_of_a_step));
}

template <class Backend>
void run_rebin_case(const Backend& backend, draws& draw) {
  const auto share = [&] { return static_cast<int>(draw.up_to(100)); };
  const std::size_t n = draw.length(std::min<std::size_t>(backend.longest, 300000));
  const roomy_bins scene{n,       draw.up_to(n + 3), 100 - share(),      share(),
                         share(), share(),           draw.below(3) == 0, draw.below(4) == 0};
  const u64 seed = draw.any();
  CAPTURE(n);
  rebin_agrees(backend, scene, seed, draw.below(ways_to_rebin));
}

// `Backend::drawn(draw)` has a random policy.
template <class Backend>
void run_case(u64 seed) {
  CAPTURE(seed);
  psort::detail::sampling_seed = seed;
  draws draw(seed);
  const Backend backend = Backend::drawn(draw);
  constexpr void (*cases[])(const Backend&, draws&) = {run_keyed_case<signed char, falling>,
                                                       run_keyed_case<u16, rising>,
                                                       run_keyed_case<int, rising>,
                                                       run_keyed_case<float, falling>,
                                                       run_keyed_case<u64, falling>,
                                                       run_keyed_case<double, rising>,
                                                       run_keyed_case<short, paired, int>,
                                                       run_keyed_case<float, paired, u64>,
                                                       run_keyed_case<u64, compared>,
                                                       run_keyed_case<int, by_middle_bits>,
                                                       run_keyed_case<body, member_then_long, i128>,
                                                       run_keyed_case<body, by_function>,
                                                       run_copied_case<by_greater<int>>,
                                                       run_copied_case<by_middle_bits>,
                                                       run_copied_case<as_it_is<mixed_tuple>>,
                                                       run_copied_case<by_function>,
                                                       run_companion_case<int, rising>,
                                                       run_companion_case<double, falling>,
                                                       run_companion_case<body, member_then_long, i128>,
                                                       run_unkeyed_case,
                                                       run_rebin_case,
                                                       run_step_case,
                                                       run_step_case};
  cases[draw.below(std::size(cases))](backend, draw);
}

inline u64 setting(const char* name, u64 otherwise) {
  const char* given = std::getenv(name);
  return given != nullptr ? std::strtoull(given, nullptr, 10) : otherwise;
}

template <class Backend>
void run_cases() {
  const u64 first = setting("PSORT_TEST_SEED", 0);
  const u64 count = setting("PSORT_TEST_CASES", 600);
  std::atomic<u64> next = first;
  std::atomic<u64> passed = 0;
  const auto work = [&] {
    for (u64 seed = next++; seed < first + count; seed = next++) {
      try {
        run_case<Backend>(seed);
        ++passed;
      } catch (const std::exception& failure) {
        FAIL_CHECK("seed ", seed, ": ", std::string(failure.what()));
      } catch (...) {  // NOLINT(bugprone-empty-catch): a failed REQUIRE, which has been reported
      }
    }
  };
  std::vector<std::jthread> threads;
  for (unsigned t = 0; t < std::max(std::thread::hardware_concurrency(), 1U); ++t) threads.emplace_back(work);
  threads.clear();
  MESSAGE(passed.load(), " of ", count, " cases agree with the reference");
  CHECK(passed == count);
}

}  // namespace test
