// Every operation with allocations that fail, and many times over. `make(vector)` gives an array with span() and
// read().
#pragma once

#include <doctest/doctest.h>

#include <psort/psort.hpp>

#include "support/allocations.hpp"
#include "support/inputs.hpp"
#include "support/messages.hpp"

namespace test {

inline constexpr int operations = 31;

// Three arrays of one length, the second of them a permutation, offsets for four segments or bins, and keys that
// are sorted in each of those.
template <class Policy, class Span>
void run_operation(int which, const Policy& policy, Span keys, Span order, Span values, Span offsets, Span runs) {
  const std::size_t n = keys.size();
  const auto front = [](Span array, std::size_t count) { return Span(array.data(), count); };
  const auto shaped = [](Span array, auto... shape) {
    if constexpr (std::is_same_v<Span, psort::host_span<int>>) {
      return psort::host_span(array.data(), shape...);
    } else {
      return psort::device_span(array.data(), shape...);
    }
  };
  const auto in_rows = [&](Span array) { return shaped(array, 2, n / 2); };
  if (which == 0) psort::sort(policy, keys);
  if (which == 1) psort::sort_by_key(policy, keys, values, psort::order_into(order));
  if (which == 2) psort::argsort(policy, keys, order);
  if (which == 3) psort::permute(policy, order, keys, values);
  if (which == 4) psort::gather(policy, order, keys, values);
  if (which == 5) psort::segmented_sort(policy, offsets, keys, values);
  if (which == 6) psort::sort_rows(policy, in_rows(keys), in_rows(values));
  if (which == 7) psort::bin_by_key(policy, offsets, keys, values);
  if (which == 8) psort::reduce_by_key(policy, keys, values);
  if (which == 9) psort::sort_reduce_by_key(policy, keys, values);
  if (which == 10) psort::sort_unique(policy, psort::lexicographic(keys, values, order));
  if (which == 11) psort::select_k(policy, keys, front(values, n / 2), front(order, n / 2));
  if (which == 12) psort::sort_by_key(policy, psort::lexicographic(keys, values), order);
  const Span ends(offsets.data() + 1, 4);
  if (which == 13) psort::segmented_sort(policy, psort::segments(front(offsets, 4), ends), keys, values);
  if (which == 14) psort::argsort_rows(policy, in_rows(keys), in_rows(order));
  if (which == 15) psort::segmented_sort_reduce_by_key(policy, offsets, keys, values);
  if (which == 16) psort::merge_runs(policy, offsets, runs, values);
  if (which == 17) psort::lower_bound(policy, front(runs, n / 90), keys, order);
  if (which == 18) psort::upper_bound(policy, front(runs, n / 90), keys, order);
  if (which == 19) psort::is_sorted(policy, runs, psort::count_into(front(order, 1)));
  if (which == 20) psort::sort_by_key(policy, keys, psort::inverse_into(order));
  if (which == 21) {
    psort::sort_unique(policy, front(keys, n / 2), psort::offsets_into(values),
                       psort::run_ids_into(front(order, n / 2)));
  }
  if (which == 22) psort::scatter(policy, order, keys, values);
  const auto last = static_cast<std::ptrdiff_t>(n);
  if (which == 23) psort::argsort_bins(policy, offsets, psort::outside_last(values), order);
  if (which == 24) {
    const auto bins = psort::interleaved(psort::within(keys, last / 3, last), 3);
    psort::bin_by_key(policy, offsets, bins, values, psort::order_into(order));
  }
  // On the device, computed keys would need a compiler for kernels.
  if constexpr (std::is_same_v<Span, psort::host_span<int, 1>>) {
    if (which == 25)
      psort::sort_by_key(policy, psort::computed(n, [&](std::size_t i) { return keys.data()[i]; }), keys, values);
  } else if (which == 25) {
    psort::sort_by_key(policy, keys, values);
  }
  const psort::tiles layout{4, 8};
  if (which == 26) psort::sort_by_key(policy, shaped(keys, n / 3, layout), shaped(values, n / 3, 2, layout));
  if (which == 27) psort::segmented_sort_unique(policy, offsets, keys);
  if (which == 28) psort::select_k(policy, offsets, keys, shaped(values, 4, n / 9), shaped(order, 4, n / 9));
  if (which == 29) psort::lower_bound(policy, shaped(runs, 2, n / 180), in_rows(keys), in_rows(order));
  if (which == 30) psort::rebin(policy, offsets, front(order, 4), keys, values);
  psort::wait(policy);
}

inline std::vector<std::vector<int>> arrays_of_length(int n) {
  std::vector arrays{random_below<int>(n, 4, 1),
                     random_permutation<int>(n, 2),
                     random_below<int>(n, 99, 3),
                     {0, n / 90, n / 9, n / 2, n},
                     random_below<int>(n, 999, 4)};
  psort::segmented_sort(psort::reference, arrays[3], arrays[4]);
  return arrays;
}

// `Fault(after)` makes the allocation after so many fail. A call may do without it, and must then be right.
template <class Fault, class Policy, class Make>
void check_failing_allocations(const Policy& policy, Make make) {
  const auto given = arrays_of_length(60000);
  int failures = 0;
  for (int which = 0; which < operations; ++which) {
    auto expected = given;
    const auto host = [&](int a) { return psort::host_span(expected[a].data(), expected[a].size()); };
    run_operation(which, psort::reference, host(0), host(1), host(2), host(3), host(4));
    for (int after = 0;; ++after) {
      bool fired = true;
      INFO("operation ", which, ", allocation ", after);
      const std::array arrays{make(given[0]), make(given[1]), make(given[2]), make(given[3]), make(given[4])};
      const auto call = [&] {
        run_operation(which, policy, arrays[0].span(), arrays[1].span(), arrays[2].span(), arrays[3].span(),
                      arrays[4].span());
      };
      psort::release_memory();
      const std::string message = error_of([&] {
        const Fault fault(after);
        call();
        fired = fault.fired();
      });
      if (message != "no error") {
        ++failures;
        CHECK(message.find("memory") != std::string::npos);
        CHECK(std::ranges::equal(arrays, given, {}, [](const auto& array) { return array.read(); }));
        call();
      }
      // A fold leaves at least four runs, and what lies past them is unspecified.
      const bool folds = (which >= 8 && which <= 10) || which == 15 || which == 21 || which == 27;
      for (int a = 0; a < 5; ++a)
        CHECK(std::equal(expected[a].begin(), folds ? expected[a].begin() + 4 : expected[a].end(),
                         arrays[a].read().begin()));
      if (!fired) break;
    }
  }
  CHECK(failures >= operations - 5);  // gather, the searches and is_sorted may need no memory.
}

// `live()` counts what is allocated.
template <class Policy, class Make, class Live>
void check_no_leaks(const Policy& policy, Make make, Live live) {
  const auto run = [&] {
    for (int call = 0; call < 10000; ++call) {
      const auto given = arrays_of_length(static_cast<int>(1 + mix(call) % (call % 101 == 0 ? 100000 : 2000)));
      run_operation(call % operations, policy, make(given[0]).span(), make(given[1]).span(), make(given[2]).span(),
                    make(given[3]).span(), make(given[4]).span());
    }
    psort::release_memory();
    return live();
  };
  const auto warm = run();  // What psort learns of each kernel, it keeps.
  CHECK(run() == warm);
}

}  // namespace test
