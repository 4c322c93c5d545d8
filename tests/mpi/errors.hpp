// What is wrong on the last rank makes every rank throw. `make(vector)` gives an array with span() and read().
#pragma once

#include <numeric>

#include "conformance/bad_comparators.hpp"
#include "mpi/suite.hpp"
#include "support/messages.hpp"

namespace test {

template <class Make>
void check_distributed_errors(Make make) {
  const std::size_t last = size_of(MPI_COMM_WORLD) - 1;
  const bool guilty = rank_in(MPI_COMM_WORLD) == last;
  const std::string quoted = guilty ? "" : "psort::sort_by_key: rank " + std::to_string(last) + " failed: ";
  const std::vector<int> original = random_permutation<int>(60000, rank_in(MPI_COMM_WORLD));
  const auto keys = make(original);
  const auto values = make(original);
  const auto fewer = make(std::vector<int>(3));
  const auto all = psort::distributed(MPI_COMM_WORLD, psort::par);

  CHECK(error_of([&] { psort::sort_by_key(all, keys.span(), (guilty ? fewer : values).span()); }) ==
        quoted + "psort::sort_by_key: value 1 has length 3, but keys has length 60000");
  CHECK(error_of([&] { psort::sort_by_key(all, psort::copy_into((guilty ? fewer : values).span(), keys.span())); }) ==
        "psort::sort_by_key: the ranks have " + std::to_string(60000 * last + 3) +
            " elements in all, but their targets have room for " + std::to_string(60000 * (last + 1)));
  const auto source = make(original);
  CHECK(error_of([&] {
          psort::sort_by_key(all, psort::copy_into((guilty ? fewer : source).span(), keys.span()), values.span());
        }) == quoted + "psort::sort_by_key: value 1 has length 60000, but the source of keys has length 3");
  psort::workspace capped(guilty ? 100 : SIZE_MAX);
  CHECK(error_of([&] {
          psort::sort_by_key(psort::distributed(MPI_COMM_WORLD, psort::par.with(capped)), keys.span(),
                             psort::order_into(values.span()));
        }).ends_with("capped at 100"));
  if (last > 0) {
    const psort::view_list list = guilty ? psort::view_list() : psort::view_list(values.span());
    CHECK(error_of([&] { psort::sort_by_key(all, keys.span(), list); }).ends_with("in number, type or shape"));
  }
  CHECK(keys.read() == original);
  CHECK(values.read() == original);
  CHECK(error_of([&] { psort::sort_by_key(all, keys.span(), values.span()); }) == "no error");
  CHECK(std::ranges::is_sorted(values.read()));
}

// Each element comes out once, with its value, unless the call finds that there is no order. In half of the calls the
// ranks also change their counts.
template <class Local, class Make>
void check_bad_comparators_across(const Local& local, Make make) {
  const std::size_t rank = rank_in(MPI_COMM_WORLD);
  for_each_flaw({1, 7, 100, 3000, 20000}, true, [&](std::size_t n, flaw kind, u64 seed) {
    const std::vector<float> all = keys_for<float>(kind, n, seed);
    const std::vector<std::size_t> before = make_starts(n, size_of(MPI_COMM_WORLD), seed);
    const std::vector<std::size_t> after = make_starts(n, size_of(MPI_COMM_WORLD), seed + mix(seed) % 2);
    std::vector<u32> own(before[rank + 1] - before[rank]);
    std::iota(own.begin(), own.end(), before[rank]);
    const auto given = make(gathered(all, own));
    const auto keys = make(std::vector<float>(after[rank + 1] - after[rank]));
    const auto origins = make(std::vector<u32>(after[rank + 1] - after[rank]));
    const std::string message = error_of([&] {
      psort::sort_by_key(psort::distributed(MPI_COMM_WORLD, local),
                         psort::ordered_by(psort::copy_into(given.span(), keys.span()), bad_comparator{kind}),
                         psort::order_into(origins.span()));
    });
    if (message != "no error") {
      CHECK(message.find("no order that all ranks agree on") != std::string::npos);
      CHECK(array_of(given.read()).storage == array_of(gathered(all, own)).storage);
      return;
    }

    CHECK(array_of(keys.read()).storage == array_of(gathered(all, origins.read())).storage);
    std::vector<int> copies(n);
    for (const u32 origin : origins.read()) ++copies[origin];
    MPI_Allreduce(MPI_IN_PLACE, copies.data(), static_cast<int>(n), MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK(copies == std::vector<int>(n, 1));
  });
}

}  // namespace test
