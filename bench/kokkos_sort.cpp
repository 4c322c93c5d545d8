// <psort/kokkos_sort.hpp> against Kokkos' own sorts, and bin_by_key on an AoSoA against Cabana's, if CMake has found
// it. The particles have a cell and 7 doubles. It prints microseconds.
//
//   [lengths...]   without any, 10^5, 10^6 and 2 x 10^7
#define PSORT_NO_VENDOR_IN_KERNELS

#include <array>
#include <cmath>
#include <cstdio>
#include <psort/kokkos_sort.hpp>
#include <string>

#include "host/median.hpp"
#include "random.hpp"

#ifdef PSORT_BENCH_CABANA
#include <Cabana_Sort.hpp>
#endif

namespace bench {

using space = Kokkos::DefaultExecutionSpace;
using cell_view = Kokkos::View<int*>;
using binning = Kokkos::BinOp1D<cell_view>;

// Particles that were in order, 16 to a cell. In a warm step, one in six moves along each axis.
cell_view draw_cells(int count, int side, bool is_warm) {
  const cell_view cells("given", count);
  const auto host = Kokkos::create_mirror_view(cells);
  const u64 all = u64{1} * side * side * side;
  for (u64 i = 0, first = seed(); i < host.size(); ++i) {
    u64 random = mix(first + i);
    u64 own = is_warm ? i * all / count : (random >> 32) % all;
    for (int axis = 0, weight = 1; axis < 3; ++axis, own /= side, weight *= side, random /= 12)
      host(i) += weight * static_cast<int>((own + (random % 12 == 0 ? 1 : random % 12 == 1 ? side - 1 : 0)) % side);
  }
  Kokkos::deep_copy(cells, host);
  return cells;
}

// Each value is the place where its particle began.
template <class Cells, class Values>
void restore(const cell_view& given, const Cells& cells, const Values& values) {
  Kokkos::parallel_for(given.size(), KOKKOS_LAMBDA(int i) { cells(i) = given(i), values(i) = i; });
  Kokkos::fence();
}

// Kokkos' and Cabana's sorts are not stable.
template <class Cells, class Values>
bool is_sorted(const cell_view& given, const Cells& cells, const Values& values, bool is_stable) {
  int faults = 0;
  Kokkos::parallel_reduce(
      Kokkos::RangePolicy<space>(1, given.size()),
      KOKKOS_LAMBDA(int i, int& found) {
        const bool tie_is_right = is_stable ? values(i - 1) < values(i) : values(i - 1) != values(i);
        const bool is_in_order = cells(i - 1) < cells(i) || (cells(i - 1) == cells(i) && tie_is_right);
        found += is_in_order && given(static_cast<int>(values(i))) == cells(i) ? 0 : 1;
      },
      faults);
  return faults == 0;
}

struct input {
  std::string name;
  int bins;
  cell_view given;

  bool compare(const char* call, const auto& cells, const auto& values, const auto& peer, const auto& own) const {
    bool is_right = true;
    const auto time = [&](const auto& sort, bool is_stable) {
      const auto prepare = [&] { restore(given, cells, values); };
      prepare(), sort();
      const double median = median_of(prepare, [&] { sort(), Kokkos::fence(); });
      is_right = is_right && is_sorted(given, cells, values, is_stable);
      return 1000 * median;
    };
    const double theirs = time(peer, false);
    const double ours = time(own, true);
    std::printf("%-32s ratio %6.2f  peer %.1f  psort %.1f%s\n", (call + name).c_str(), theirs / ours, theirs, ours,
                is_right ? "" : "  WRONG");
    return is_right;
  }

  bool on_views() const {
    const cell_view cells("cells", given.size());
    std::array<Kokkos::View<double*>, 7> values;
    for (auto& value : values) value = Kokkos::View<double*>("value", given.size());
    const auto by_bins = [&]<class Sorter>(std::type_identity<Sorter> /*which*/) {
      return [&] {
        Sorter sorter(space{}, cells, binning(bins, 0, bins));
        sorter.create_permute_vector(space{});
        for (const auto& value : values) sorter.sort(space{}, value);
        sorter.sort(space{}, cells);
      };
    };
    return compare("BinSort", cells, values[0], by_bins(std::type_identity<Kokkos::BinSort<cell_view, binning>>{}),
                   by_bins(std::type_identity<psort::kokkos::BinSort<cell_view, binning>>{})) &&
           compare(
               "sort_by_key", cells, values[0], [&] { Kokkos::Experimental::sort_by_key(space{}, cells, values[0]); },
               [&] { psort::kokkos::sort_by_key(space{}, cells, values[0]); });
  }

  bool on_tiles() const {
#ifdef PSORT_BENCH_CABANA
    Cabana::AoSoA<Cabana::MemberTypes<double[3], double[3], double, int>, space::memory_space> all("all", given.size());
    const auto cells = Cabana::slice<3>(all);
    const cell_view starts("starts", bins + 1);
    return compare(
        "AoSoA", cells, Cabana::slice<2>(all), [&] { Cabana::permute(Cabana::binByKey(cells, bins), all); },
        [&] { psort::bin_by_key(space{}, starts, cells, all); });
#else
    return true;
#endif
  }
};

}  // namespace bench

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard guard(argc, argv);
  std::vector<std::string> lengths(argv + 1, argv + argc);
  if (lengths.empty()) lengths = {"100000", "1000000", "20000000"};
  std::printf("Microseconds on %s; the ratio is the peer's time over psort's.\n", bench::space::name());
  bool is_right = true;
  for (const std::string& length : lengths) {
    for (const bool is_warm : {true, false}) {
      const int side = static_cast<int>(std::cbrt(std::stoi(length) / 16)) + 1;
      const bench::input particles{"/" + length + (is_warm ? "/warm" : "/shuffled"), side * side * side,
                                   bench::draw_cells(std::stoi(length), side, is_warm)};
      is_right = particles.on_views() && particles.on_tiles() && is_right;
    }
  }
  return is_right ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
