// 2^22 u64 + u32 on each rank, against the local sorts of shuffled keys side by side. Run it under mpirun.
//
//   X1  The keys are shuffled.
//   X2  They were in order across the ranks, and then 1% have moved to anywhere on another rank.
//   X3  2^24 shuffled pairs on each rank, all on one GPU, through the host.
//   X4  The same with cuda_aware.
#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <numeric>
#include <psort/mpi.hpp>
#include <vector>

#ifdef PSORT_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

namespace {

using psort::detail::scramble;
using psort::detail::u32;
using psort::detail::u64;

constexpr int runs = 7;

struct timing {
  double seconds;
  psort::detail::mpi::report phases;
};

// A value is its position in the whole input, and `key_of(value)` is its key.
class pairs {
 public:
  const std::size_t count;
  void* on_device = nullptr;  // If it is set, the sorts get the keys and then the values there.

  pairs(u32 rank, u32 ranks, std::size_t length) : count(length), rank_(rank), ranks_(ranks) {}

  template <class KeyOf, class Sort>
  timing median_of(const KeyOf& key_of, const Sort& sort) {
    std::vector<timing> times(runs);
    for (timing& time : times) {
      std::iota(values_.begin(), values_.end(), rank_ * count);
      std::ranges::transform(values_, keys_.begin(), key_of);
      copy(true);
      MPI_Barrier(MPI_COMM_WORLD);
      const double start = MPI_Wtime();
      if (on_device == nullptr) sort(psort::seq, keys_, values_, time.phases);
#ifdef PSORT_HAS_CUDA
      if (auto* keys = static_cast<u64*>(on_device)) {
        sort(psort::par_device, psort::device_span(keys, count),
             psort::device_span(reinterpret_cast<u32*>(keys + count), count), time.phases);
      }
#endif
      time.seconds = MPI_Wtime() - start;
      MPI_Allreduce(MPI_IN_PLACE, &time.seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    copy(false);
    std::ranges::sort(times, {}, &timing::seconds);
    return times[runs / 2];
  }

  // If the pairs rise across all ranks and each value has its own key, the sort was stable and lost nothing.
  template <class KeyOf>
  bool is_right(const KeyOf& key_of) const {
    const auto pair_of = [&](u32 value) { return std::pair(key_of(value), value); };
    u32 before = 0;
    MPI_Sendrecv(&values_.back(), 1, MPI_UINT32_T, static_cast<int>((rank_ + 1) % ranks_), 0, &before, 1, MPI_UINT32_T,
                 static_cast<int>((rank_ + ranks_ - 1) % ranks_), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    int right = (rank_ == 0 || pair_of(before) < pair_of(values_.front())) &&
                std::ranges::adjacent_find(values_, std::greater_equal<>{}, pair_of) == values_.end() &&
                std::ranges::equal(keys_, values_, {}, {}, key_of) && std::ranges::max(values_) < ranks_ * count;
    MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    return right != 0;
  }

 private:
  void copy([[maybe_unused]] bool to_device) {
#ifdef PSORT_HAS_CUDA
    const auto one = [&](auto& host, void* device) {
      cudaMemcpy(to_device ? device : host.data(), to_device ? host.data() : device, count * sizeof host[0],
                 cudaMemcpyDefault);
    };
    if (on_device != nullptr)
      one(keys_, on_device), one(values_, static_cast<u64*>(on_device) + count), cudaDeviceSynchronize();
#endif
  }

  u32 rank_;
  u32 ranks_;
  std::vector<u64> keys_ = std::vector<u64>(count);
  std::vector<u32> values_ = std::vector<u32>(count);
};

bool run_rows(u32 rank, u32 ranks, void* on_device) {
  const std::size_t count = on_device != nullptr ? 1 << 24 : 1 << 22;
  const auto shuffled = [](u32 value) { return scramble(value); };
  const auto after_time_step = [count, total = u64{ranks} * count, gap = ~u64{0} / ranks / count](u32 value) {
    const u64 chance = scramble(value);
    const u64 elsewhere = (value / count + 1) * count + scramble(chance) % std::max(total - count, count);
    return (chance % 100 == 0 ? elsewhere % total : value) * gap + chance % gap;
  };

  pairs data(rank, ranks, count);
  data.on_device = on_device;
  const timing local = data.median_of(
      shuffled, [](auto own, auto&& keys, auto&& values, auto& /*phases*/) { psort::sort_by_key(own, keys, values); });
  const auto row = [&](const char* name, const auto& key_of, bool cuda_aware = false) {
    const auto [seconds, phases] = data.median_of(key_of, [&](auto own, auto&& keys, auto&& values, auto& times) {
      auto policy = psort::distributed(MPI_COMM_WORLD, own);
      policy.context.cuda_aware = cuda_aware;
      policy.context.times = &times;
      psort::sort_by_key(policy, keys, values);
    });
    const bool right = data.is_right(key_of);
    if (rank == 0) {
      std::printf(
          "%s  ranks %2u  local sorts %.1f ms  distributed %.1f ms  ratio %.2f  prepare %.1f  sort %.1f  search %.1f  "
          "exchange %.1f  merge %.1f  rounds %d  sent %.1f%%%s\n",
          name, ranks, local.seconds * 1e3, seconds * 1e3, seconds / local.seconds, phases.prepare * 1e3,
          phases.local_sort * 1e3, phases.search * 1e3, phases.exchange * 1e3, phases.merge * 1e3, phases.rounds,
          100.0 * static_cast<double>(phases.sent) / static_cast<double>(count), right ? "" : "  WRONG");
    }
    return right;
  };
  const bool first_is_right = row(on_device != nullptr ? "X3" : "X1", shuffled);
  try {
    return (on_device != nullptr ? row("X4", shuffled, true) : row("X2", after_time_step)) && first_is_right;
  } catch (const psort::error& refusal) {
    if (rank == 0) std::puts(refusal.what());
    return first_is_right && on_device != nullptr;
  }
}

}  // namespace

int main(int argc, char** argv) try {
  // Open MPI looks for a context when it starts.
  void* on_device = nullptr;
#ifdef PSORT_HAS_CUDA
  if (cudaMalloc(&on_device, (sizeof(u64) + sizeof(u32)) << 24) != cudaSuccess) on_device = nullptr;
#endif
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  bool right = run_rows(static_cast<u32>(rank), static_cast<u32>(ranks), nullptr);
  if (on_device != nullptr && ranks <= 4) right &= run_rows(static_cast<u32>(rank), static_cast<u32>(ranks), on_device);
  MPI_Finalize();
  return right ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
