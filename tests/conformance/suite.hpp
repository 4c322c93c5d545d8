// The conformance suite: a backend must give the bits that `reference` gives. A backend has
//
//   longest, longest_permute      the longest arrays to try
//   thorough                      whether to try every key type; each costs a kernel where sorts are templates
//   run(operation, arrays...)     calls operation(policy, views...), and leaves the results in the arrays
//
// and PSORT_CONFORMANCE("name", backend) instantiates the suite for it.
#pragma once

#include "conformance/copies.hpp"
#include "conformance/folds.hpp"
#include "conformance/indices.hpp"
#include "conformance/known_answers.hpp"
#include "conformance/searches.hpp"
#include "conformance/selection.hpp"
#include "conformance/sorts.hpp"
#include "conformance/sums.hpp"

// Built-in keys, which on the device need no nvcc.
#define PSORT_CONFORMANCE_BUILT_IN(name, ...)                                       \
  TEST_CASE(name ": known answers") { test::check_known_answers(__VA_ARGS__); }     \
  TEST_CASE(name ": key types") { test::check_key_types(__VA_ARGS__); }             \
  TEST_CASE(name ": values") { test::check_values(__VA_ARGS__); }                   \
  TEST_CASE(name ": at_most") { test::check_bounds(__VA_ARGS__); }                  \
  TEST_CASE(name ": segments") { test::check_segments(__VA_ARGS__); }               \
  TEST_CASE(name ": rows") { test::check_rows(__VA_ARGS__); }                       \
  TEST_CASE(name ": tuples") { test::check_tuples(__VA_ARGS__); }                   \
  TEST_CASE(name ": folds") { test::check_folds(__VA_ARGS__); }                     \
  TEST_CASE(name ": selection") { test::check_selection(__VA_ARGS__); }             \
  TEST_CASE(name ": bins") { test::check_bins(__VA_ARGS__); }                       \
  TEST_CASE(name ": copy_into") { test::check_copies(__VA_ARGS__); }                \
  TEST_CASE(name ": indices") { test::check_indices(__VA_ARGS__); }                 \
  TEST_CASE(name ": sorted keys") { test::check_searches_and_merges(__VA_ARGS__); } \
  TEST_CASE(name ": permute and gather") { test::check_moves(__VA_ARGS__); }

#define PSORT_CONFORMANCE_COMPARED(name, ...)                                                                        \
  TEST_CASE(name ": comparators") { test::check_comparators(__VA_ARGS__); }                                          \
  TEST_CASE(name ": fold operators") { test::check_fold_operators(__VA_ARGS__); }                                    \
  TEST_CASE(name ": compared sorted keys") { test::check_sorted_keys<test::u64, test::compared, int>(__VA_ARGS__); } \
  TEST_CASE(name ": compared selection") { test::check_compared_selection(__VA_ARGS__); }

#define PSORT_CONFORMANCE(name, ...)            \
  PSORT_CONFORMANCE_BUILT_IN(name, __VA_ARGS__) \
  PSORT_CONFORMANCE_COMPARED(name, __VA_ARGS__)
