// A finite-element matrix, from the triplets of its elements to CRS. A second assembly, with other coefficients, needs
// no sort: psort has told each triplet its entry.
#include <map>
#include <psort/kokkos.hpp>

#include "kokkos_support.hpp"

// Bilinear elements on a square grid.
constexpr int side = 60;
constexpr int nodes = (side + 1) * (side + 1);
constexpr int triplets = side * side * 16;

struct triplet {
  int row;
  int column;
  double value;
};

// Triplet t couples two corners of element t / 16. The values are six times those of the Laplacian, and so whole
// numbers, whose sums are exact.
KOKKOS_INLINE_FUNCTION triplet contribution(int t, int material) {
  const int element = t / 16;
  const int a = t / 4 % 4;
  const int b = t % 4;
  const auto node = [&](int corner) {
    return (element / side + corner / 2) * (side + 1) + element % side + corner % 2;
  };
  return {node(a), node(b), (a == b ? 4.0 : (a ^ b) == 3 ? -2.0 : -1.0) * (1 + element % material)};
}

// Compares the matrix with one that a std::map has summed.
template <class Indices, class Values>
bool is_assembled(const Indices& row_start, const Indices& column, const Values& value, int material) {
  std::map<std::pair<int, int>, double> expected;
  for (int t = 0; t < triplets; ++t) {
    const triplet given = contribution(t, material);
    expected[{given.row, given.column}] += given.value;
  }
  const auto starts = example::host_copy(row_start);
  const auto columns = example::host_copy(column);
  const auto values = example::host_copy(value);
  int e = 0;
  for (const auto& [place, sum] : expected) {
    if (e < starts(place.first) || e >= starts(place.first + 1) || columns(e) != place.second || values(e) != sum)
      return false;
    ++e;
  }
  return e == starts(nodes);
}

bool assemble_matrix() {
  const Kokkos::DefaultExecutionSpace exec;
  const Kokkos::View<int*> row("row", triplets);
  const Kokkos::View<int*> column("column", triplets);
  const Kokkos::View<double*> value("value", triplets);
  Kokkos::parallel_for(
      "contribute", triplets, KOKKOS_LAMBDA(int t) {
        const triplet own = contribution(t, 3);
        row(t) = own.row;
        column(t) = own.column;
        value(t) = own.value;
      });

  const Kokkos::View<int*> row_start("row_start", nodes + 1);
  const Kokkos::View<int*> binned_at("binned_at", triplets);
  const Kokkos::View<int*> entry_of("entry_of", triplets);
  psort::bin_by_key(exec, row_start, row, column, value, psort::inverse_into(binned_at));
  const std::size_t entries =
      psort::segmented_sort_reduce_by_key(exec, row_start, column, value, psort::run_ids_into(entry_of));
  psort::wait(exec);
  std::printf("%d triplets make %zu entries in %d rows\n", triplets, entries, nodes);
  if (!is_assembled(row_start, column, value, 3)) return false;

  Kokkos::deep_copy(value, 0);
  Kokkos::parallel_for(
      "assemble again", triplets,
      KOKKOS_LAMBDA(int t) { Kokkos::atomic_add(&value(entry_of(binned_at(t))), contribution(t, 7).value); });
  return is_assembled(row_start, column, value, 7);
}

int main(int argc, char** argv) { return example::run_with_kokkos(argc, argv, assemble_matrix); }
