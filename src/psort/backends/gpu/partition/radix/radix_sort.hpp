// A least-significant-digit radix sort for keys of up to 4 bytes with a payload of 4 or none, and for structures of 16
// bytes that hold such a key. It makes a pass only for each byte in which the keys differ, and its time depends little
// on their distribution. It follows Onesweep (Adinets and Merrill, 2022).
//
// 1. One read of the keys counts the values of all four digits. A digit with one value needs no pass.
// 2. A pass sorts each tile by one digit in shared memory, and writes each run of equal digits to its place. That place
//    follows from the counts of the earlier tiles, which a tile looks back at while they are still running.
//
// If whole integers with payloads differ in only one digit, the counts give the sorted keys, and only the payloads are
// scattered.
//
// Keys that are spread evenly enough take only two passes, by a prefix of 16 bits (prefix.hpp). The keys of each prefix
// then lie together, and the sample sort finishes them, most as leaves (buckets.cu). Structures have
// leaves of their own (element_leaves.cu), and start again by all digits if those of one prefix do not fit in a leaf.
//
// One launch makes the first pass, and another all the rest. Between the passes a key lies next to its payload, which
// halves the number of memory sectors that are only partly written.
#pragma once

#include <psort/backends/gpu/device.hpp>
#include <psort/backends/gpu/partition/radix/prefix.hpp>
#include <psort/backends/gpu/partition/sample/state.hpp>
#include <psort/backends/gpu/runtime/launch.hpp>
#include <psort/base/arena.hpp>

namespace psort::detail::gpu::radix_sort {

inline constexpr u32 digits = 4;
inline constexpr u32 digit_values = 256;
// If key_bits leaves 17 or 18 bits, two digits of this many save a pass.
inline constexpr u32 wide_bits = 9;

struct alignas(8) pair {
  u32 key;  // In the high bits, if it is narrow.
  u32 payload;
};

// A structure that holds its key in one of its words, and moves whole.
struct alignas(16) element {
  u32 words[4];
};

// The items of a thread. With a power of two, runs of equal length would all start in one bank of shared memory.
template <class Key>
inline constexpr u32 items_of = std::is_same_v<Key, element> ? 18 : 33;

// The survey sets the prefix, and clears the rest.
struct counters {
  u32 counts[digits * digit_values];  // [digit][value], for digits of either width.
  u32 tickets[digits];                // Of each pass.
  u32 finished[digits];               // Tiles.
  prefix_map prefix;
};

struct state {
  sample_sort::buffer input;
  sample_sort::buffer home;  // What is null here is not wanted.
  codec<u32> coder;
  u32 key_bytes;
  bool has_wide_digits;
  u32 lowest_bit;     // Of the wide digits.
  bool has_elements;  // In place of keys, and without payloads.
  u32 key_word;       // Of an element.
  u32 count;
  u32 tile_length;
  u32 tiles;
  const u32* skip;
  u32* skips_all_digits;  // For elements. It is cleared if those of one prefix are too many for a leaf.
  counters* totals;
  void* spare[2];
  u32* statuses[2];  // [tile][digit value], for the even and the odd passes.
};

inline constexpr u32 leaf_threads = 256;  // For elements.

// The first level of the sample sort that reads the home buffer.
inline constexpr u32 resumed_depth = 2;

class plan {
 public:
  // Nothing else may use the memory of `totals` during the call.
  plan(const launcher& launch, const key_format& format, u64 count, counters* totals, arena& memory);
  // For elements whose key is this member.
  plan(const launcher& launch, const key_field& member, u64 count, counters* totals, arena& memory);

  // A null payload in the input stands for the keys' indices. Does nothing if `skip` is set.
  void run(sample_sort::buffer input, sample_sort::buffer home, const u32* skip);
  // If the passes went by a prefix, this lists the work that is left for the sample sort's level `resumed_depth`.
  void list_buckets(const sample_sort::work_lists& lists) const;

  bool has_wide_digits() const { return state_.has_wide_digits; }
  // Whether elements may go by a prefix.
  bool suits_prefix() const;
  // Unless `skip` is set, this finishes elements that went by a prefix. If it cannot, it sorts them anew by all digits.
  void finish_elements(const u32* skip, u32* skips_all_digits, sample_sort::counters* counts);

 private:
  template <class Item>
  void lay_out(const key_format& format, u64 count, counters* totals, arena& memory);

  const launcher& launch_;
  state state_{};
  sample_sort::work_lists element_lists_{};
};

void count_digits(const launcher& launch, const state& given);
// The largest block whose tile has room in so much shared memory, or 0.
u32 threads_that_fit(std::size_t bytes);
bool fits_wide_digits(std::size_t bytes);
void run_passes(const launcher& launch, const state& given);
void sort_element_leaves(const launcher& launch, const state& given, const sample_sort::work_lists& lists);

}  // namespace psort::detail::gpu::radix_sort
