// The checks on what host arrays hold that are faster than the defaults.
#pragma once

#include <atomic>
#include <cstring>
#include <psort/backends/host/team.hpp>
#include <psort/base/fault.hpp>
#include <type_traits>

namespace psort::detail::host {

// Returns the largest `measure(i)` for i below `count`.
template <class Measure>
auto largest(thread_team team, std::size_t count, const Measure& measure) {
  using number = decltype(measure(count));
  std::atomic<number> all = 0;
  team.share(count, [&](std::size_t first, std::size_t last) {
    number own = 0;
    for (std::size_t i = first; i < last; ++i) own = larger(own, measure(i));
    for (number seen = all; seen < own && !all.compare_exchange_weak(seen, own);) {
    }
  });
  return all.load();
}

// Returns the length of the longest segment, and calls `check()` first unless the offsets are certainly good. An offset
// that decreases counts as the largest number, so that one pass of vector code serves both purposes.
template <class Offsets, class Check>
u64 longest_segment(thread_team team, const Offsets& offsets, u64 length, u64 bound, const Check& check) {
  using difference = std::make_unsigned_t<std::remove_const_t<typename Offsets::element>>;
  constexpr difference doubtful = ~difference{0};
  if (offsets.size() == 0) return 0;
  const u64 longest = host::largest(team, offsets.size() - 1, [offsets](std::size_t s) {
    const difference step = static_cast<difference>(offsets[s + 1]) - static_cast<difference>(offsets[s]);
    return step | (doubtful * (offsets[s + 1] < offsets[s] ? 1 : 0));
  });
  const u64 outermost = larger(static_cast<u64>(offsets[0]), static_cast<u64>(offsets[offsets.size() - 1]));
  if (longest > smaller(u64{doubtful - 1}, bound) || outermost > length) check();
  return longest;
}

// Every index is known to lie below the length of the order, so none repeats if none is missing. `seen` has a byte for
// each index.
template <class Order>
void check_no_repeats(const char* operation, thread_team team, const Order& order, u8* seen) {
  const std::size_t count = order.size();
  team.share(count, [&](std::size_t first, std::size_t last) { std::memset(seen + first, 0, last - first); });
  team.for_each(count, [&](std::size_t i) { __atomic_store_n(&seen[order[i]], 1, __ATOMIC_RELAXED); });
  if (host::largest(team, count, [&](std::size_t i) { return 1U - seen[i]; }) == 0) return;
  std::size_t i = 0;
  for (; seen[order[i]] == 1; ++i) seen[order[i]] = 2;
  throw_fault({fault_kind::index_repeats, false, operation, i, static_cast<u64>(order[i]), 0});
}

}  // namespace psort::detail::host
