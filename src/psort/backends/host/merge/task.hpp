// The compiled merge of sorted runs, as the caller's file sees it.
#pragma once

#include <cstddef>
#include <psort/backends/host/team.hpp>
#include <psort/base/flat_view.hpp>
#include <span>

namespace psort::detail::host {

// Makes one word of a key's code and its position, so that comparing words keeps ties in order. The code counts from
// the lowest of its tile, and loses as many low bits as the position needs.
struct packing {
  u64 lowest = 0;
  int dropped_bits = 0;
  int position_bits = 0;

  u64 operator()(u64 code, u64 position) const { return (code - lowest) >> dropped_bits << position_bits | position; }
};

// The loops that depend on the type of the keys. They only read the keys, and any of them may throw.
class merge_keys {
 public:
  virtual bool precedes(u64 i, u64 j) const = 0;
  // Returns the first key of `part` that precedes the one before it, or the end.
  virtual u64 first_descent(range part) const = 0;
  // Merges the positions in [first, middle) with those in [middle, last).
  virtual void merge(const u64* first, const u64* middle, const u64* last, u64* to) const = 0;
  // Sorts the list of `count` positions that stands at the front of `memory`.
  virtual void sort(thread_team team, std::size_t count, std::byte* memory) const = 0;
  virtual std::size_t sort_bytes(thread_team team, std::size_t count) const = 0;

  virtual bool has_codes() const = 0;
  virtual u64 code(u64 i) const = 0;
  virtual void pack(range part, packing word, bool backwards, u64* to) const = 0;

 protected:
  ~merge_keys() = default;
};

struct merge_task {
  const merge_keys& keys;
  segments runs;  // Their `length` is that of the arrays.
  std::span<const argument> arguments;
  bool is_plain;       // Whether the call writes nothing but keys and values that move as bytes, without tiles.
  std::size_t widest;  // What `permute` needs for each index.
};

// What is left for the caller to do: if the order exists, it must apply that to all arrays.
struct merge_result {
  integer_view order;  // It counts from the start of the first run.
  std::byte* buffer = nullptr;
};

// More runs than this are sorted.
inline constexpr std::size_t most_tiled_runs = 128;

// If a plain task has no more than this outside one run, it costs little more than moving that run once.
constexpr std::size_t most_inserted(std::size_t count) { return count / 16; }

// It reads none of the arrays.
std::size_t merge_bytes(thread_team team, const merge_task& task);

// These need at least one run, and good offsets.
void check_runs(const char* operation, thread_team team, const merge_task& task);
merge_result merge(thread_team team, const merge_task& task, std::byte* memory);

}  // namespace psort::detail::host
