// The conformance of members, functions, ranges of bits, long keys and the standard comparators.
#pragma once

#include <array>
#include <functional>
#include <limits>
#include <tuple>
#include <utility>

#include "conformance/agree.hpp"
#include "support/key_forms.hpp"

namespace test {

template <class Form>
struct sort_form {
  template <class Policy, class Items, class... Values>
  PSORT_FUNCTION void operator()(const Policy& policy, Items items, Values... values) const {
    sort_by_key(policy, Form::keys(items), values...);
  }
};

template <class Form>
struct copy_form {
  template <class Policy, class Items, class Values>
  PSORT_FUNCTION void operator()(const Policy& policy, Items from, Items to, Values values, Values moved) const {
    sort_by_key(policy, Form::keys(psort::copy_into(from, to)), psort::copy_into(values, moved));
  }
};

// One object makes every other call, chosen by the number and the ranks of its arrays.
template <class Form>
struct other_calls {
  template <class Policy, class Items, class Order>
  PSORT_FUNCTION void operator()(const Policy& policy, Items items, Order order) const {
    if constexpr (decltype(items.elements)::rank == 2) {
      sort_rows(policy, Form::keys(items), psort::order_into(order));
    } else {
      argsort(policy, Form::keys(items), order);
    }
  }

  template <class Policy, class Items, class Indices>
  PSORT_FUNCTION void operator()(const Policy& policy, Items items, Items first, Indices indices) const {
    select_k(policy, Form::keys(items), first, indices);
  }
};

template <class Form>
struct segment_form {
  template <class Policy, class Offsets, class Items>
  PSORT_FUNCTION void operator()(const Policy& policy, Offsets offsets, Items items) const {
    segmented_sort(policy, offsets, Form::keys(items));
  }
};

template <class Form>
struct fold_form {
  template <class Policy, class Count, class Items, class Values>
  PSORT_FUNCTION void operator()(const Policy& policy, Count count, Items items, Values values) const {
    sort_reduce_by_key(policy, Form::keys(items), values, psort::count_into(count));
  }
};

template <class Form>
struct bin_form {
  template <class Policy, class Offsets, class Items>
  PSORT_FUNCTION void operator()(const Policy& policy, Offsets offsets, Items items) const {
    bin_by_key(policy, offsets, Form::keys(items));
  }

  template <class Policy, class Offsets, class Items>
  PSORT_FUNCTION void operator()(const Policy& policy, Offsets offsets, Items from, Items to) const {
    bin_by_key(policy, offsets, Form::keys(psort::copy_into(from, to)));
  }
};

template <class Form, class Backend>
void form_sorts(const Backend& backend, std::size_t longest = 20000) {
  using item = typename Form::item;
  INFO(std::string(__PRETTY_FUNCTION__));
  for_each_input(std::min(longest, backend.longest), [&](std::size_t n, distribution kind, u64 seed) {
    agree(backend, sort_form<Form>{}, array_of(make_items<item>(kind, n, seed), layout_for(seed)), array<u32>({n}));
  });
}

template <class Form, class Backend>
void form_copies(const Backend& backend, std::size_t longest = 20000) {
  using item = typename Form::item;
  INFO(std::string(__PRETTY_FUNCTION__));
  for_each_input(std::min(longest, backend.longest), [&](std::size_t n, distribution kind, u64 seed) {
    const auto given = array_of(make_items<item>(kind, n, seed), layout_for(seed));
    agree(backend, copy_form<Form>{}, given, array<item>({n}), array<u32>({n}),
          array_of(std::vector<u32>(n), seed % 5 == 0 ? layout::strided : layout::right));
  });
}

template <class Form, class Backend>
void form_works_everywhere(const Backend& backend) {
  using item = typename Form::item;
  INFO(std::string(__PRETTY_FUNCTION__));
  for_each_input(std::min<std::size_t>(backend.longest, 2049), [&](std::size_t n, distribution kind, u64 seed) {
    const auto given = array_of(make_items<item>(kind, n, seed), layout_for(seed));
    const std::size_t k = std::min<std::size_t>(n, mix(seed) % 50);
    const std::size_t rows = seed % 3 + 1;
    if (seed % 4 == 0) agree(backend, other_calls<Form>{}, given, array<int>({n}));
    if (seed % 4 == 1) agree(backend, other_calls<Form>{}, given, array<item>({k}), array<int>({k}));
    if (seed % 4 == 2) fold_agrees(backend, fold_form<Form>{}, given, array<u32>({n}));
    if (seed % 4 == 3) {
      agree(backend, other_calls<Form>{},
            array<item, 2>({rows, n / 3}, layout_for(seed)).holding(make_items<item>(kind, rows * (n / 3), seed)),
            array<int, 2>({rows, n / 3}));
    }
    const auto offsets = array_of(sorted_copy(random_below<int>(seed % 20, n + 1, seed)));
    if (seed % 3 == 0) agree(backend, segment_form<Form>{}, offsets, given);
  });
}

// Each form's key is below 256 in these items.
template <class Form, class Backend>
void form_bins(const Backend& backend) {
  INFO(std::string(__PRETTY_FUNCTION__));
  for_each_input(std::min<std::size_t>(backend.longest, 131073), [&](std::size_t n, distribution kind, u64 seed) {
    std::vector<body> items = make_items<body>(kind, n, seed);
    for (body& item : items) item.cell &= 255;
    const auto given = array_of(items, layout_for(seed));
    if (seed % 2 == 0) agree(backend, bin_form<Form>{}, array<int>({257}), given);
    if (seed % 2 == 1) agree(backend, bin_form<Form>{}, array<int>({257}), given, array<body>({n}));
  });
}

template <class Form, class Backend>
bool form_gives(const Backend& backend, const std::vector<typename Form::item>& items, const std::vector<u32>& order) {
  auto actual = array_of(items);
  auto numbers = array_of(sorted_copy(order));
  backend.run(sort_form<Form>{}, actual, numbers);
  return numbers.storage == array_of(order).storage;
}

// These also pin `reference` down.
template <class Backend>
void check_known_forms(const Backend& backend) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const std::vector<body> bodies{
      {nan, 0x21, -1, 7, 0}, {-0.0F, 0x12, 5, 7, 0}, {2, 0x21, 5, 7, 0}, {0.0F, 0x13, -9, 7, 0}};
  CHECK(form_gives<by_cell>(backend, bodies, {1, 3, 0, 2}));
  CHECK(form_gives<by_falling_mass>(backend, bodies, {2, 1, 3, 0}));
  CHECK(form_gives<by_three_members>(backend, bodies, {2, 1, 0, 3}));
  CHECK(form_gives<by_middle_bits>(backend, {-1, 0x1f, 0x40, 0x7f800020, 0x3f}, {1, 3, 4, 2, 0}));
  const i128 one = 1;
  CHECK(form_gives<as_it_is<i128>>(backend, {one << 64, -1, (one << 64) - 1, -(one << 100), 0}, {3, 1, 4, 2, 0}));
  CHECK(form_gives<by_greater<mixed_tuple>>(backend, {{1, nan, 0}, {1, 0.0, 1}, {1, -0.0, 2}, {2, -5, 0}, {-3, 9, 0}},
                                            {3, 2, 1, 0, 4}));
}

// Keys that need no kernel from the caller's file.
template <class Backend>
void check_described_keys(const Backend& backend) {
  check_known_forms(backend);
  form_sorts<by_cell>(backend, SIZE_MAX);
  form_sorts<by_falling_mass>(backend);
  form_sorts<by_three_members>(backend);
  form_sorts<by_middle_bits>(backend, SIZE_MAX);
  form_sorts<as_it_is<i128>>(backend);
  form_sorts<by_greater<mixed_tuple>>(backend);
  form_sorts<by_packed_member>(backend);
  form_copies<by_cell>(backend, 300001);
  form_works_everywhere<by_falling_mass>(backend);
  form_bins<by_cell>(backend);
  if constexpr (Backend::thorough) {
    form_sorts<as_it_is<std::array<int, 3>>>(backend);
    form_sorts<as_it_is<std::array<u16, 40>>>(backend, 1025);
    form_sorts<as_it_is<std::tuple<char, u8, std::pair<int, u8>, std::tuple<u8, float>, short>>>(backend, 1025);
    form_sorts<by_straddling_bits>(backend);
    form_sorts<by_no_bits>(backend, 1025);
    form_copies<by_middle_bits>(backend, 300001);
    form_copies<by_three_members>(backend);
    form_works_everywhere<by_middle_bits>(backend);
    form_works_everywhere<as_it_is<std::pair<short, short>>>(backend);
    form_works_everywhere<by_greater<u128>>(backend);
    form_bins<by_bits_of_member>(backend);
  }
}

template <class Backend>
void check_computed_keys(const Backend& backend) {
  form_sorts<by_function>(backend, 300001);
  form_sorts<by_function_then_member>(backend);
  form_sorts<by_compared_member>(backend);
  form_copies<by_function>(backend);
  form_works_everywhere<by_function>(backend);
  form_bins<by_computed_bin>(backend);
}

// One of each kind, for a backend that treats all alike.
template <class Backend>
void check_some_forms(const Backend& backend) {
  form_sorts<by_three_members>(backend);
  form_sorts<as_it_is<mixed_tuple>>(backend);
  form_copies<by_function>(backend);
  form_bins<by_computed_bin>(backend);
}

}  // namespace test

#define PSORT_CONFORMANCE_KEY_FORMS(name, ...)                                                 \
  TEST_CASE(name ": members, bits and long keys") { test::check_described_keys(__VA_ARGS__); } \
  TEST_CASE(name ": functions as keys") { test::check_computed_keys(__VA_ARGS__); }
