// Particles over MPI ranks, through 100 time steps. They are kept in order along a Morton curve, so each rank holds a
// compact region. They fall towards a point near which they cost more, and every tenth step gives each rank as many as
// balances the work.
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <psort/mpi.hpp>

#include "support.hpp"

constexpr int steps = 100;
constexpr std::size_t first_count = 5000;  // On each rank.

struct particle {
  std::array<double, 2> position;
  std::array<double, 2> velocity;
  std::uint64_t id;

  bool operator==(const particle&) const = default;
};

std::vector<particle> make_particles(std::size_t first, std::size_t count) {
  std::vector<particle> particles(count);
  for (std::uint64_t id = first; particle& p : particles) {
    p = {{example::uniform(2 * id), example::uniform(2 * id + 1)}, {}, id};
    ++id;
  }
  return particles;
}

// The particles stay within the unit square.
void advance(std::vector<particle>& particles) {
  constexpr double dt = 1.0 / 128;
  for (particle& p : particles) {
    for (int axis = 0; axis < 2; ++axis) {
      p.velocity[axis] += (0.375 - p.position[axis]) * dt;
      p.position[axis] += p.velocity[axis] * dt;
    }
  }
}

std::uint32_t morton_code(const particle& p) {
  std::uint32_t code = 0;
  for (int axis = 0; axis < 2; ++axis) {
    const auto cell = static_cast<std::uint32_t>(p.position[axis] * 256);
    for (int bit = 0; bit < 8; ++bit) code |= (cell >> bit & 1) << (2 * bit + axis);
  }
  return code;
}

std::uint64_t cost_of(const particle& p) {
  return std::abs(p.position[0] - 0.375) < 0.125 && std::abs(p.position[1] - 0.375) < 0.125 ? 5 : 1;
}

std::uint64_t work_of(const std::vector<particle>& particles) {
  return std::transform_reduce(particles.begin(), particles.end(), std::uint64_t{0}, std::plus{}, cost_of);
}

std::uint64_t sum_of_all_ranks(std::uint64_t own) {
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  return own;
}

std::uint64_t sum_of_lower_ranks(std::uint64_t own) {
  std::uint64_t with_own = 0;
  MPI_Scan(&own, &with_own, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  return with_own - own;
}

// Cuts the curve into stretches of equal work, and returns how many particles lie on this rank's.
std::size_t balanced_count(const std::vector<particle>& particles, std::size_t ranks) {
  const std::uint64_t total = sum_of_all_ranks(work_of(particles));
  std::uint64_t before = sum_of_lower_ranks(work_of(particles));
  std::vector<std::uint64_t> counts(ranks);
  for (const particle& p : particles) {
    ++counts[before * ranks / total];
    before += cost_of(p);
  }
  std::uint64_t own = 0;
  MPI_Reduce_scatter_block(counts.data(), &own, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  return own;
}

// The same steps for all particles in one process, without psort.
std::vector<particle> simulate_alone(std::size_t count) {
  std::vector<particle> all = make_particles(0, count);
  for (int step = 1; step <= steps; ++step) {
    advance(all);
    std::vector<std::pair<std::uint32_t, std::size_t>> order(count);
    for (std::size_t i = 0; i < count; ++i) order[i] = {morton_code(all[i]), i};
    std::ranges::sort(order);
    const std::vector<particle> before = all;
    for (std::size_t i = 0; i < count; ++i) all[i] = before[order[i].second];
  }
  return all;
}

bool simulate() {
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const auto all_ranks = psort::distributed(MPI_COMM_WORLD, psort::seq);
  std::vector<particle> own = make_particles(rank * first_count, first_count);
  std::vector<particle> next;

  for (int step = 1; step <= steps; ++step) {
    advance(own);
    if (step % 10 != 0) {
      psort::sort(all_ranks, psort::keyed_by(own, morton_code));
    } else {
      next.resize(balanced_count(own, ranks));  // The length of the target is what this rank gets.
      psort::sort(all_ranks, psort::keyed_by(psort::copy_into(own, next), morton_code));
      own.swap(next);
    }
  }

  const auto mean_work = static_cast<double>(sum_of_all_ranks(work_of(own))) / ranks;
  const double share = static_cast<double>(work_of(own)) / mean_work;
  std::printf("rank %d holds %zu particles, and %.2f times the mean work\n", rank, own.size(), share);
  const std::vector<particle> all = simulate_alone(ranks * first_count);
  const std::uint64_t first = sum_of_lower_ranks(own.size());
  return sum_of_all_ranks(own.size()) == all.size() && share < 1.05 &&
         std::equal(own.begin(), own.end(), all.begin() + static_cast<std::ptrdiff_t>(first));
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int status = example::run(false, simulate);
  MPI_Finalize();
  return status;
}
