// Bad calls from host code: each throws an error that says what is wrong, and leaves the data as it was.
// `make(vector)` gives an array on the side under test, with span() and read().
#pragma once

#include <doctest/doctest.h>

#include <psort/psort.hpp>

#include "support/inputs.hpp"
#include "support/messages.hpp"

namespace test {

template <class Policy, class Make>
void check_errors(const Policy& policy, Make make) {
  const auto error_in = [&](auto call) {
    return error_of([&] {
      call();
      psort::wait(policy);
    });
  };
  const std::vector<int> original{3, 1, 2, 0};
  const auto keys = make(original);
  const auto values = make(original);
  const auto order = make(original);
  const auto three = make(std::vector<int>{0, 1, 2});

  CHECK(error_in([&] { psort::sort_by_key(policy, keys.span(), values.span(), three.span()); }) ==
        "psort::sort_by_key: value 2 has length 3, but keys has length 4");
  CHECK(error_in([&] { psort::argsort(policy, keys.span(), keys.span()); }) ==
        "psort::argsort: keys (4 elements) and order (4 elements) share memory");
  CHECK(error_in([&] { psort::sort(policy, psort::at_most<3>(keys.span())); }) ==
        "psort::sort: keys has length 4, but at_most allows 3");
  for (const std::size_t n : {10, 2000000}) {
    const auto both = make(std::vector<int>(n));
    [[maybe_unused]] const std::string count = " (" + std::to_string(n) + " elements)";
    CHECK(error_in([&] { psort::sort_by_key(policy, both.span(), both.span()); }) ==
          std::string("psort::sort_by_key: keys")
              .append(count)
              .append(" and value 1")
              .append(count)
              .append(" share memory"));
  }

  CHECK(error_in([&] { psort::sort(policy, psort::lexicographic(keys.span(), three.span())); }) ==
        "psort::sort: keys 2 has length 3, but keys 1 has length 4");
  CHECK(error_in([&] { psort::sort_reduce_by_key(policy, keys.span(), three.span()); }) ==
        "psort::sort_reduce_by_key: values has length 3, but keys has length 4");
  CHECK(error_in([&] { psort::sort_unique(policy, keys.span(), psort::count_into(three.span())); }) ==
        "psort::sort_unique: count has length 3, but must have 1");
  CHECK(error_in([&] { psort::select_k(policy, three.span(), keys.span(), order.span()); }) ==
        "psort::select_k: out_keys asks for 4 of only 3 keys");
  CHECK(error_in([&] { psort::select_k(policy, keys.span(), three.span(), order.span()); }) ==
        "psort::select_k: out_indices has length 4, but out_keys has length 3");
  CHECK(error_in([&] { psort::select_k(policy, keys.span(), keys.span(), order.span()); }) ==
        "psort::select_k: keys (4 elements) and out_keys (4 elements) share memory");
  const auto past_the_end = make(std::vector<int>{0, 2, 5});
  CHECK(error_in([&] {
          psort::segmented_sort(policy, past_the_end.span(),
                                psort::lexicographic(keys.span(), values.span(), order.span()));
        }) == "psort::segmented_sort: offsets[2] is 5, outside the 4 keys");

  const auto bad_offsets = [&](const std::vector<int>& given) {
    const auto offsets = make(given);
    return error_in([&] {
      psort::segmented_sort(policy, offsets.span(), psort::at_most<3>(keys.span()), values.span(),
                            psort::order_into(order.span()));
    });
  };
  CHECK(bad_offsets({2, 5}) == "psort::segmented_sort: offsets[1] is 5, outside the 4 keys");
  CHECK(bad_offsets({-1, 2}) == "psort::segmented_sort: offsets[0] is -1, outside the 4 keys");
  CHECK(bad_offsets({0, 3, 2, 4}) == "psort::segmented_sort: offsets decrease: offsets[2] is 2, after 3");
  CHECK(bad_offsets({0, 4}) == "psort::segmented_sort: segment 0 has 4 keys, but at_most allows 3");
  CHECK(error_in([&] { psort::bin_by_key(policy, order.span(), keys.span(), values.span()); }) ==
        "psort::bin_by_key: bins[0] is 3, but offsets has room for 3 bins");

  const auto bad_segments = [&](const std::vector<int>& begins, const std::vector<int>& ends) {
    const std::array bounds{make(begins), make(ends)};
    return error_in([&] {
      psort::segmented_sort(policy, psort::segments(bounds[0].span(), bounds[1].span()), keys.span(), values.span(),
                            psort::inverse_into(order.span()));
    });
  };
  CHECK(bad_segments({0, 2}, {2}) == "psort::segmented_sort: ends has length 1, but begins has length 2");
  CHECK(bad_segments({0, 2}, {2, 5}) == "psort::segmented_sort: ends[1] is 5, outside the 4 keys");
  CHECK(bad_segments({0, -1}, {2, 4}) == "psort::segmented_sort: begins[1] is -1, but that segment ends at 4");
  CHECK(bad_segments({2, 1}, {4, 3}) == "psort::segmented_sort: the segments overlap: keys[2] lies in more than one");
  CHECK(bad_segments({0, 0, 0}, {4, 4, 4}).starts_with("psort::segmented_sort: the segments overlap"));

  const auto bad_runs = [&](const std::vector<int>& given) {
    const auto offsets = make(given);
    std::string message = error_in([&] { psort::merge_runs(policy, offsets.span(), keys.span(), values.span()); });
    CHECK(error_in([&] {
            psort::merge_runs(policy, offsets.span(), psort::lexicographic(keys.span(), values.span()));
          }) == message);
    return message;
  };
  CHECK(bad_runs({0, 1, 4}) == "psort::merge_runs: a run is out of order: keys[3] precedes keys[2]");
  CHECK(bad_runs({1, 3, 0}) == "psort::merge_runs: offsets decrease: offsets[2] is 0, after 3");
  const auto counted = make(std::vector<int>{7});
  CHECK(error_in([&] {
          psort::segmented_sort_reduce_by_key(policy, past_the_end.span(), keys.span(), values.span(),
                                              psort::run_ids_into(order.span()), psort::count_into(counted.span()));
        }) == "psort::segmented_sort_reduce_by_key: offsets[2] is 5, outside the 4 keys");
  CHECK(past_the_end.read() == std::vector{0, 2, 5});
  CHECK(counted.read() == std::vector{7});
  CHECK(error_in([&] { psort::sort_unique(policy, keys.span(), psort::offsets_into(order.span())); }) ==
        "psort::sort_unique: starts has length 4, but needs at least that of the keys plus one, 5");
  CHECK(error_in([&] { psort::lower_bound(policy, three.span(), keys.span(), counted.span()); }) ==
        "psort::lower_bound: positions has length 1, but queries has length 4");
  CHECK(error_in([&] { psort::sort_by_key(policy, keys.span(), psort::inverse_into(three.span())); }) ==
        "psort::sort_by_key: places has length 3, but keys has length 4");

  const auto outside = make(std::vector<int>{1, 0, 4, 2});
  const auto repeating = make(std::vector<int>{1, 0, 1, 2});
  CHECK(error_in([&] { psort::permute(policy, outside.span(), keys.span()); }) ==
        "psort::permute: order[2] is 4, outside the 4 elements");
  CHECK(error_in([&] { psort::permute(policy, repeating.span(), keys.span()); }).ends_with("repeats index 1"));
  const auto spoilt = make(original);
  CHECK(error_in([&] { psort::gather(policy, outside.span(), keys.span(), spoilt.span()); }) ==
        "psort::gather: order[2] is 4, outside the 4 elements");
  CHECK(error_in([&] { psort::scatter(policy, outside.span(), keys.span(), spoilt.span()); }) ==
        "psort::scatter: order[2] is 4, outside the 4 elements");
  CHECK(error_in([&] {
          psort::scatter(policy, repeating.span(), keys.span(), spoilt.span());
        }).ends_with("repeats index 1"));
  CHECK(error_in([&] { psort::scatter(policy, three.span(), keys.span(), spoilt.span()); }) ==
        "psort::scatter: from has length 4, but order has length 3");

  const auto target = make(original);
  const auto copy = psort::copy_into(keys.span(), target.span());
  CHECK(error_in([&] { psort::sort(policy, psort::copy_into(three.span(), target.span())); }) ==
        "psort::sort: the source of keys has length 3, but keys has length 4");
  const auto empty = make(std::vector<int>{});
  CHECK(error_in([&] { psort::sort(policy, psort::copy_into(empty.span(), target.span())); }) ==
        "psort::sort: the source of keys has length 0, but keys has length 4");
  CHECK(error_in([&] { psort::sort(policy, psort::copy_into(keys.span(), keys.span())); }) ==
        "psort::sort: the source of keys (4 elements) and keys (4 elements) share memory");
  CHECK(error_in([&] { psort::permute(policy, order.span(), copy, keys.span()); }) ==
        "psort::permute: the source of value 1 (4 elements) and value 2 (4 elements) share memory");
  CHECK(error_in([&] { psort::permute(policy, order.span(), copy, target.span()); }) ==
        "psort::permute: value 1 (4 elements) and value 2 (4 elements) share memory");
  CHECK(error_in([&] { psort::permute(policy, outside.span(), copy, values.span()); }) ==
        "psort::permute: order[2] is 4, outside the 4 elements");
  CHECK(error_in([&] { psort::segmented_sort(policy, past_the_end.span(), copy, values.span()); }) ==
        "psort::segmented_sort: offsets[2] is 5, outside the 4 keys");
  // The target holds good bins, so only a check of what the source holds finds this.
  const auto zeros = make(std::vector<int>(4));
  CHECK(error_in([&] {
          psort::bin_by_key(policy, order.span(), psort::copy_into(keys.span(), zeros.span()), values.span());
        }) == "psort::bin_by_key: bins[0] is 3, but offsets has room for 3 bins");

  CHECK(error_in([] {}) == "no error");
  CHECK(keys.read() == original);
  CHECK(values.read() == original);
  CHECK(order.read() == original);
}

}  // namespace test
