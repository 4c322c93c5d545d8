// The names that need MPI, on two ranks.
#include <psort/mpi.hpp>
//
#include <doctest/doctest.h>

#include <vector>

#include "support/skip.hpp"

using ints = std::vector<int>;

void check_two_ranks(bool is_first) {
  const ints given = is_first ? ints{7, 2} : ints{5, 2, 9};

  // The tag changes how device data travels, so with host data any MPI will do.
  const psort::cuda_aware_t tag = psort::cuda_aware;
  ints keys = given;
  psort::sort(psort::distributed(MPI_COMM_WORLD, psort::seq, tag), keys);
  CHECK(keys == (is_first ? ints{2, 2} : ints{5, 7, 9}));

  ints balanced(is_first ? 4 : 1);
  ints order(balanced.size());
  psort::sort_by_key(psort::distributed(MPI_COMM_WORLD, psort::seq), psort::copy_into(given, balanced),
                     psort::order_into(order));
  CHECK(balanced == (is_first ? ints{2, 2, 5, 7} : ints{9}));
  CHECK(order == (is_first ? ints{1, 3, 2, 0} : ints{4}));
}

// One case, since a program starts MPI only once.
TEST_CASE("distributed") {
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks == 2) {
    check_two_ranks(rank == 0);
  } else {
    test::skip("needs two ranks");
  }
  MPI_Finalize();
}
