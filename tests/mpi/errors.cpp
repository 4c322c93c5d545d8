#include "mpi/errors.hpp"

#include <stdexcept>

#include "conformance/bad_comparators.hpp"
#include "support/allocations.hpp"

namespace {

const auto& world() {
  static const auto policy = psort::distributed(MPI_COMM_WORLD, psort::par);
  return policy;
}

test::u64 checksum_of_all(const std::vector<int>& keys) {
  test::u64 sum = 0;
  for (const int key : keys) sum += test::mix(key);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  return sum;
}

}  // namespace

TEST_CASE("a bad call on one rank") {
  test::check_distributed_errors([](const std::vector<int>& values) { return test::host_array{values}; });
  CHECK(test::error_of([] { psort::sort(psort::distributed(MPI_COMM_NULL, psort::par), std::vector{1}); }) ==
        "psort::sort: distributed needs an intracommunicator that this rank is in");
}

TEST_CASE("each allocation of one rank fails in turn") {
  const std::vector<int> original = test::random_permutation<int>(9000, test::rank_in(MPI_COMM_WORLD));
  std::vector<int> keys = original;
  std::vector<int> order = original;
  int failures = 0;
  for (;; ++failures) {
    psort::release_memory();
    const std::string message = test::error_of([&] {
      const test::failing_allocation fault(test::rank_in(MPI_COMM_WORLD) == 0 ? failures : -1);
      psort::sort_by_key(world(), keys, psort::order_into(order));
    });
    if (message == "no error") break;
    CHECK(message.find("out of host memory") != std::string::npos);
    CHECK((keys == original && order == original));
  }
  CHECK(failures > 0);
  CHECK(std::ranges::is_sorted(keys));
}

TEST_CASE("a comparator that throws on one rank hangs nobody and loses nothing") {
  const std::size_t rank = test::rank_in(MPI_COMM_WORLD);
  const std::vector<int> original = test::make_keys<int>(test::distribution::random, 300, rank);
  for (int allowed = 0, thrown = 1; thrown != 0; allowed += 150) {
    std::vector<int> keys = original;
    int calls = 0;
    const auto fails = [&](int a, int b) {
      return rank == 0 && ++calls > allowed ? throw std::range_error("enough") : a < b;
    };
    try {
      thrown = 0;
      psort::sort(world(), psort::ordered_by(keys, fails));
    } catch (const std::runtime_error& failure) {
      thrown = 1;
      CHECK(std::string(failure.what()).ends_with("enough"));
    }
    CHECK(checksum_of_all(keys) == checksum_of_all(original));
  }
}

TEST_CASE("a comparator that is no strict weak order hangs nobody and loses nothing") {
  const std::size_t rank = test::rank_in(MPI_COMM_WORLD);
  test::for_each_flaw({1, 7, 100, 3000, 20000}, true, [&](std::size_t n, test::flaw kind, test::u64 seed) {
    const std::vector<float> all = test::keys_for<float>(kind, n, seed);
    const std::vector<std::size_t> starts = test::make_starts(n, test::size_of(MPI_COMM_WORLD), seed);
    std::vector<test::u32> origins(starts[rank + 1] - starts[rank]);
    std::iota(origins.begin(), origins.end(), starts[rank]);
    std::vector<float> keys = test::gathered(all, origins);
    psort::sort_by_key(world(), psort::ordered_by(keys, test::bad_comparator{kind}), origins);

    CHECK(test::array_of(keys).storage == test::array_of(test::gathered(all, origins)).storage);
    std::vector<int> copies(n);
    for (const test::u32 origin : origins) ++copies[origin];
    MPI_Allreduce(MPI_IN_PLACE, copies.data(), static_cast<int>(n), MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK(copies == std::vector<int>(n, 1));
  });
}
