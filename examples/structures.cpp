// Particles as an array of structures, sorted by their members on the GPU if there is one, and else on the host. g++
// alone compiles this file.
#include <algorithm>
#include <cstdint>
#include <psort/psort.hpp>
#include <span>
#include <vector>

#include "support.hpp"

namespace {

constexpr int cells = 4096;

struct particle {
  std::uint32_t morton;
  int cell;
  double mass;
  double position[3];
  double velocity[3];
};

// Whole particles move in each call.
template <class Policy, class Particles, class Offsets>
void arrange(Policy policy, Particles particles, Offsets cell_start) {
  // Along the Morton curve, down to the fifth of its ten levels.
  psort::sort(policy, psort::key_bits(psort::keyed_by(particles, &particle::morton), 15, 30));
  // By cell, and the heaviest first within each.
  psort::sort(policy, psort::lexicographic(psort::keyed_by(particles, &particle::cell),
                                           psort::descending(psort::keyed_by(particles, &particle::mass))));
  // By cell, which also writes where each cell starts.
  psort::bin_by_key(policy, cell_start, psort::keyed_by(particles, &particle::cell));
}

void arrange_where_possible(std::vector<particle>& particles, std::vector<int>& cell_start) {
#ifdef PSORT_HAS_GPU
  if (example::has_gpu()) {
    const example::device_copy device_particles(particles);
    const example::device_copy device_start(cell_start);
    arrange(psort::par, psort::device_span(device_particles.data(), particles.size()),
            psort::device_span(device_start.data(), cell_start.size()));
    particles = device_particles.to_host();
    cell_start = device_start.to_host();
    return;
  }
#endif
  arrange(psort::par, std::span(particles), std::span(cell_start));
}

bool arranges_like_the_reference() {
  std::vector<particle> particles(200000);
  for (std::uint64_t seed = 0; particle& one : particles) {
    one.morton = static_cast<std::uint32_t>(example::uniform(seed++) * (1 << 30));
    one.cell = static_cast<int>(example::uniform(seed++) * cells);
    one.mass = 1 + static_cast<int>(example::uniform(seed++) * 4);
  }
  std::vector<int> cell_start(cells + 1);
  std::vector<particle> expected = particles;
  std::vector<int> expected_start = cell_start;

  arrange_where_possible(particles, cell_start);
  arrange(psort::reference, std::span(expected), std::span(expected_start));
  const auto same = [](const particle& a, const particle& b) {
    return a.morton == b.morton && a.cell == b.cell && a.mass == b.mass;
  };
  return cell_start == expected_start && std::ranges::equal(particles, expected, same);
}

}  // namespace

int main() { return example::run(false, arranges_like_the_reference); }
