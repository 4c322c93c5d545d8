// A mesh of triangles, renumbered along a space-filling curve: first its nodes, then the triangles that refer to them.
#include <algorithm>
#include <array>
#include <psort/kokkos.hpp>
#include <random>

#include "kokkos_support.hpp"

constexpr int side = 128;  // In nodes.
constexpr int nodes = side * side;
constexpr int triangles = 2 * (side - 1) * (side - 1);

using points = Kokkos::View<double* [2]>;
using connectivity = Kokkos::View<int* [3]>;

KOKKOS_INLINE_FUNCTION unsigned morton_code(double x, double y) {
  unsigned code = 0;
  for (int bit = 0; bit < 15; ++bit)
    code |= ((static_cast<unsigned>(x * 32768) >> bit & 1) | (static_cast<unsigned>(y * 32768) >> bit & 1) << 1)
            << 2 * bit;
  return code;
}

// A grid in the unit square whose nodes have random numbers, as a mesh generator might leave them.
void make_mesh(const points& position, const connectivity& corners) {
  std::vector<int> number(nodes);
  for (int n = 0; n < nodes; ++n) number[n] = n;
  std::ranges::shuffle(number, std::mt19937(1));  // NOLINT(bugprone-random-generator-seed): every run has one mesh
  const auto places = example::host_copy(position);
  const auto lists = example::host_copy(corners);
  for (int n = 0, t = 0; n < nodes; ++n) {
    const int line = n / side;
    places(number[n], 0) = (n % side + example::uniform(n) / 2) / side;
    places(number[n], 1) = (line + example::uniform(nodes + n) / 2) / side;
    for (int upper = 0; upper < 2 && n % side < side - 1 && line < side - 1; ++upper, ++t) {
      lists(t, 0) = number[n];
      lists(t, 1) = number[n + (upper == 1 ? side : 1)];
      lists(t, 2) = number[n + side + 1];
    }
  }
  Kokkos::deep_copy(position, places);
  Kokkos::deep_copy(corners, lists);
}

// The coordinates of every triangle's corners, which no numbering changes, in sorted order.
std::vector<std::array<double, 6>> geometry_of(const points& position, const connectivity& corners) {
  const auto places = example::host_copy(position);
  const auto lists = example::host_copy(corners);
  std::vector<std::array<double, 6>> shapes(triangles);
  for (int t = 0; t < triangles; ++t) {
    for (int c = 0; c < 6; ++c) shapes[t][c] = places(lists(t, c / 2), c % 2);
  }
  std::ranges::sort(shapes);
  return shapes;
}

bool follows_curve(const points& position, const connectivity& corners) {
  const auto places = example::host_copy(position);
  const auto lists = example::host_copy(corners);
  for (int n = 1; n < nodes; ++n) {
    if (morton_code(places(n, 0), places(n, 1)) < morton_code(places(n - 1, 0), places(n - 1, 1))) return false;
  }
  const auto lowest = [&](int t) { return std::min({lists(t, 0), lists(t, 1), lists(t, 2)}); };
  for (int t = 1; t < triangles; ++t) {
    if (lowest(t) < lowest(t - 1)) return false;
  }
  return true;
}

bool renumber_mesh() {
  const Kokkos::DefaultExecutionSpace exec;
  const points position("position", nodes);
  const connectivity corners("corners", triangles);
  make_mesh(position, corners);
  const auto geometry = geometry_of(position, corners);

  const Kokkos::View<unsigned*> code("code", nodes);
  const Kokkos::View<int*> new_number("new_number", nodes);
  Kokkos::parallel_for(
      "encode", nodes, KOKKOS_LAMBDA(int n) { code(n) = morton_code(position(n, 0), position(n, 1)); });
  psort::sort_by_key(exec, code, position, psort::inverse_into(new_number));

  const Kokkos::View<int*> first_node("first_node", triangles);
  Kokkos::parallel_for(
      "renumber", triangles, KOKKOS_LAMBDA(int t) {
        first_node(t) = nodes;
        for (int c = 0; c < 3; ++c) {
          corners(t, c) = new_number(corners(t, c));
          if (corners(t, c) < first_node(t)) first_node(t) = corners(t, c);
        }
      });
  psort::sort_by_key(exec, first_node, corners);

  std::printf("%d nodes and %d triangles follow the curve\n", nodes, triangles);
  return follows_curve(position, corners) && geometry_of(position, corners) == geometry;
}

int main(int argc, char** argv) { return example::run_with_kokkos(argc, argv, renumber_mesh); }
