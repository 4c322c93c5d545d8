// The host's algorithms are compiled for the types of their arrays. So that a few serve all calls, the keys become
// codes of 64 bits, and indices integers of 64 bits, in temporary arrays. The caller's keys then move as values.
#pragma once

#include <deque>
#include <psort/psort.hpp>

#include "call.hpp"

namespace psort::detail::c {

class host_call {
 public:
  explicit host_call(const call& given);

  template <class T>
  T* take(std::size_t count) {
    return reinterpret_cast<T*>(
        blocks_.emplace_back(made.name, policy.memory, host::memory::with_margin(count * sizeof(T))).data());
  }

  // They compare as the keys do. Keys that are wider together are first replaced by their ranks.
  u64* codes_of(std::span<const argument> parts);

  const call& made;
  std::remove_const_t<decltype(par_host)> policy;
  host::thread_team team;

 private:
  // Returns the bits of the highest.
  int turn_into_ranks(u64* codes, std::size_t count);

  std::deque<host::memory> blocks_;
};

// Bare keys of the types that the host has, which are sorted where they lie. Returns false for any other call.
bool try_plain_sort(const host_call& on);

// The order of one array of numbers, by the radix sort of a copy. Returns false for any other call.
bool try_plain_order(host_call& on);

// Sums some rows into the row `target`, which is not past the first. It takes no memory.
void sum_run(const call& made, const raw_array& values, std::size_t first, std::size_t last, std::size_t target);

}  // namespace psort::detail::c
