// The data of any Kokkos device, with all ranks on one.
#include "kokkos/portable.hpp"
#include "mpi/errors.hpp"

TEST_CASE("the data of a Kokkos device, under portable") {
  const Kokkos::ScopeGuard guard;
  const auto run = [](const auto& call, auto&... arrays) {
    test::on_copies_in<test::device_space>(
        [&](auto... views) { call(psort::portable(test::device_space{}), views...); }, arrays...);
  };
  test::check_distributed(MPI_COMM_WORLD, run);
  test::check_rebalancing(MPI_COMM_WORLD, run);
}
