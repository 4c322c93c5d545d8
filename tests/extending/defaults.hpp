// Runs the default of each operation on a backend that would otherwise override it, and compares with `reference`. This
// tests the primitives also in ways that only a new operation would call them on that backend.
#pragma once

#include <doctest/doctest.h>

#include <psort/psort.hpp>
#include <vector>

#include "support/inputs.hpp"

namespace test {

// `make_backend(call)` gives a backend that can reach host vectors as data in the space Where.
template <psort::detail::space Where, class MakeBackend>
void check_defaults(const MakeBackend& make_backend) {
  namespace detail = psort::detail;
  using vector = detail::span<int, 1, Where>;
  using matrix = detail::span<int, 2, Where>;
  using indices = detail::span<const int, 1, Where>;
  constexpr std::size_t n = 1500;
  const std::vector<int> offsets{3, 3, 40, 1400};
  const std::vector<int> permutation = random_permutation<int>(n, 3);

  // `make_operation(keys, values, spare, runs)` is given three arrays of n integers.
  const auto compare = [&](const auto& make_operation) {
    std::vector<int> results[2];
    std::size_t runs[2] = {n, n};
    for (const int side : {0, 1}) {
      std::vector<int>& data = results[side] = random_below<int>(3 * n, 200, 1);
      const auto third = [&](std::size_t which) { return vector{data.data() + which * n, {n}, {1}}; };
      const auto operation = make_operation(third(0), third(1), third(2), &runs[side]);
      const auto arguments = detail::checked_arguments(operation, Where == detail::space::device);
      const detail::call_context call{operation.name, {}, {}, arguments.view()};
      auto backend = make_backend(call);
      if (side == 0) detail::reference::backend{call}.run(operation);
      if (side == 1) operation.run_default(backend);
      for (std::size_t i = runs[side]; i < n; ++i) data[i] = data[n + i] = 0;
    }
    CHECK(runs[0] == runs[1]);
    CHECK(results[0] == results[1]);
  };
  const auto keys_of = [](auto array) { return detail::sort_keys<decltype(array)>{array, {}}; };
  const auto rows_of = [](vector all, std::size_t length) { return matrix{all.data, {5, length}, {1, 5}}; };
  const indices order{permutation.data(), {n}, {1}};

  compare([&](vector keys, vector values, vector spare, std::size_t* /*runs*/) {
    using shape = detail::each_segment<indices>;
    using operation = detail::sort_operation<shape, detail::sort_keys<vector>, vector, detail::order_sink<vector>>;
    return operation{"sort", {{offsets.data(), {offsets.size()}, {1}}}, keys_of(keys), {values, {spare}}};
  });
  compare([&](vector keys, vector values, vector spare, std::size_t* /*runs*/) {
    auto both = detail::join(keys_of(rows_of(keys, 300)), keys_of(rows_of(values, 300)));
    using operation = detail::sort_operation<detail::each_row, decltype(both), matrix>;
    return operation{"sort_rows", {}, both, rows_of(spare, 300)};
  });
  compare([&](vector keys, vector values, vector spare, std::size_t* /*runs*/) {
    using operation = detail::sort_operation<detail::into_bins<vector>, detail::sort_keys<vector>, vector>;
    return operation{"bin_by_key", {spare}, keys_of(keys), values};
  });
  compare([&](vector keys, vector values, vector /*spare*/, std::size_t* /*runs*/) {
    return detail::permute_operation<indices, vector, vector>{order, {keys, values}};
  });
  compare([&](vector keys, vector values, vector /*spare*/, std::size_t* /*runs*/) {
    return detail::gather_operation{order, read_only(keys), values};
  });
  compare([&](vector keys, vector values, vector spare, std::size_t* /*runs*/) {
    return detail::select_operation{keys_of(read_only(rows_of(keys, 300))), keys_of(rows_of(values, 7)),
                                    rows_of(spare, 7), detail::each_row{}};
  });
  const detail::sum add;
  compare([&](vector keys, vector values, vector spare, std::size_t* runs) {
    using sums = detail::folded<vector, const detail::sum>;
    using operation = detail::fold_operation<true, detail::sort_keys<vector>, sums, detail::count_sink<vector>>;
    return operation{"fold", keys_of(keys), {values, &add}, {spare.slice(0, 1)}, runs};
  });
}

}  // namespace test
