// Times rebin beside the fastest dense sort of the same particles, and checks that none is lost or doubled.
#include <cstdio>
#include <numeric>
#include <psort/psort.hpp>

#include "particles.cuh"

namespace bench::steps {
namespace {

constexpr u32 side = 13;
constexpr u32 bins = side * side * side;
constexpr u32 count = 1 << 24;

template <class Run>
double microseconds(const Run& run) {
  check(cudaDeviceSynchronize());
  const auto start = std::chrono::steady_clock::now();
  run();
  check(cudaStreamSynchronize(cudaStreamPerThread));
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

template <class Sample>
double median_of(const Sample& sample) {
  std::vector<double> times(7);
  for (u32 r = 0; r < times.size(); ++r) times[r] = sample(r);
  std::ranges::sort(times);
  return times[times.size() / 2];
}

// A share of the particles goes to a neighbouring bin.
BENCH_FUNCTION int bin_after(int bin, u64 random, double share) {
  const u32 jump = random % 3 == 0 ? 1 : random % 3 == 1 ? side : side * side;
  return bin < 0 || unit(mix(random)) >= share
             ? bin
             : static_cast<int>((bin + (random >> 40 & 1 ? jump : bins - jump)) % bins);
}

// A particle is 7 doubles in columns, or 8 in a structure. The first is its number, and the next three its position.
template <bool Structures>
struct roomy_particles {
  u32 places;
  buffer<double> values{u64{places} * 8};
  buffer<int> bin{places};
  buffer<u32> starts{bins + 1}, ends{bins};

  struct reader {
    double* data;
    u64 places;

    __device__ double& operator()(u64 i, u64 member) const {
      return data[Structures ? 8 * i + member : member * places + i];
    }
  };
  reader members() const { return {values.data, places}; }

  template <class Sort>
  void with_values(const Sort& sort) const {
    psort::view_list list;
    for (u64 c = 0; c < 7 && !Structures; ++c) list.push_back(psort::device_span(values.data + c * places, places));
    if (Structures) list.push_back(psort::device_span(values.data, places, 8));
    sort(psort::par_device.on(cudaStreamPerThread), psort::device_span(starts.data, bins + 1),
         psort::device_span(bin.data, places), list);
  }

  void rebin() const {
    with_values([&](auto policy, auto first, auto keys, const auto& list) {
      psort::rebin(policy, first, psort::device_span(ends.data, bins), keys, list);
    });
  }

  // Particles move by `shear` and `collapse`, in lengths of the box, and a little at random.
  void step(u64 number, double shear, double collapse) const {
    loop(places, [=, at = members(), own = bin.data] __device__(u64 i) {
      if (number == 0) own[i] = i < count ? 0 : -1, at(i, 0) = static_cast<double>(i);
      if (own[i] < 0) return;
      const u64 random = mix(mix(number) + static_cast<u64>(at(i, 0)));
      int cell = 0;
      for (u64 axis = 1; axis <= 3; ++axis) {
        double x = number == 0 ? unit(mix(random + axis)) : at(i, axis) + 1e-3 * (unit(mix(random + axis)) - 0.5);
        if (number > 0) x += collapse * (0.5 - x) + (axis == 1 ? shear * sinpi(2 * at(i, 2)) : 0);
        at(i, axis) = x = fmin(x - floor(x), 1 - 0x1p-40);
        cell = cell * static_cast<int>(side) + static_cast<int>(x * side);
      }
      own[i] = cell;
    });
  }

  void create() const {
    check(cudaMemsetAsync(starts.data, 0, (bins + 1) * sizeof(u32), cudaStreamPerThread));
    step(0, 0, 0);
  }

  void jump(u64 number, double share) const {
    loop(places, [=, own = bin.data] __device__(u64 i) { own[i] = bin_after(own[i], mix(mix(number) + i), share); });
  }

  // Whether each particle lies in its bin, and is there once.
  bool is_right() const {
    const buffer<u32> seen(count + 1);
    const buffer<u32> wanted(count + 1);
    check(cudaMemsetAsync(seen.data, 0, (count + 1) * sizeof(u32), cudaStreamPerThread));
    loop(count + 1, [once = wanted.data] __device__(u64 i) { once[i] = i < count ? 1 : 0; });
    loop(places,
         [at = members(), own = bin.data, first = starts.data, last = ends.data, times = seen.data] __device__(u64 i) {
           if (own[i] >= 0)
             atomicAdd(times + (i >= first[own[i]] && i < last[own[i]] ? static_cast<u32>(at(i, 0)) : count), 1);
         });
    return fingerprint(seen.data, (count + 1) * sizeof(u32)) == fingerprint(wanted.data, (count + 1) * sizeof(u32));
  }

  u64 layout() const { return fingerprint(starts.data, (bins + 1) * sizeof(u32)); }
};

template <bool Structures>
double dense_time(double share) {
  using arrays = std::conditional_t<Structures, particles<u32, uint4, 1, 4>, particles<u32, double, 7, 1>>;
  arrays all{{count, side, share / 2.4}};
  all.create();
  const peer_times peers = all.time_moving_peers();
  return std::min(peers.radix, peers.atomics);
}

bool report(const std::string& name, const char* peer, double theirs, double own, bool is_right,
            const std::string& more = "") {
  std::printf("%-24s ratio %6.2f  %s %.1f  psort %.1f%s%s\n", name.c_str(), theirs / own, peer, theirs, own,
              more.c_str(), is_right ? "" : " WRONG");
  std::fflush(stdout);
  return is_right;
}

template <bool Structures>
bool run_rows(const std::string& name) {
  bool is_right = true;
  const roomy_particles<Structures> all{count / 100 * 107};
  for (const int percent : {1, 3, 10}) {
    all.create();
    all.rebin();
    const double own =
        median_of([&](u32 r) { return all.jump(r, percent / 100.0), microseconds([&] { all.rebin(); }); });
    is_right &= report(name + "/" + std::to_string(percent), "dense", dense_time<Structures>(percent / 100.0), own,
                       all.is_right());
  }
  for (const int percent : {3, 30}) {
    const auto time = [&](const auto& sort) {
      return median_of([&](u32 r) {
        all.create(), all.rebin(), all.jump(r, percent / 100.0);
        check(cudaMemsetAsync(all.starts.data + bins, 0, sizeof(u32), cudaStreamPerThread));
        check(cudaMemsetAsync(all.starts.data, 0, bins * sizeof(u32), cudaStreamPerThread));
        return microseconds(sort);
      });
    };
    const double dense = time([&] {
      all.with_values([](auto policy, auto first, auto keys, const auto& list) {
        psort::bin_by_key(policy, first, psort::outside_last(keys), list);
      });
    });
    const double own = time([&] { all.rebin(); });
    is_right &= report(name + "/new_layout/" + std::to_string(percent), "bin_by_key", dense, own, all.is_right());
  }
  const roomy_particles<Structures> ample{count / 10 * 11};
  for (const bool collapses : {false, true}) {
    constexpr int steps = 500;
    ample.create();
    ample.rebin();
    double total = 0;
    int layouts = 0;
    for (int step = 1; step <= steps; ++step) {
      const u64 before = ample.layout();
      ample.step(step, collapses ? 0 : 2.8e-3, collapses ? 2.8e-3 : 0);
      total += microseconds([&] { ample.rebin(); });
      layouts += ample.layout() != before ? 1 : 0;
    }
    is_right &= report(name + (collapses ? "/collapse" : "/shear"), "dense", dense_time<Structures>(0.03),
                       total / steps, ample.is_right(), "  new layouts " + std::to_string(layouts));
  }
  return is_right;
}

bool run_on_host() {
  const auto time = [](u32 places, const auto& sort) {
    std::vector<int> bin(places, -1);
    std::vector<u32> starts(bins + 1);
    std::vector<std::vector<double>> columns(7, std::vector<double>(places));
    psort::view_list list;
    for (std::vector<double>& column : columns) list.push_back(column);
    for (u32 i = 0; i < count; ++i) bin[i] = static_cast<int>(mix(i) % bins), columns[0][i] = i;
    sort(starts, bin, list);
    const double median = median_of([&](u32 r) {
      for (u32 i = 0; i < places; ++i) bin[i] = bin_after(bin[i], mix(mix(r) + i), 0.03);
      return microseconds([&] { sort(starts, bin, list); });
    });
    u64 difference = 0;
    for (u32 i = 0; i < places; ++i)
      difference += (bin[i] >= 0 ? mix(static_cast<u64>(columns[0][i])) : 0) - (i < count ? mix(i) : 0);
    return std::pair(median, difference == 0);
  };
  std::vector<u32> ends(bins);
  const auto dense =
      time(count, [](auto& starts, auto& bin, auto& list) { psort::bin_by_key(psort::par_host, starts, bin, list); });
  const auto own = time(count / 100 * 107, [&](auto& starts, auto& bin, auto& list) {
    psort::rebin(psort::par_host, starts, ends, bin, list);
  });
  return report("host/3", "bin_by_key", dense.first, own.first, own.second);
}

}  // namespace
}  // namespace bench::steps

int main() try {
  std::puts("Microseconds; the ratio is the peer's time over that of rebin.");
  const bool columns_are_right = bench::steps::run_rows<false>("doubles");
  const bool structures_are_right = bench::steps::run_rows<true>("structures");
  return bench::steps::run_on_host() && columns_are_right && structures_are_right ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
