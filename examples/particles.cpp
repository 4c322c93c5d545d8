// Particles drift through a periodic grid, and are binned by cell after every time step, with all their attributes.
// Lengths are in cells, and times in steps.
#include <psort/kokkos.hpp>

#include "kokkos_support.hpp"

constexpr int side = 24;
constexpr int cells = side * side * side;
constexpr int count = 64 * cells;
constexpr int steps = 4;

bool simulate() {
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<int*> cell("cell", count);
  const Kokkos::View<int*> cell_start("cell_start", cells + 1);
  const Kokkos::View<double* [3]> position("position", count);
  const Kokkos::View<double* [3]> velocity("velocity", count);
  const Kokkos::View<double*> mass("mass", count);

  Kokkos::parallel_for(
      "create", count, KOKKOS_LAMBDA(int i) {
        for (int d = 0; d < 3; ++d) {
          position(i, d) = side * example::uniform(7 * i + d);
          velocity(i, d) = example::uniform(7 * i + 3 + d) - 0.5;
        }
        mass(i) = example::uniform(7 * i + 6);
      });

  bool right = true;
  for (int step = 0; step < steps; ++step) {
    Kokkos::parallel_for(
        "drift", count, KOKKOS_LAMBDA(int i) {
          cell(i) = 0;
          for (int d = 0; d < 3; ++d) {
            double& x = position(i, d);
            x += velocity(i, d);
            if (x < 0) x += side;
            if (x >= side) x -= side;
            cell(i) = cell(i) * side + static_cast<int>(x) % side;
          }
        });

    const auto expected_start = example::host_copy(cell_start);
    const auto expected_cell = example::host_copy(cell);
    const auto expected_position = example::host_copy(position);
    const auto expected_velocity = example::host_copy(velocity);
    const auto expected_mass = example::host_copy(mass);
    // Afterwards the particles of cell c are those from cell_start(c) up to cell_start(c + 1).
    psort::bin_by_key(exec, cell_start, cell, position, velocity, mass);
    psort::wait(exec);
    psort::bin_by_key(psort::reference, expected_start, expected_cell, expected_position, expected_velocity,
                      expected_mass);
    right = right && example::same(cell, expected_cell) && example::same(cell_start, expected_start) &&
            example::same(position, expected_position) && example::same(velocity, expected_velocity) &&
            example::same(mass, expected_mass);
  }
  return right;
}

int main(int argc, char** argv) { return example::run_with_kokkos(argc, argv, simulate); }
