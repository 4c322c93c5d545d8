// 2^22 u64 + u32 on each rank, against the local sorts side by side. Run it under mpirun.
#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <numeric>
#include <psort/mpi.hpp>
#include <vector>

namespace {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

constexpr std::size_t count = 1 << 22;
constexpr int runs = 7;

struct timing {
  double seconds;
  psort::detail::mpi::report phases;
};

// A key follows from its value, its global position at the start.
u64 key_of(u32 value) { return psort::detail::scramble(value); }

template <class Sort>
timing median_of(std::vector<u64>& keys, std::vector<u32>& values, int rank, const Sort& sort) {
  std::vector<timing> times(runs);
  for (timing& time : times) {
    std::iota(values.begin(), values.end(), rank * count);
    std::ranges::transform(values, keys.begin(), key_of);
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    sort(time.phases);
    time.seconds = MPI_Wtime() - start;
    MPI_Allreduce(MPI_IN_PLACE, &time.seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  }
  std::ranges::sort(times, {}, &timing::seconds);
  return times[runs / 2];
}

// The keys are distinct. If they rise across all ranks and each has its own value, none was lost.
bool is_right(const std::vector<u64>& keys, const std::vector<u32>& values, int rank, int ranks) {
  u64 before = 0;
  MPI_Sendrecv(&keys.back(), 1, MPI_UINT64_T, (rank + 1) % ranks, 0, &before, 1, MPI_UINT64_T,
               (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  int right = (rank == 0 || before < keys.front()) &&
              std::ranges::adjacent_find(keys, std::greater_equal<>{}) == keys.end() &&
              std::ranges::equal(keys, values, {}, {}, key_of) && std::ranges::max(values) < ranks * count;
  MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  return right != 0;
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::vector<u64> keys(count);
  std::vector<u32> values(count);
  const timing local =
      median_of(keys, values, rank, [&](auto& /*phases*/) { psort::sort_by_key(psort::seq, keys, values); });
  const timing global = median_of(keys, values, rank, [&](psort::detail::mpi::report& phases) {
    auto policy = psort::distributed(MPI_COMM_WORLD, psort::seq);
    policy.context.times = &phases;
    psort::sort_by_key(policy, keys, values);
  });
  const bool right = is_right(keys, values, rank, ranks);
  if (const auto& phases = global.phases; rank == 0) {
    std::printf(
        "ranks %2d  local sorts %.1f ms  distributed %.1f ms  ratio %.2f  prepare %.1f  sort and copy %.1f  "
        "search %.1f  exchange %.1f  merge %.1f  rounds %d%s\n",
        ranks, local.seconds * 1e3, global.seconds * 1e3, global.seconds / local.seconds, phases.prepare * 1e3,
        phases.local_sort * 1e3, phases.search * 1e3, phases.exchange * 1e3, phases.merge * 1e3, phases.rounds,
        right ? "" : "  WRONG");
  }
  MPI_Finalize();
  return right ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
