// The calls that the conformance suite makes, as objects that a kernel can take.
#pragma once

#include <psort/psort.hpp>

#include "support/arrays.hpp"

namespace test {

using psort::argsort;
using psort::bin_by_key;
using psort::gather;
using psort::permute;
using psort::reduce_by_key;
using psort::segmented_sort;
using psort::select_k;
using psort::sort_by_key;
using psort::sort_reduce_by_key;
using psort::sort_rows;
using psort::sort_unique;

#define PSORT_TEST_OPERATION(name, parameters, call)                                                         \
  struct name {                                                                                              \
    template <class Policy, class A, class B, class... Rest>                                                 \
    PSORT_FUNCTION void operator()(const Policy& policy, PSORT_TEST_UNWRAP parameters, Rest... rest) const { \
      call;                                                                                                  \
    }                                                                                                        \
  }
#define PSORT_TEST_UNWRAP(...) __VA_ARGS__

template <bool Descending = false>
struct sort_all {
  template <class Policy, class Keys, class... Values>
  PSORT_FUNCTION void operator()(const Policy& policy, Keys keys, Values... values) const {
    if constexpr (Descending) {
      sort_by_key(policy, psort::descending(keys), values...);
    } else {
      sort_by_key(policy, keys, values...);
    }
  }
};

template <std::size_t Bound>
struct sort_bounded {
  template <class Policy, class Keys, class... Values>
  PSORT_FUNCTION void operator()(const Policy& policy, Keys keys, Values... values) const {
    sort_by_key(policy, psort::at_most<Bound>(keys), values...);
  }
};

struct sort_segments {
  template <class Policy, class... Arrays>
  PSORT_FUNCTION void operator()(const Policy& policy, Arrays... arrays) const {
    segmented_sort(policy, arrays...);
  }
};

struct order_living {
  int begin;
  int end;

  template <class Policy, class Offsets, class Bins, class Order>
  PSORT_FUNCTION void operator()(const Policy& policy, Offsets offsets, Bins bins, Order order) const {
    psort::argsort_bins(policy, offsets, psort::within(psort::outside_last(bins), begin, end), order);
  }
};

// Keys are positions in a table of ranks. A key that is not real, such as padding, would be far outside it.
struct by_lookup {
  const int* ranks;
  PSORT_FUNCTION bool operator()(u32 a, u32 b) const { return ranks[a] < ranks[b]; }
};

struct by_last_digit {
  PSORT_FUNCTION bool operator()(u64 a, u64 b) const { return a % 10 < b % 10; }
};

// Too large to hold in a network or to carry through a merge.
struct record {
  int rank;
  int filler[9];
  PSORT_FUNCTION friend bool operator<(const record& a, const record& b) { return a.rank < b.rank; }
};

PSORT_TEST_OPERATION(sort_with_order, (A keys, B order), sort_by_key(policy, keys, rest..., psort::order_into(order)));
PSORT_TEST_OPERATION(find_order, (A keys, B order), argsort(policy, keys, order, rest...));
PSORT_TEST_OPERATION(sort_by_lookup, (A keys, B ranks),
                     sort_by_key(policy, psort::ordered_by(keys, by_lookup{ranks.data()}), rest...));
PSORT_TEST_OPERATION(sort_segments_by_digit, (A offsets, B keys),
                     segmented_sort(policy, offsets, psort::descending(psort::ordered_by(keys, by_last_digit{})),
                                    psort::order_into(rest)...));
PSORT_TEST_OPERATION(sort_segments_with_order, (A offsets, B keys),
                     segmented_sort(policy, offsets, psort::descending(keys), psort::order_into(rest)...));
PSORT_TEST_OPERATION(sort_each_row, (A keys, B order), sort_rows(policy, keys, psort::order_into(order), rest...));
PSORT_TEST_OPERATION(sort_into_bins, (A offsets, B bins), bin_by_key(policy, offsets, bins, rest...));
PSORT_TEST_OPERATION(apply_order, (A order, B first), permute(policy, order, first, rest...));
PSORT_TEST_OPERATION(copy_by_order, (A order, B from), gather(policy, order, from, rest...));
PSORT_TEST_OPERATION(copy_to_order, (A order, B from), psort::scatter(policy, order, from, rest...));

// x -> scale * x + shift. Applying one after another is associative, and shows any change of order.
struct affine {
  u32 scale;
  u32 shift;
};

struct compose {
  PSORT_FUNCTION affine operator()(const affine& a, const affine& b) const {
    return {(a.scale | 1) * (b.scale | 1), a.shift * (b.scale | 1) + b.shift};
  }
};

struct last_wins {
  template <class T>
  PSORT_FUNCTION T operator()(const T& /*a*/, const T& b) const {
    return b;
  }
};

template <class A, class B>
PSORT_FUNCTION auto pair_of(A a, B b) {
  return psort::lexicographic(a, psort::descending(b));
}

template <class A, class B>
PSORT_FUNCTION auto digit_then(A a, B b) {
  return psort::descending(psort::lexicographic(psort::ordered_by(a, by_last_digit{}), b));
}

PSORT_TEST_OPERATION(sort_pairs, (A a, B b), sort_by_key(policy, pair_of(a, b), psort::order_into(rest)...));
PSORT_TEST_OPERATION(find_pair_order, (A a, B b), argsort(policy, pair_of(a, b), rest...));
PSORT_TEST_OPERATION(sort_pair_rows, (A a, B b), sort_rows(policy, pair_of(a, b), psort::order_into(rest)...));
PSORT_TEST_OPERATION(sort_tuple_segments, (A offsets, B values),
                     segmented_sort(policy, offsets, psort::descending(psort::lexicographic(rest...)), values));
PSORT_TEST_OPERATION(sort_by_digit_then, (A a, B b), sort_by_key(policy, digit_then(a, b), rest...));

// A fold's first argument receives the count.
PSORT_TEST_OPERATION(sum_runs, (A count, B keys), reduce_by_key(policy, keys, rest..., psort::count_into(count)));
PSORT_TEST_OPERATION(sort_and_sum, (A count, B keys),
                     sort_reduce_by_key(policy, keys, rest..., psort::count_into(count)));
PSORT_TEST_OPERATION(sort_and_compose, (A count, B keys),
                     sort_reduce_by_key(policy, psort::descending(keys), rest..., compose{}, psort::count_into(count)));
PSORT_TEST_OPERATION(sum_tuples, (A count, B values),
                     sort_reduce_by_key(policy, pair_of(rest...), values, psort::count_into(count)));
PSORT_TEST_OPERATION(keep_last_by_digit, (A count, B values),
                     reduce_by_key(policy, digit_then(rest...), values, last_wins{}, psort::count_into(count)));
// The second call is right only if every member got the count of the first.
PSORT_TEST_OPERATION(keep_distinct, (A count, B keys),
                     sort_unique(policy, keys.first(sort_unique(policy, keys, rest...)), psort::count_into(count)));

PSORT_TEST_OPERATION(select_first, (A keys, B out_keys), select_k(policy, keys, out_keys, rest...));
PSORT_TEST_OPERATION(select_last, (A keys, B out_keys), select_k(policy, psort::descending(keys), out_keys, rest...));
PSORT_TEST_OPERATION(select_in_segments, (A offsets, B keys),
                     select_k(policy, offsets, psort::descending(keys), rest...));
PSORT_TEST_OPERATION(select_by_lookup, (A keys, B ranks),
                     select_k(policy, psort::ordered_by(keys, by_lookup{ranks.data()}), rest...));

struct select_pairs {
  template <class Policy, class A, class B, class Indices>
  PSORT_FUNCTION void operator()(const Policy& policy, A a, B b, A out_a, B out_b, Indices indices) const {
    select_k(policy, pair_of(a, b), psort::lexicographic(out_a, out_b), indices);
  }
};

#undef PSORT_TEST_OPERATION
#undef PSORT_TEST_UNWRAP

}  // namespace test
