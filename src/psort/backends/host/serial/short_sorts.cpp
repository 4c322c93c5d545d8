#include <psort/backends/host/serial/vector_sort.hpp>

namespace psort::detail::serial {
namespace {

constexpr std::size_t leaf_length = 8;

// `to` may be `from`.
void sort_leaf(const u64* from, std::size_t count, u64* to) {
  u64 words[leaf_length];  // Those past the count rank last.
#pragma GCC unroll 8
  for (std::size_t i = 0; i < leaf_length; ++i) words[i] = i < count ? from[i] : ~u64{0};
  u64 ranks = 0x0706050403020100;  // A byte each.
#pragma GCC unroll 8
  for (std::size_t i = 1; i < leaf_length; ++i) {
#pragma GCC unroll 8
    for (std::size_t j = 0; j < i; ++j) ranks += -u64{words[i] < words[j]} & ((u64{1} << 8 * j) - (u64{1} << 8 * i));
  }
  for (std::size_t i = 0; i < count; ++i, ranks >>= 8) to[ranks & 0xff] = words[i];
}

// Merges [0, count / 2) with the rest, from both ends at once: the two chains of loads overlap, and neither can leave a
// half before they meet.
void merge_halves(const u64* from, std::size_t count, u64* to) {
  std::size_t left = 0;
  std::size_t right = count / 2;
  std::size_t last_left = right - 1;
  std::size_t last_right = count - 1;
  u64* back = to + count - 1;
  for (; to < back; ++to, --back) {
    // This uses masks, since the compiler would turn conditions into branches.
    const u64 right_first = -u64{from[right] < from[left]};
    const u64 left_last = -u64{from[last_right] < from[last_left]};
    const u64 lowest = from[left] ^ ((from[left] ^ from[right]) & right_first);
    *back = from[last_right] ^ ((from[last_right] ^ from[last_left]) & left_last);
    *to = lowest;
    right -= right_first;
    left += 1 + right_first;
    last_left += left_last;
    last_right -= 1 + left_last;
  }
  if (to == back) *to = from[left == last_left ? left : right];
}

// `given` is one of the other two.
void merge_sort(const u64* given, std::size_t count, u64* result, u64* halves) {
  if (count <= leaf_length) return sort_leaf(given, count, result);
  const std::size_t half = count / 2;
  merge_sort(given, half, halves, result);
  merge_sort(given + half, count - half, halves + half, result + half);
  merge_halves(halves, count, result);
}

}  // namespace

bool suits_words(std::size_t count) {
  constexpr std::size_t most_in_cache = 1 << 17;
  return count <= most_as_words || (count <= most_in_cache && suits_vector_sort(format_of<u64>(false), count));
}

void sort_words(u64* words, std::size_t count) {
  if (suits_vector_sort(format_of<u64>(false), count)) return vector_sort(format_of<u64>(false), words, count);
  u64 spare[most_as_words];
  merge_sort(words, count, words, spare);
}

}  // namespace psort::detail::serial
