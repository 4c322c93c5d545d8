// The time loop of particles.cpp without Kokkos. The particles are binned on the GPU if there is one, and else on the
// host. This file has no kernel and needs only g++, so the host moves them in both cases.
#include <cstdio>
#include <psort/psort.hpp>
#include <vector>

#include "particles_support.hpp"

namespace {

constexpr int steps = 6;
constexpr int checked_step = 2;

// The particles are in a periodic grid of side³ cells. Lengths are in cells, and times in steps.
struct particles {
  int side;
  std::size_t count = std::size_t{64} * side * side * side;
  std::vector<int> cell_start = std::vector<int>(side * side * side + 1);
  std::vector<int> cell = std::vector<int>(count);
  std::vector<double> position = std::vector<double>(3 * count);
  std::vector<double> velocity = std::vector<double>(3 * count);
  std::vector<double> mass = std::vector<double>(count);

  bool operator==(const particles&) const = default;
};

particles create(int side) {
  particles all{side};
  for (std::size_t i = 0; i < all.count; ++i) {
    for (std::size_t d = 0; d < 3; ++d) {
      all.position[3 * i + d] = side * example::uniform(7 * i + d);
      all.velocity[3 * i + d] = example::velocity_range * (example::uniform(7 * i + 3 + d) - 0.5);
    }
    all.mass[i] = example::uniform(7 * i + 6);
  }
  return all;
}

void drift(particles& all) {
  for (std::size_t i = 0; i < all.count; ++i) {
    all.cell[i] = 0;
    for (std::size_t d = 0; d < 3; ++d) {
      double& x = all.position[3 * i + d];
      x += all.velocity[3 * i + d];
      if (x < 0) x += all.side;
      if (x >= all.side) x -= all.side;
      all.cell[i] = all.cell[i] * all.side + static_cast<int>(x);
    }
  }
}

// Afterwards the particles of cell c are those from cell_start[c] up to cell_start[c + 1].
template <class Policy>
void bin_on_host(Policy policy, particles& all) {
  psort::bin_by_key(policy, all.cell_start, all.cell, psort::host_span(all.position.data(), all.count, 3),
                    psort::host_span(all.velocity.data(), all.count, 3), all.mass);
}

// Returns the milliseconds that the sort took.
double bin_where_possible(particles& all) {
#ifdef PSORT_HAS_GPU
  if (example::has_gpu()) {
    const example::device_copy cell_start(all.cell_start), cell(all.cell);
    const example::device_copy position(all.position), velocity(all.velocity), mass(all.mass);
    example::check(cudaDeviceSynchronize());
    const double time = example::milliseconds([&] {
      psort::bin_by_key(psort::par, psort::device_span(cell_start.data(), all.cell_start.size()),
                        psort::device_span(cell.data(), all.count), psort::device_span(position.data(), all.count, 3),
                        psort::device_span(velocity.data(), all.count, 3), psort::device_span(mass.data(), all.count));
    });
    all = {all.side,           all.count,          cell_start.to_host(), cell.to_host(),
           position.to_host(), velocity.to_host(), mass.to_host()};
    return time;
  }
#endif
  return example::milliseconds([&] { bin_on_host(psort::par, all); });
}

bool simulate() {
  particles all = create(example::has_gpu() ? 64 : 24);
  std::printf("policy: par, on %s spans; %zu particles with 7 doubles in %zu cells\n",
              example::has_gpu() ? "device" : "host", all.count, all.cell_start.size() - 1);
  const double copy_time = example::milliseconds_to_copy(7 * all.count);

  bool right = false;
  for (int step = 0; step < steps; ++step) {
    drift(all);
    particles expected = step == checked_step ? all : particles{0};
    example::report_step(step, bin_where_possible(all), copy_time);
    if (step == checked_step) {
      bin_on_host(psort::reference, expected);
      right = all == expected;
    }
  }
  return right;
}

}  // namespace

int main() { return example::run(false, simulate); }
