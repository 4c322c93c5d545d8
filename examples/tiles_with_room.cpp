// A particle-in-cell loop with a team for each tile of cells. The tiles have room to spare, so only the particles that
// change their tile move. Particles leave through the walls and enter at a source. A dense array checks each step.
#include <psort/kokkos.hpp>

#include "kokkos_support.hpp"

constexpr int tiles = 32;
constexpr int width = 8;  // Cells in a tile.
constexpr int cells = tiles * width;
constexpr int first_count = 200 * cells;
constexpr int added = 50;
constexpr int step_count = 30;
constexpr int places = first_count + first_count / 10 + step_count * added;

struct particle {
  double x;
  double v;
};

KOKKOS_INLINE_FUNCTION particle created(int id) {
  const double spread = id < first_count ? cells : width;
  return {cells / 2.0 + spread * (example::uniform(2 * id) - 0.5), 0.9 * (example::uniform(2 * id + 1) - 0.5)};
}

KOKKOS_INLINE_FUNCTION int tile_of(const particle& p) {
  return p.x < 0 || p.x >= cells ? -1 : static_cast<int>(p.x) / width;
}

bool simulate() {
  using team = Kokkos::TeamPolicy<>::member_type;
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<particle*> particles("particles", places);
  const Kokkos::View<particle*> dense("dense", places);
  const Kokkos::View<int*> tile("tile", places);
  const Kokkos::View<int*> starts("starts", tiles + 1);
  const Kokkos::View<int*> ends("ends", tiles);
  const Kokkos::View<int*> density("density", cells);

  // Any layout will do at first, since the call makes a new one if a tile lacks room. This gives all to the last tile.
  Kokkos::deep_copy(Kokkos::subview(starts, tiles), places);
  Kokkos::parallel_for(
      "create", places, KOKKOS_LAMBDA(int i) {
        particles(i) = dense(i) = created(i);
        tile(i) = i < first_count ? tile_of(particles(i)) : -1;
      });
  psort::rebin(exec, starts, ends, tile, particles);

  for (int step = 0; step < step_count; ++step) {
    // A particle that is added may take any empty place.
    const int count = first_count + step * added;
    Kokkos::parallel_scan(
        "add", places, KOKKOS_LAMBDA(int i, int& empty, bool is_final) {
          if (tile(i) >= 0) return;
          if (is_final && empty < added) {
            particles(i) = created(count + empty);
            tile(i) = tile_of(particles(i));
          }
          ++empty;
        });
    psort::rebin(exec, starts, ends, tile, particles);

    Kokkos::parallel_for(
        "deposit and push", Kokkos::TeamPolicy<>(tiles, Kokkos::AUTO), KOKKOS_LAMBDA(const team& member) {
          const int t = member.league_rank();
          Kokkos::parallel_for(Kokkos::TeamThreadRange(member, starts(t), ends(t)), [&](int i) {
            Kokkos::atomic_add(&density(t * width + static_cast<int>(particles(i).x) % width), 1);
            particles(i).x += particles(i).v;
            tile(i) = tile_of(particles(i));  // -1 removes it.
          });
        });

    Kokkos::parallel_for(
        "the dense version", count + added, KOKKOS_LAMBDA(int i) {
          if (tile_of(dense(i)) < 0) return;
          Kokkos::atomic_add(&density(static_cast<int>(dense(i).x)), -1);
          dense(i).x += dense(i).v;
        });
    int wrong = 0;
    Kokkos::parallel_reduce(
        "compare", cells, KOKKOS_LAMBDA(int c, int& sum) { sum += density(c) != 0 ? 1 : 0; }, wrong);
    if (wrong > 0) return false;
  }
  psort::wait(exec);
  return true;
}

int main(int argc, char** argv) { return example::run_with_kokkos(argc, argv, simulate); }
