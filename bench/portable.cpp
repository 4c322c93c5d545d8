// `portable` against Kokkos' own sorts, in the default execution space and in that of the host. It prints milliseconds.
#define PSORT_NO_VENDOR_IN_KERNELS

#include <Kokkos_Core.hpp>
#include <Kokkos_Sort.hpp>
#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>
#include <functional>
#include <psort/kokkos.hpp>

#include "host/median.hpp"
#include "random.hpp"

namespace bench {

constexpr int count = 1 << 24;
constexpr int cells = 1 << 18;

// Keys, and values that are the places where their keys began.
template <class Space, class Key, class Value, int Values>
struct input {
  Kokkos::View<Key*, Space> given{"given", count};
  Kokkos::View<Key*, Space> keys{"keys", count};
  std::array<Kokkos::View<Value*, Space>, Values> values;

  explicit input(u64 limit) {
    const auto host = Kokkos::create_mirror_view(given);
    for (u64 i = 0, first = seed(); i < count; ++i) host(i) = static_cast<Key>(mix(first + i) % limit);
    Kokkos::deep_copy(given, host);
    for (auto& value : values) value = Kokkos::View<Value*, Space>("value", count);
  }

  void restore() const {
    Kokkos::deep_copy(keys, given);
    for (const auto& value : values)
      Kokkos::parallel_for(Kokkos::RangePolicy<Space>(0, count), KOKKOS_LAMBDA(int i) { value(i) = i; });
    Kokkos::fence();
  }

  // Counts the places whose key is out of order or is not its value's. Values must be distinct, and ascend among ties.
  int faults(bool is_stable) const {
    int total = 0;
    for (const auto& value : values) {
      int found = 0;
      Kokkos::parallel_reduce(Kokkos::RangePolicy<Space>(1, count),
                              check_place{given, keys, values[0], value, is_stable}, found);
      total += found;
    }
    return total;
  }

  struct check_place {
    Kokkos::View<Key*, Space> given;
    Kokkos::View<Key*, Space> keys;
    Kokkos::View<Value*, Space> first;
    Kokkos::View<Value*, Space> value;
    bool is_stable;

    KOKKOS_FUNCTION void operator()(int i, int& found) const {
      const bool tie_is_right = is_stable ? first(i - 1) < first(i) : first(i - 1) != first(i);
      const bool is_in_order = keys(i - 1) < keys(i) || (keys(i - 1) == keys(i) && tie_is_right);
      found += is_in_order && value(i) == first(i) && given(static_cast<int>(first(i))) == keys(i) ? 0 : 1;
    }
  };

  // Kokkos' sort need not be stable. `tuned` is what the execution space gets without `portable`.
  bool run_row(const char* name, const std::function<void()>& peer, const auto& sort) const {
    bool is_right = true;
    const auto time = [&](bool is_stable, const std::function<void()>& call) {
      const double median = median_of([&] { restore(); }, [&] { call(), Kokkos::fence(); });
      is_right = is_right && faults(is_stable) == 0;
      return median;
    };
    peer();
    const double kokkos = time(false, peer);
    const double portable = time(true, [&] { sort(psort::portable(Space{})); });
    const double tuned = time(true, [&] { sort(Space{}); });
    std::printf("%-7s %-6s ratio %6.2f  kokkos %.4g  portable %.4g  tuned %.4g%s\n", Space::name(), name,
                kokkos / portable, kokkos, portable, tuned, is_right ? "" : "  WRONG");
    return is_right;
  }
};

template <class Space>
bool sort_pairs() {
  const input<Space, u32, u32, 1> all(u64{1} << 32);
  return all.run_row(
      "pairs", [&] { Kokkos::Experimental::sort_by_key(Space{}, all.keys, all.values[0]); },
      [&](const auto& policy) { psort::sort_by_key(policy, all.keys, all.values[0]); });
}

// The input of row P3. Both sorts also give where each cell starts.
template <class Space>
bool bin_particles() {
  using keys = Kokkos::View<int*, Space>;
  const input<Space, int, double, 7> all(cells);
  const keys starts("starts", cells + 1);
  const auto with_kokkos = [&] {
    Kokkos::BinSort<keys, Kokkos::BinOp1D<keys>> bins(Space{}, all.keys, {cells, 0, cells});
    bins.create_permute_vector(Space{});
    for (const auto& value : all.values) bins.sort(Space{}, value);
    bins.sort(Space{}, all.keys);
  };
  return all.run_row("P3", with_kokkos, [&](const auto& policy) {
    std::apply([&](const auto&... values) { psort::bin_by_key(policy, starts, all.keys, values...); }, all.values);
  });
}

}  // namespace bench

int main(int argc, char** argv) try {
  using device = Kokkos::DefaultExecutionSpace;
  using host = Kokkos::DefaultHostExecutionSpace;
  const Kokkos::ScopeGuard guard(argc, argv);
  std::puts("Milliseconds; the ratio is Kokkos' time over that of portable.");
  bool is_right = bench::sort_pairs<device>() && bench::bin_particles<device>();
  if constexpr (!std::is_same_v<device, host>)
    is_right = is_right && bench::sort_pairs<host>() && bench::bin_particles<host>();
  return is_right ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
