// Particles in a periodic box as simulations have them. They were in order, and then each has taken a normal step along
// each axis.
#pragma once

#include <cmath>

#include "random.hpp"

namespace bench {

struct scene {
  u32 count;
  u32 side;  // In cells.
  double sigma;
  double removed = 0;      // The share that has the cell -1.
  double appended = 0;     // The share at the end that lies anywhere.
  bool is_uneven = false;  // The filling then falls a thousandfold along the first axis.
  u64 first_seed = seed();

  BENCH_FUNCTION u32 cells() const { return side * side * side; }

  // In [0, 1), after a step of `step` cells.
  BENCH_FUNCTION double position(u64 particle, int axis, double step) const {
    const auto draw = [&](int which) { return unit(mix(first_seed + 9 * particle + 3 * axis + which)); };
    const double start = is_uneven && axis == 0 ? std::log(1 - 0.999 * draw(0)) / std::log(0.001) : draw(0);
    const double normal = std::sqrt(-2 * std::log(1 - draw(1))) * std::cos(6.283185307179586 * draw(2));
    const double moved = start + step * normal / side;
    return std::fmin(moved - std::floor(moved), 1 - 0x1p-40);
  }

  // The number of a cell, or with 64 bits a Morton code.
  template <class Key>
  BENCH_FUNCTION Key key(u64 particle, double step) const {
    Key made = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double x = position(particle, axis, step);
      if constexpr (sizeof(Key) == sizeof(u32)) {
        made = made * side + static_cast<u32>(x * side);
      } else {
        for (int bit = 0; bit < 21; ++bit) made |= (static_cast<u64>(x * 0x1p21) >> bit & 1) << (3 * bit + axis);
      }
    }
    return made;
  }

  // Of the particle that stands at `place` after the step.
  BENCH_FUNCTION u64 particle_at(u64 place, u64 sorted) const { return place < kept() ? sorted : count + place; }
  BENCH_FUNCTION u32 kept() const { return static_cast<u32>(std::ceil((1 - appended) * count)); }
  BENCH_FUNCTION bool is_removed(u64 place) const { return unit(mix(first_seed - place - 1)) < removed; }
};

}  // namespace bench
