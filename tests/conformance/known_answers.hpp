// Inputs that have broken other sorting libraries, with their answers written out. These also pin `reference` down.
#pragma once

#include <doctest/doctest.h>

#include <climits>
#include <limits>
#include <numeric>

#include "conformance/operations.hpp"
#include "support/inputs.hpp"

namespace test {

template <class Backend, class Operation, class Key>
bool gives(const Backend& backend, Operation operation, const std::vector<Key>& keys, const std::vector<Key>& sorted) {
  auto actual = array_of(keys);
  backend.run(operation, actual);
  return actual.storage == array_of(sorted).storage;
}

template <class Backend>
bool orders(const Backend& backend, const std::vector<float>& keys, const std::vector<int>& order) {
  auto actual_keys = array_of(keys);
  array<int> actual_order({keys.size()});
  backend.run(find_order{}, actual_keys, actual_order);
  return actual_keys.storage == array_of(keys).storage && actual_order.storage == array_of(order).storage;
}

template <class T>
bool begins_with(array<T> found, const std::vector<T>& front) {
  return std::memcmp(found.on_host().data(), front.data(), front.size() * sizeof(T)) == 0;
}

template <class Backend>
void check_known_folds(const Backend& backend) {
  array<int> count({1});
  auto keys = array_of<int>({7, 2, 3, 2, 1, 7, 3, 7});
  auto values = array_of<int>({4, 8, 1, 2, 5, 1, 8, 2});
  backend.run(sort_and_sum{}, count, keys, values);
  CHECK((begins_with(count, {4}) && begins_with(keys, {1, 2, 3, 7}) && begins_with(values, {5, 10, 9, 7})));

  auto zeros = array_of<double>({-0.0, 1, 0.0, -0.0});
  backend.run(keep_distinct{}, count, zeros);
  CHECK((begins_with(count, {2}) && begins_with(zeros, {-0.0, 1})));

  array<u64> runs({1});
  auto signs = array_of<float>({0.0F, -0.0F});
  auto sums = array<double, 2>({2, 1}).holding({1, 2});
  backend.run(sum_runs{}, runs, signs, sums);
  CHECK((begins_with(runs, {1}) && begins_with(signs, {0.0F}) && sums.on_host().data()[0] == 3));
}

template <class Backend>
bool selects(const Backend& backend, const std::vector<float>& keys, const std::vector<int>& indices) {
  auto actual_keys = array_of(keys);
  array<float> out_keys({indices.size()});
  array<int> out_indices({indices.size()});
  backend.run(select_first{}, actual_keys, out_keys, out_indices);
  return out_indices.storage == array_of(indices).storage;
}

// One run of 50,000 numbers whose sum depends on its brackets.
template <class Backend>
void check_float_sums(const Backend& backend, int repeats) {
  std::vector<double> terms = random_below<double>(50000, 1000, 1);
  for (double& term : terms) term = 1 / (term + 1);
  std::vector<double> sums;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    array<u64> count({1});
    auto keys = array_of(std::vector<float>(terms.size()));
    auto values = array<double, 2>({terms.size(), 1}).holding(terms);
    backend.run(sum_runs{}, count, keys, values);
    sums.push_back(values.on_host().data()[0]);
  }
  CHECK(std::ranges::count(sums, sums[0]) == repeats);
  CHECK(sums[0] == doctest::Approx(std::accumulate(terms.begin(), terms.end(), 0.0)).epsilon(1e-12));
}

template <class Backend>
void check_known_answers(const Backend& backend) {
  using ints = std::vector<int>;
  using floats = std::vector<float>;
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  constexpr float infinity = std::numeric_limits<float>::infinity();
  CHECK(gives(backend, sort_all<>{}, ints{1, 0, -1, -2, -3}, {-3, -2, -1, 0, 1}));
  CHECK(gives(backend, sort_all<>{}, ints{INT_MAX, 0, INT_MIN, -1}, {INT_MIN, -1, 0, INT_MAX}));
  CHECK(gives(backend, sort_all<>{}, ints(256, 7), ints(256, 7)));
  CHECK(gives(backend, sort_all<true>{}, floats{1, nan, 2}, {2, 1, nan}));
  CHECK(gives(backend, sort_all<true>{}, floats{-nan, -0.0F, -infinity, nan, 0, infinity},
              {infinity, -0.0F, 0, -infinity, -nan, nan}));
  CHECK(orders(backend, {0.77F, 0, nan, 0.5F, 0.85F}, {1, 3, 0, 4, 2}));
  CHECK(orders(backend, {0, -0.0F, 0}, {0, 1, 2}));
  CHECK(orders(backend, {1, 2, 3, 3, 2, 1}, {0, 5, 1, 4, 2, 3}));
  CHECK(selects(backend, {-1, nan, 2}, {0}));
  CHECK(selects(backend, {-1, nan, 2}, {}));
  CHECK(selects(backend, {-1, nan, 2}, {0, 2, 1}));
  CHECK(selects(backend, {nan, 0, -0.0F, 0}, {1, 2}));
  check_known_folds(backend);
  if (!quick()) check_float_sums(backend, backend.longest > 10000 ? 200 : 2);
}

}  // namespace test
