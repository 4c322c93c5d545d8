#include "mpi/errors.hpp"

#include <stdexcept>

#include "mpi/signatures.hpp"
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
  const bool is_first = test::rank_in(MPI_COMM_WORLD) == 0;
  const std::vector<int> given = test::random_permutation<int>(9000, test::rank_in(MPI_COMM_WORLD));
  for (const bool rebalances : {false, true}) {
    std::vector<int> original = given;
    if (rebalances) original.resize(is_first ? 10000 - 1000 * test::size_of(MPI_COMM_WORLD) : 10000);
    std::vector<int> keys = original;
    std::vector<int> order = original;
    std::vector<int> values = original;
    const psort::view_list list(psort::copy_into(given, values));
    int failures = 0;
    for (;; ++failures) {
      psort::release_memory();
      const std::string message = test::error_of([&] {
        const test::failing_allocation fault(is_first ? failures : -1);
        rebalances ? psort::sort_by_key(world(), psort::copy_into(given, keys), psort::order_into(order), list)
                   : psort::sort_by_key(world(), keys, psort::order_into(order));
      });
      if (message == "no error") break;
      CHECK(message.find("out of host memory") != std::string::npos);
      CHECK((keys == original && order == original && values == original));
    }
    CHECK(failures > 0);
    CHECK(std::ranges::is_sorted(keys));
  }
}

TEST_CASE("a comparator that throws on one rank hangs nobody and loses nothing") {
  const std::size_t rank = test::rank_in(MPI_COMM_WORLD);
  std::vector<int> original = test::make_keys<int>(test::distribution::random, 300, rank);
  int stride = 150;
  SUBCASE("shuffled") {}
  SUBCASE("merged in place") {
    std::iota(original.begin(), original.end(), 300 * rank);
    for (const int i : {5, 100, 200})
      original[i] = (original[i] + 300) % static_cast<int>(300 * test::size_of(MPI_COMM_WORLD));
    stride = 25;
  }
  for (int allowed = 0, thrown = 1; thrown != 0; allowed += stride) {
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
  test::check_bad_comparators_across(psort::par, [](const auto& values) { return test::host_array{values}; });
}

TEST_CASE("signatures") { test::check_signatures(); }

TEST_CASE("a search for boundaries that fails is an error, and loses nothing") {
  const std::size_t rank = test::rank_in(MPI_COMM_WORLD);
  std::vector<int> keys = test::random_permutation<int>(3000, rank);
  const test::u64 before = checksum_of_all(keys);
  const auto by_rank = [rank](int a, int b) { return rank % 2 == 0 ? a < b : a > b; };
  const std::string message = test::error_of([&] { psort::sort(world(), psort::ordered_by(keys, by_rank)); });
  // With other numbers of ranks, the search may happen to find boundaries that all accept.
  if (test::size_of(MPI_COMM_WORLD) == 3) CHECK(message.find("no order that all ranks agree on") != std::string::npos);
  CHECK(checksum_of_all(keys) == before);
}
