// The arrays of a time step, and the sorts that practised users write for them. Each peer leaves its result in a second
// set of arrays, which a code then swaps with the first.
#pragma once

#include <algorithm>
#include <bit>
#include <chrono>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <functional>
#include <memory>
#include <vector>

#include "random/loop.cuh"
#include "scene.hpp"

namespace bench::steps {

using drawn::check;

template <class Body>
void loop(u64 count, Body body) {
  drawn::loop(cudaStreamPerThread, count, body);
}

template <class T>
struct buffer {
  explicit buffer(std::size_t count) {
    check(cudaMalloc(&data, count * sizeof(T)));
    owner.reset(data, cudaFree);
  }

  T* data = nullptr;
  std::shared_ptr<void> owner;
};

inline void copy(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cudaStreamPerThread));
}

inline u64 fingerprint(const void* data, std::size_t bytes) {
  static const auto* const sum = new buffer<unsigned long long>(1);
  check(cudaMemsetAsync(sum->data, 0, sizeof(u64), cudaStreamPerThread));
  constexpr u64 threads = 1 << 18;
  loop(threads, [words = static_cast<const u32*>(data), count = bytes / 4, total = sum->data] __device__(u64 first) {
    u64 own = 0;
    for (u64 i = first; i < count; i += threads) own += mix(i << 32 ^ words[i] ^ i >> 32);
    atomicAdd(total, own);
  });
  u64 found = 0;
  copy(&found, sum->data, sizeof found);
  check(cudaStreamSynchronize(cudaStreamPerThread));
  return found;
}

inline constexpr double absent = 1e30;

struct peer_times {
  double radix;
  double atomics;
};

// The values are `Columns` arrays, whose elements have `Units` of a Unit. With several units they are structures, which
// begin with their key.
template <class Key, class Unit, u32 Columns, u32 Units>
struct particles {
  static constexpr bool has_cells = sizeof(Key) == sizeof(u32);
  static constexpr bool has_structures = Units > 1;

  scene about;
  u32 count = about.count;
  u32 bins =
      has_cells ? about.cells() + (about.removed > 0 ? 1 : 0) : 0;  // Of the peers, which keep one for the removed.
  u64 pitch = (u64{count} * Units + 31) / 32 * 32;
  std::size_t bytes = pitch * Columns * sizeof(Unit);
  buffer<Key> given{count}, keys{count}, other_keys{count};
  buffer<u32> indices{count}, order{count}, slots{count}, counts{bins + 1}, starts{bins + 1};
  buffer<Unit> values{pitch * Columns}, others{pitch * Columns};
  std::size_t cub_bytes = count + (std::size_t{1} << 24);
  buffer<char> cub_memory{cub_bytes};

  void create() {
    const u32 all = std::exchange(count, about.kept());
    loop(count, [s = about, key = keys.data, index = indices.data] __device__(u64 i) {
      key[i] = s.key<Key>(i, 0);
      index[i] = static_cast<u32>(i);
    });
    const u32* sorted = by_radix(false);
    count = all;
    loop(count, [s = about, key = given.data, sorted] __device__(u64 i) {
      key[i] = s.is_removed(i) ? ~Key{0} : s.key<Key>(s.particle_at(i, i < s.kept() ? sorted[i] : 0), s.sigma);
    });
    check(cudaMemsetAsync(others.data, 0, bytes, cudaStreamPerThread));
    restore(true);
  }

  // Other values than keys need not be restored for the time to be right, but only for the result.
  void restore(bool with_values) const {
    if (with_values) {
      loop(bytes / 4, [words = reinterpret_cast<u32*>(values.data), pitch = pitch * sizeof(Unit) / 4,
                       used = u64{count} * Units * sizeof(Unit) / 4]
           __device__(u64 i) { words[i] = i % pitch < used ? static_cast<u32>(mix(i)) : 0; });
    }
    loop(count, [from = given.data, key = keys.data, index = indices.data, items = values.data] __device__(u64 i) {
      key[i] = from[i];
      index[i] = static_cast<u32>(i);
      if constexpr (has_structures) *reinterpret_cast<Key*>(items + i * Units) = from[i];
      static_cast<void>(items);
    });
    check(cudaStreamSynchronize(cudaStreamPerThread));
  }

  // The median, in microseconds. The last run is on restored values.
  template <class Run>
  double time(const Run& run, const std::function<void()>& prepare = [] {}) const {
    std::vector<double> times(count > 30'000'000 ? 3 : count > 2'000'000 ? 7 : 31);
    for (int r = -1; r < std::ssize(times); ++r) {
      restore(r + 1 == std::ssize(times));
      prepare();
      const auto start = std::chrono::steady_clock::now();
      run();
      check(cudaStreamSynchronize(cudaStreamPerThread));
      times[std::max(r, 0)] =
          std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
    }
    std::ranges::sort(times);
    return times[times.size() / 2];
  }

  // CUB, which is told the bits that vary.
  const u32* by_radix(bool from_members) {
    if (from_members)
      loop(count, [key = keys.data, items = values.data]
           __device__(u64 i) { key[i] = *reinterpret_cast<Key*>(items + i * Units); });
    cub::DoubleBuffer<Key> both_keys(keys.data, other_keys.data);
    cub::DoubleBuffer<u32> both_indices(indices.data, order.data);
    check(cub::DeviceRadixSort::SortPairs(cub_memory.data, cub_bytes, both_keys, both_indices, count, 0,
                                          has_cells ? std::bit_width(bins - 1) : 63, cudaStreamPerThread));
    return both_indices.Current();
  }

  // A counting sort by atomics, which is not stable. `cell_of(i)` may be a cell that is to be stored.
  template <class CellOf>
  void count_cells(CellOf cell_of, bool stores) {
    check(cudaMemsetAsync(counts.data, 0, (bins + 1) * sizeof(u32), cudaStreamPerThread));
    loop(count, [=, key = keys.data, counted = counts.data, slot = slots.data, last = bins - 1] __device__(u64 i) {
      const auto cell = static_cast<u32>(cell_of(i));
      if (stores) key[i] = cell;
      slot[i] = atomicAdd(counted + min(cell, last), 1);
    });
    check(cub::DeviceScan::ExclusiveSum(cub_memory.data, cub_bytes, counts.data, starts.data, bins + 1,
                                        cudaStreamPerThread));
  }

  void count_stored_cells(bool from_members) {
    const char* first = from_members ? reinterpret_cast<char*>(values.data) : reinterpret_cast<char*>(keys.data);
    const std::size_t stride = from_members ? Units * sizeof(Unit) : sizeof(Key);
    count_cells([=] __device__(u64 i) -> u32 { return *reinterpret_cast<const u32*>(first + i * stride); },
                from_members);
  }

  const u32* counted_order() const {
    loop(count, [key = keys.data, start = starts.data, slot = slots.data, to = order.data, last = bins - 1]
         __device__(u64 i) { to[start[min(static_cast<u32>(key[i]), last)] + slot[i]] = static_cast<u32>(i); });
    return order.data;
  }

  // So many columns at a time.
  template <u32 Together>
  void gather(const u32* by) const {
    for (u32 first = 0; first < Columns; first += Together) {
      loop(u64{count} * Units,
           [=, from = values.data + first * pitch, to = others.data + first * pitch, pitch = pitch] __device__(u64 i) {
             const u64 source = u64{by[static_cast<u32>(i) / Units]} * Units + static_cast<u32>(i) % Units;
             Unit held[Together];
             for (u32 c = 0; c < Together; ++c) held[c] = from[c * pitch + source];
             for (u32 c = 0; c < Together; ++c) to[c * pitch + i] = held[c];
           });
    }
  }

  // It leaves the stable result in the other arrays.
  peer_times time_moving_peers() {
    const auto best_gather = [&](const auto& order_of) {
      return std::min(time([&] { gather<1>(order_of()); }), time([&] { gather<Columns>(order_of()); }));
    };
    double atomics = absent;
    if constexpr (has_cells) {
      atomics = std::min(best_gather([&] { return count_stored_cells(has_structures), counted_order(); }),
                         time([&] { count_stored_cells(has_structures), scatter_counted(); }));
    }
    return {best_gather([&] { return by_radix(has_structures); }), atomics};
  }

  void scatter_counted() const {
    loop(u64{count} * Units, [key = keys.data, start = starts.data, slot = slots.data, from = values.data,
                              to = others.data, pitch = pitch, last = bins - 1] __device__(u64 i) {
      const u32 row = static_cast<u32>(i) / Units;
      const u64 target =
          u64{start[min(static_cast<u32>(key[row]), last)] + slot[row]} * Units + static_cast<u32>(i) % Units;
      Unit held[Columns];
      for (u32 c = 0; c < Columns; ++c) held[c] = from[c * pitch + i];
      for (u32 c = 0; c < Columns; ++c) to[c * pitch + target] = held[c];
    });
  }
};

}  // namespace bench::steps
