// Times the sort of particles after a time step, beside CUB and a counting sort by atomics, and checks its result.
//
//   [rows...]   those whose names begin so; without any, all but the sweeps
#include <cstdio>
#include <functional>
#include <psort/psort.hpp>
#include <string>

#include "particles.cuh"

namespace bench::steps {
namespace {

template <class Unit, u32 Units>
struct structure {
  int cell;
  std::byte rest[Units * sizeof(Unit) - sizeof(int)];
};

struct cell_from_position {
  const double* position;
  u32 count;
  u32 side;

  __host__ __device__ int operator()(u64 i) const {
    int cell = 0;
    for (u64 axis = 0; axis < 3; ++axis)
      cell = cell * static_cast<int>(side) + static_cast<int>(position[axis * count + i]);
    return cell;
  }
};

// Fills tiles of 32 from columns and their cells, or the columns from the tiles.
template <u32 Columns, class Unit>
void convert_tiles(Unit* tiles, Unit* columns, const u32* cells, u64 count, u64 pitch, bool fills) {
  loop(count, [=] __device__(u64 i) {
    Unit* tile = tiles + i / 32 * (32 * Columns + 32 * sizeof(u32) / sizeof(Unit));
    for (u32 c = 0; c < Columns; ++c) {
      fills ? tile[32 * c + i % 32] = columns[c * pitch + i] : columns[c * pitch + i] = tile[32 * c + i % 32];
    }
    if (fills) reinterpret_cast<u32*>(tile + 32 * Columns)[i % 32] = cells[i];
  });
  check(cudaStreamSynchronize(cudaStreamPerThread));
}

template <class Key, class Unit, u32 Columns, u32 Units>
struct step {
  using arrays = particles<Key, Unit, Columns, Units>;
  using key = std::conditional_t<arrays::has_cells, int, Key>;

  std::string name;
  arrays all;
  bool is_right = true;
  double one_copy = 0;

  static auto policy() { return psort::par_device.on(cudaStreamPerThread); }
  auto span_of(const buffer<Key>& keys) const {
    return psort::device_span(reinterpret_cast<key*>(keys.data), all.count);
  }
  auto starts() const { return psort::device_span(all.starts.data, all.about.cells() + 1); }
  auto order() const { return psort::device_span(all.order.data, all.count); }

  void report(const char* way, peer_times peers, double own, bool is_as_wanted) {
    std::printf("%-28s ratio %6.2f  radix %.1f", (name + "/" + way).c_str(), std::min(peers.radix, peers.atomics) / own,
                peers.radix);
    if (peers.atomics < absent) std::printf("  atomics %.1f", peers.atomics);
    std::printf("  copy %.1f  psort %.1f%s\n", one_copy, own, is_as_wanted ? "" : " WRONG");
    std::fflush(stdout);
    is_right &= is_as_wanted;
  }

  // Calls `sort(keys)`, with the removed last if there are any.
  template <class Keys, class Sort>
  void with_bins(const Keys& keys, const Sort& sort) const {
    all.about.removed > 0 ? sort(psort::outside_last(keys)) : sort(keys);
  }

  template <bool Copies>
  void move() const {
    const auto moved = [](auto from, auto to) {
      if constexpr (Copies)
        return psort::copy_into(from, to);
      else
        return from;
    };
    psort::view_list values;
    if constexpr (arrays::has_structures) {
      using item = structure<Unit, Units>;
      const auto items = [&](const buffer<Unit>& set) {
        return psort::device_span(reinterpret_cast<item*>(set.data), all.count);
      };
      with_bins(psort::keyed_by(moved(items(all.values), items(all.others)), &item::cell),
                [&](const auto& bins) { psort::bin_by_key(policy(), starts(), bins); });
    } else {
      for (u32 c = 0; c < Columns; ++c) {
        values.push_back(moved(psort::device_span(all.values.data + c * all.pitch, all.count),
                               psort::device_span(all.others.data + c * all.pitch, all.count)));
      }
      const auto keys = moved(span_of(all.keys), span_of(all.other_keys));
      if constexpr (arrays::has_cells) {
        with_bins(keys, [&](const auto& bins) { psort::bin_by_key(policy(), starts(), bins, values); });
      } else {
        psort::sort_by_key(policy(), keys, values);
      }
    }
  }

  // The same bytes as one array of structures of arrays with tiles of 32, whose last member is the cell. The peer is
  // psort on separate arrays.
  void time_tiles(double separate_copy, double separate_in_place) {
    constexpr u64 length = 32;
    constexpr u64 tile_units = Columns * length + length * sizeof(int) / sizeof(Unit);
    const buffer<Unit> sets[] = {buffer<Unit>(all.pitch / length * tile_units),
                                 buffer<Unit>(all.pitch / length * tile_units)};
    const auto convert = [&](const buffer<Unit>& set, bool fills) {
      convert_tiles<Columns>(set.data, fills ? all.values.data : all.others.data, all.keys.data, all.count, all.pitch,
                             fills);
    };
    const auto members = [&](const buffer<Unit>& set) {
      return psort::device_span(set.data, all.count, Columns, psort::tiles{length, tile_units});
    };
    const auto cells = [&](const buffer<Unit>& set) {
      return psort::device_span(reinterpret_cast<int*>(set.data + Columns * length), all.count,
                                psort::tiles{length, tile_units * sizeof(Unit) / sizeof(int)});
    };
    const u64 wanted = fingerprint(all.others.data, all.bytes);
    const auto measure = [&](const char* way, double separate, const buffer<Unit>& result, const auto& sort) {
      const double own = all.time(sort, [&] { convert(sets[0], true); });
      check(cudaMemset(all.others.data, 0, all.bytes));
      convert(result, false);
      const bool is_as_wanted = fingerprint(all.others.data, all.bytes) == wanted;
      std::printf("%-28s ratio %6.2f  separate %.1f  psort %.1f%s\n", (name + "/" + way).c_str(), separate / own,
                  separate, own, is_as_wanted ? "" : " WRONG");
      std::fflush(stdout);
      is_right &= is_as_wanted;
    };
    measure("tiles/copy_into", separate_copy, sets[1], [&] {
      const psort::view_list values(psort::copy_into(members(sets[0]), members(sets[1])),
                                    psort::copy_into(cells(sets[0]), cells(sets[1])));
      psort::bin_by_key(policy(), starts(), cells(sets[0]), values);
    });
    measure("tiles/in_place", separate_in_place, sets[0],
            [&] { psort::bin_by_key(policy(), starts(), cells(sets[0]), members(sets[0]), cells(sets[0])); });
  }

  void time_orders(bool with_variants) {
    const u32* stable = nullptr;
    peer_times peers{all.time([&] { stable = all.by_radix(false); }), absent};
    const u64 wanted = fingerprint(stable, all.count * sizeof(u32));
    const auto is_stable = [&] { return fingerprint(all.order.data, all.count * sizeof(u32)) == wanted; };
    if constexpr (arrays::has_cells) {
      peers.atomics = all.time([&] { all.count_stored_cells(false), all.counted_order(); });
      const u64 offsets = fingerprint(all.starts.data, starts().size() * sizeof(u32));
      const auto has_offsets = [&] { return fingerprint(all.starts.data, starts().size() * sizeof(u32)) == offsets; };
      const auto find = [&](const auto& bins) { psort::argsort_bins(policy(), starts(), bins, order()); };
      check(cudaMemset(all.starts.data, 0, starts().size() * sizeof(u32)));
      double own = all.time([&] { with_bins(span_of(all.keys), find); });
      report("order", peers, own, is_stable() && has_offsets());
      if (!with_variants) return;
      // No peer has the interleaved order, so only its offsets are checked here.
      own = all.time([&] { find(psort::interleaved(span_of(all.keys), 1024)); });
      report("interleaved", peers, own, has_offsets());
      const buffer<double> positions(3 * u64{all.count});
      const cell_from_position cell_of = positions_of_cells(positions.data);
      peers = {absent, all.time([&] { all.count_cells(cell_of, true), all.counted_order(); })};
      own = all.time([&] { find(psort::computed(all.count, cell_of)); });
      report("computed", {peers.atomics, peers.atomics}, own, is_stable() && has_offsets());
    } else {
      const double own = all.time([&] { psort::argsort(policy(), span_of(all.keys), order()); });
      report("order", peers, own, is_stable());
    }
  }

  cell_from_position positions_of_cells(double* positions) const {
    loop(all.count, [=, cells = all.given.data, side = all.about.side, count = u64{all.count}] __device__(u64 i) {
      for (u32 axis = 3, rest = cells[i]; axis-- > 0; rest /= side) positions[axis * count + i] = rest % side + 0.5;
    });
    return {positions, all.count, all.about.side};
  }

  void time_moves(bool with_variants) {
    constexpr bool members = arrays::has_structures;
    const peer_times peers = all.time_moving_peers();
    const u64 wanted = fingerprint(all.others.data, all.bytes);
    check(cudaMemset(all.others.data, 0, all.bytes));
    const double copying = all.time([&] { move<true>(); });
    report("copy_into", peers, copying, fingerprint(all.others.data, all.bytes) == wanted);
    const double in_place = all.time([&] { move<false>(); });
    report("in_place", peers, in_place, fingerprint(all.values.data, all.bytes) == wanted);
    if constexpr (arrays::has_cells && !members) {
      if (with_variants) time_tiles(copying, in_place);
    }
  }

  static bool run(const std::string& name, const scene& about, bool with_variants) {
    step one{name, {about}};
    one.all.create();
    check(cudaDeviceSynchronize());
    one.one_copy = one.all.time([&] { copy(one.all.others.data, one.all.values.data, one.all.bytes); });
    one.time_orders(with_variants);
    one.time_moves(with_variants);
    return one.is_right;
  }
};

struct row {
  std::string name;
  scene about;
  bool (*run)(const std::string& name, const scene& about, bool with_variants);
  bool with_variants = false;
};

std::vector<row> all_rows() {
  constexpr u32 many = 1 << 24;
  constexpr double shuffled = 1e6;
  const auto doubles = step<u32, double, 8, 1>::run;
  std::vector<row> rows{{"cold", {many, 64, 0.02}, step<u32, double, 7, 1>::run, true},
                        {"warm", {many, 128, 0.2}, doubles, true},
                        {"hot", {many, 64, 1}, step<u32, uint4, 1, 2>::run, true},
                        {"gas", {many / 2, 80, 0.5}, step<u32, uint4, 1, 6>::run},
                        {"small", {1'000'000, 40, 0.3}, doubles, true},
                        {"tiny", {125'000, 20, 0.3}, doubles},
                        {"curve", {many, 256, 0.1}, step<u64, double, 7, 1>::run},
                        {"large", {8 * many, 256, 0.2}, step<u32, float, 8, 1>::run},
                        {"changed/1", {many, 128, 0.2, 0.01, 0.01}, doubles},
                        {"changed/5", {many, 128, 0.2, 0.01, 0.05}, doubles},
                        {"changed/25", {many, 128, 0.2, 0.01, 0.25}, doubles},
                        {"uneven", {many, 128, 0.2, 0, 0, true}, doubles},
                        {"shuffled", {many, 128, shuffled}, doubles, true},
                        {"changed/shuffled", {many, 128, shuffled, 0.01}, doubles}};
  for (const auto& [filling, side] : {std::pair{8, 128U}, {64, 64U}, {1000, 26U}}) {
    for (const int hundredths : {1, 3, 10, 30, 100, 200, 300, 1000}) {
      rows.push_back({"sweep/" + std::to_string(filling) + "/" + std::to_string(hundredths),
                      {many, side, hundredths / 100.0},
                      doubles});
    }
    rows.push_back({"sweep/" + std::to_string(filling) + "/shuffled", {many, side, shuffled}, doubles});
  }
  return rows;
}

int run(const std::vector<std::string>& asked) {
  bool is_right = true;
  std::puts("Microseconds; the ratio is the faster peer's time over psort's.");
  for (const row& each : all_rows()) {
    const auto names = [&](const std::string& start) { return each.name.starts_with(start); };
    if (asked.empty() ? !names("sweep") : std::ranges::any_of(asked, names))
      is_right &= each.run(each.name, each.about, each.with_variants);
  }
  return is_right ? 0 : 1;
}

}  // namespace
}  // namespace bench::steps

int main(int argc, char** argv) try {
  return bench::steps::run({argv + 1, argv + argc});
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
