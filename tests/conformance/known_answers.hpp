// Inputs that have broken other sorting libraries, with their answers written out. These also pin `reference` down.
#pragma once

#include <doctest/doctest.h>

#include <climits>
#include <limits>

#include "conformance/operations.hpp"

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
}

}  // namespace test
