// Values of rank 5 in every layout. `reference` divides them into pieces as the other backends do, so the answers here
// come from the indices alone.
#pragma once

#include <doctest/doctest.h>

#include <numeric>

#include "conformance/operations.hpp"
#include "support/inputs.hpp"

namespace test::high {

template <class T>
using tensor = array<T, 5>;
using shape = std::array<std::size_t, 5>;

inline constexpr layout layouts[] = {layout::right, layout::left, layout::strided};

template <class T>
T& element(tensor<T>& items, const shape& index) {
  auto offset = static_cast<std::ptrdiff_t>(items.margin);
  for (int d = 0; d < 5; ++d) offset += static_cast<std::ptrdiff_t>(index[d]) * items.stride[d];
  return reinterpret_cast<T*>(items.storage.data())[offset];
}

template <class Visit>
void for_each_index(const shape& extent, const Visit& visit) {
  for (std::size_t flat = 0; flat < extent[0] * extent[1] * extent[2] * extent[3] * extent[4]; ++flat) {
    shape index{};
    for (std::size_t d = 0, rest = flat; d < 5; rest /= extent[d++]) index[d] = rest % extent[d];
    visit(index);
  }
}

// Returns `to` with the elements of `from` in an order, which applies to dimension 0, or else to each row.
template <class T>
tensor<T> gathered(tensor<T> from, tensor<T> to, const std::vector<int>& order, bool rows = false) {
  for_each_index(to.extent, [&](const shape& index) {
    shape source = index;
    source[rows ? 1 : 0] = static_cast<std::size_t>(order[rows ? index[0] * to.extent[1] + index[1] : index[0]]);
    element(to, index) = element(from, source);
  });
  return to;
}

// The order that sorts each `length` keys, counted from their first.
inline std::vector<int> order_of(const std::vector<int>& keys, std::size_t length) {
  std::vector<int> order(keys.size());
  for (std::size_t first = 0; first < keys.size(); first += length) {
    const std::span own(&order[first], length);
    std::iota(own.begin(), own.end(), 0);
    std::ranges::sort(own, {}, [&](int i) { return std::pair(keys[first + i], i); });
  }
  return order;
}

// A target whose noise differs from that of every source.
template <class T>
tensor<T> blank(const shape& extent, layout order) {
  tensor<T> items(extent, order);
  std::ranges::reverse(items.storage);
  return items;
}

struct sort_and_copy {
  template <class Policy, class Keys, class Value, class Copied>
  PSORT_FUNCTION void operator()(const Policy& policy, Keys keys, Value value, Copied from, Copied to) const {
    sort_by_key(policy, keys, value, psort::copy_into(from, to));
  }
};

// In place, and from each layout into each.
template <class Backend>
void check_sorts(const Backend& backend, const shape& extent) {
  const std::vector<int> given = random_below<int>(extent[0], 20, 1);
  const std::vector<int> order = order_of(given, extent[0]);
  for (const layout first : layouts) {
    for (const layout second : layouts) {
      CAPTURE(first);
      CAPTURE(second);
      auto keys = array_of(given);
      tensor<u64> value(extent, first);
      tensor<u16> from(extent, first);
      auto to = blank<u16>(extent, second);
      const auto expected_value = gathered(value, value, order);
      const auto expected_to = gathered(from, to, order);
      backend.run(sort_and_copy{}, keys, value, from, to);
      CHECK(value.storage == expected_value.storage);
      CHECK(to.storage == expected_to.storage);
    }
  }
}

template <class Backend>
void check_rows(const Backend& backend, const shape& extent) {
  const std::vector<int> given = random_below<int>(extent[0] * extent[1], 20, 2);
  for (const layout order : layouts) {
    CAPTURE(order);
    array<int, 2> keys({extent[0], extent[1]}, order);
    array<int, 2> columns(keys.extent);
    tensor<u64> value(extent, order);
    const auto expected = gathered(value, value, order_of(given, extent[1]), true);
    backend.run(sort_each_row{}, keys.holding(given), columns, value);
    CHECK(value.storage == expected.storage);
  }
}

template <class Backend>
void check_moves(const Backend& backend, const shape& extent) {
  const std::vector<int> order = random_permutation<int>(extent[0], 3);
  auto indices = array_of(order);
  for (const layout first : layouts) {
    CAPTURE(first);
    tensor<u64> value(extent, first);
    for (const layout second : layouts) {
      CAPTURE(second);
      auto to = blank<u64>(extent, second);
      const auto expected = gathered(value, to, order);
      backend.run(copy_by_order{}, indices, value, to);
      CHECK(to.storage == expected.storage);
    }
    const auto expected = gathered(value, value, order);
    backend.run(apply_order{}, indices, value);
    CHECK(value.storage == expected.storage);
  }
}

template <class Backend>
void check_folds(const Backend& backend, const shape& extent) {
  const std::size_t runs = std::min<std::size_t>(extent[0], 7);
  std::vector<int> given = random_permutation<int>(extent[0], 4);
  for (int& key : given) key %= 7;
  for (const layout order : layouts) {
    CAPTURE(order);
    auto keys = array_of(given);
    auto count = array_of<int>({-1});
    tensor<u64> value(extent, order);
    auto expected = value;
    expected.cleared_from(0);
    for_each_index(extent, [&](shape index) {
      const u64 term = element(value, index);
      index[0] = static_cast<std::size_t>(given[index[0]]);
      element(expected, index) += term;
    });
    backend.run(sort_and_sum{}, count, keys, value);
    CHECK(count.storage == array_of<int>({static_cast<int>(runs)}).storage);
    CHECK(value.cleared_from(runs).storage == expected.storage);
  }
}

// Rows that are narrow, that are wide enough for the GPU to move them by columns, and that are empty.
template <class Backend>
void check_all(const Backend& backend, std::size_t length) {
  for (const shape& extent :
       {shape{length, 2, 2, 1, 3}, shape{9, 5, 4, 2, 3}, shape{0, 2, 2, 2, 2}, shape{5, 2, 0, 2, 2}}) {
    CAPTURE(extent[0]);
    check_sorts(backend, extent);
    check_rows(backend, extent);
    check_moves(backend, extent);
    check_folds(backend, extent);
  }
}

}  // namespace test::high
