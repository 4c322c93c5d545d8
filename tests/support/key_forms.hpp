// Ways to make keys of elements. Each has the type `item` of its elements, and `keys(array)`.
#pragma once

#include <functional>
#include <psort/keyed_by.hpp>
#include <tuple>

#include "support/inputs.hpp"

namespace test {

using psort::detail::i128;
using psort::detail::u128;

struct body {
  float mass;
  u32 cell;
  std::int16_t tag;
  u16 kind;
  int id;
};

struct [[gnu::packed]] packed_body {
  char kind;
  double mass;
};

using mixed_tuple = std::tuple<signed char, double, u16>;

// Every 4 bytes of the items follow the distribution, so any member has ties and special numbers.
template <class T>
std::vector<T> make_items(distribution kind, std::size_t n, u64 seed) {
  std::vector<T> items(n);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t at = 0; at < sizeof(T); at += sizeof(u32)) {
      const u64 bits = key_bits(kind, i, n, 32, 8, seed + at);
      std::memcpy(reinterpret_cast<std::byte*>(&items[i]) + at, &bits, std::min(sizeof(u32), sizeof(T) - at));
    }
  }
  return items;
}

struct mass_by_kind {
  PSORT_FUNCTION double operator()(const body& item) const { return item.kind % 2 == 0 ? item.mass : item.tag; }
};

struct low_byte_of_cell {
  PSORT_FUNCTION std::int64_t operator()(const body& item) const { return item.cell % 256; }
};

struct by_last_three_bits {
  PSORT_FUNCTION bool operator()(u32 a, u32 b) const { return a % 8 < b % 8; }
};

#define PSORT_TEST_FORM(name, element, ...)                              \
  struct name {                                                          \
    using item = element;                                                \
    template <class Items, class... Unused>                              \
    PSORT_FUNCTION static auto keys(Items items, Unused... /*others*/) { \
      return __VA_ARGS__;                                                \
    }                                                                    \
  }

PSORT_TEST_FORM(by_cell, body, psort::keyed_by(items, &body::cell));
PSORT_TEST_FORM(by_falling_mass, body, psort::descending(psort::keyed_by(items, &body::mass)));
PSORT_TEST_FORM(by_packed_member, packed_body, psort::keyed_by(items, &packed_body::mass));
PSORT_TEST_FORM(by_three_members, body,
                psort::descending(
                    psort::lexicographic(psort::keyed_by(items, &body::tag),
                                         psort::descending(psort::key_bits(psort::keyed_by(items, &body::cell), 0, 4)),
                                         psort::keyed_by(items, &body::mass))));
PSORT_TEST_FORM(by_middle_bits, int, psort::key_bits(items, 5, 23));
PSORT_TEST_FORM(by_no_bits, u64, psort::descending(psort::key_bits(items, 64, 64)));
PSORT_TEST_FORM(by_straddling_bits, i128, psort::key_bits(psort::descending(items), 61, 70));
PSORT_TEST_FORM(by_bits_of_member, body, psort::key_bits(psort::keyed_by(items, &body::id), 24, 32));
PSORT_TEST_FORM(by_function, body, psort::descending(psort::keyed_by(items, mass_by_kind{})));
PSORT_TEST_FORM(by_computed_bin, body, psort::keyed_by(items, low_byte_of_cell{}));
PSORT_TEST_FORM(by_function_then_member, body,
                psort::lexicographic(psort::key_bits(psort::keyed_by(items, low_byte_of_cell{}), 0, 3),
                                     psort::descending(psort::keyed_by(items, &body::mass))));
PSORT_TEST_FORM(by_compared_member, body,
                psort::lexicographic(psort::ordered_by(psort::keyed_by(items, &body::cell), by_last_three_bits{}),
                                     psort::descending(psort::keyed_by(items, &body::tag))));
template <class T>
PSORT_TEST_FORM(as_it_is, T, items);
template <class T>
PSORT_TEST_FORM(by_greater, T, psort::ordered_by(items, std::greater<T>{}));

#undef PSORT_TEST_FORM

}  // namespace test
