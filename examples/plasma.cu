// A warm plasma in a box. Particles that leave it along the first axis are removed, and as many enter anywhere. After
// each step they are binned by cell into a second set of arrays, beside one copy and a counting sort by atomics.
// Lengths are in cells, and times in steps.
#include <cmath>
#include <psort/psort.hpp>
#include <utility>

#include "anywhere.hpp"

namespace {

constexpr int attributes = 6;  // A position and a velocity.
constexpr int steps = 8;
constexpr double warmth = 0.2;  // The deviation of a velocity.

}  // namespace

struct particles {
  int capacity;
  example::array<int> cell{capacity};
  example::array<double> values{attributes * capacity};  // One attribute after another.
};

void add(const particles& all, int first, int count, int side, int step) {
  double* values = all.values.data();
  const int pitch = all.capacity;
  example::for_each(count, [=] EXAMPLE_ANYWHERE(int i) {
    const auto draw = [&](int which) { return example::uniform((std::uint64_t{9} * i + which) * (steps + 1) + step); };
    for (int d = 0; d < 3; ++d) {
      values[d * pitch + first + i] = side * draw(d);
      values[(3 + d) * pitch + first + i] = warmth * sqrt(-2 * log(1 - draw(3 + d))) * cos(2 * M_PI * draw(6 + d));
    }
  });
}

void push(const particles& all, int count, int side) {
  int* cell = all.cell.data();
  double* values = all.values.data();
  const int pitch = all.capacity;
  example::for_each(count, [=] EXAMPLE_ANYWHERE(int i) {
    int found = 0;
    for (int d = 0; d < 3 && found >= 0; ++d) {
      double& x = values[d * pitch + i];
      x += values[(3 + d) * pitch + i];
      if (d > 0) x -= side * floor(x / side);
      found = d == 0 && (x < 0 || x >= side) ? -1 : found * side + static_cast<int>(x) % side;
    }
    cell[i] = found;
  });
}

// Afterwards the particles of cell c lie from starts[c] up to starts[c + 1], and the last start counts the living.
template <class Policy, class Side>
void bin(Policy policy, Side on, const example::array<int>& starts, const particles& from, const particles& to,
         int count) {
  psort::view_list values;
  for (int first = 0; first < attributes * from.capacity; first += from.capacity)
    values.push_back(psort::copy_into(on(from.values.data() + first, count), on(to.values.data() + first, count)));
  const auto cells = psort::copy_into(on(from.cell.data(), count), on(to.cell.data(), count));
  psort::bin_by_key(policy, on(starts.data(), starts.size()), psort::outside_last(cells), values);
}

// What codes write by hand. It is not stable, and has one more bin for the removed.
void bin_by_atomics(const example::array<int>& starts, const example::array<int>& spare, const particles& from,
                    const particles& to, int count) {
  const int outside = starts.size() - 1;
  const int* cell = from.cell.data();
  int* start = starts.data();
  int* slot = spare.data();
  int* order = slot + count;
  example::for_each(starts.size(), [=] EXAMPLE_ANYWHERE(int c) { start[c] = 0; });
  example::for_each(
      count, [=] EXAMPLE_ANYWHERE(int i) { slot[i] = example::count(start + (cell[i] < 0 ? outside : cell[i])); });
  example::scan(starts, to.values);
  example::for_each(count,
                    [=] EXAMPLE_ANYWHERE(int i) { order[start[cell[i] < 0 ? outside : cell[i]] + slot[i]] = i; });
  for (int first = 0; first < attributes * from.capacity; first += from.capacity) {
    const double* source = from.values.data() + first;
    double* target = to.values.data() + first;
    example::for_each(count, [=] EXAMPLE_ANYWHERE(int i) { target[i] = source[order[i]]; });
  }
}

void copy_values(const particles& from, const particles& to) {
  const double* source = from.values.data();
  double* target = to.values.data();
  example::for_each(from.values.size(), [=] EXAMPLE_ANYWHERE(int i) { target[i] = source[i]; });
}

bool simulate() {
  const int side = example::uses_gpu() ? 64 : 24;
  const int count = 16 * side * side * side;
  const example::array<int> starts(side * side * side + 1), spare(2 * count), expected_starts(starts.size());
  particles now{count}, next{count}, expected{count};
  const auto on_host = [](auto* data, int length) { return psort::host_span(data, length); };
  const auto on_device = [](auto* data, int length) { return psort::device_span(data, length); };
  std::printf("%d particles with %d doubles in %d cells, on the %s; times in milliseconds\n", count, attributes,
              starts.size() - 1, example::uses_gpu() ? "GPU" : "host");
  std::puts("step  added  psort  atomics  one copy");

  bool right = true;
  for (int step = 0, living = 0; step < steps; ++step) {
    add(now, living, count - living, side, step);
    push(now, count, side);
    const double copy = example::warm_milliseconds([&] { copy_values(now, next); });
    const double atomics = example::warm_milliseconds([&] { bin_by_atomics(starts, spare, now, next, count); });
    const double own = example::warm_milliseconds([&] {
      if constexpr (example::has_kernels) {
        if (example::uses_gpu()) return bin(psort::par, on_device, starts, now, next, count);
      }
      bin(psort::par, on_host, starts, now, next, count);
    });
    std::printf("%4d %6d %6.3f %8.3f %9.3f\n", step, step == 0 ? 0 : count - living, own, atomics, copy);
    living = starts.back();
    if (step + 1 == steps) {
      bin(psort::reference, on_host, expected_starts, now, expected, count);
      right = starts == expected_starts && next.cell == expected.cell && next.values == expected.values;
    }
    std::swap(now, next);
  }
  return right;
}

int main() { return example::run(false, simulate); }
