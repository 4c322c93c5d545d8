// Looks for proof that a comparator is no strict weak order, for `validated`.
//
// The reference orders the keys, and they are divided into runs wherever a key precedes the next. Under a strict weak
// order, one key then precedes another exactly if it is in an earlier run. That is tested for each key with itself,
// with the first of its run, and with those 1, 2, 4, ... places before it. A correct comparator passes every test.
#pragma once

#include <cstddef>
#include <psort/backends/reference/reference.hpp>
#include <psort/error.hpp>
#include <string>
#include <vector>

namespace psort::detail {

// Throws if the keys of one segment show a flaw. The message counts the keys from `part.first`.
template <division Division, class Keys>
void check_order_in(const char* operation, const Keys& keys, const segment& part) {
  const auto precedes = [&](std::size_t i, std::size_t j) { return reference::precedes_at(keys, i, j); };
  const auto name = [&](std::size_t i) {
    return "keys[" + (Division == division::rows ? std::to_string(part.row) + ", " : "") +
           std::to_string(part.first + i) + "]";
  };
  const auto accuse = [&](const std::string& proof) {
    throw_error(operation, "the comparator or operator< of the keys is no strict weak order: %s", proof.c_str());
  };
  for (std::size_t i = 0; i < part.count; ++i) {
    if (precedes(i, i)) accuse(name(i) + " precedes itself");
  }

  std::vector<std::size_t> order;
  std::vector<std::size_t> run_start;
  reference::find_order(keys, order, run_start);
  for (std::size_t place = 0; place < part.count; ++place) {
    const bool begins_run = place == 0 || precedes(order[place - 1], order[place]);
    run_start[place] = begins_run ? place : run_start[place - 1];
    const auto test = [&](std::size_t earlier) {
      const bool forwards = precedes(order[earlier], order[place]);
      const bool backwards = precedes(order[place], order[earlier]);
      if (!backwards && forwards == (earlier < run_start[place])) return;
      const std::string both = name(order[earlier]) + " and " + name(order[place]);
      accuse(forwards && backwards
                 ? both + " precede each other"
                 : "its answer for " + both + " contradicts its others, as with a NaN or a tolerance");
    };
    for (std::size_t distance = 1; distance <= place; distance *= 2) test(place - distance);
    if (!begins_run) test(run_start[place]);
  }
}

template <class Shape, class Keys>
void check_order(const char* operation, const Shape& shape, const Keys& keys) {
  constexpr division kind = division_of<Shape>;
  for (std::size_t p = 0; p < count_segments(shape, keys.array); ++p) {
    const segment part = segment_at(shape, keys.array, p);
    detail::check_order_in<kind>(operation, keys_in<kind>(keys, part), part);
  }
}

// The arrays of the operation are on the host, and have not been changed yet.
template <class Operation>
void check_comparators([[maybe_unused]] const Operation& operation, [[maybe_unused]] const call_context& call) {
  if constexpr (requires { operation.sort; }) {
    detail::check_comparators(operation.sort, call);
  } else if constexpr (requires { requires !decltype(Operation::keys)::built_in; }) {
    const auto keys = detail::source_keys(operation.keys);
    if constexpr (requires { operation.shape; }) {
      const reference::backend checker{call};
      operation.check_contents(checker);
      detail::check_order(call.operation, operation.shape, keys);
    } else {
      detail::check_order(call.operation, std::conditional_t<decltype(keys)::rank == 2, each_row, whole_array>{}, keys);
    }
  }
}

}  // namespace psort::detail
