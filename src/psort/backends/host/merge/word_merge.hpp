// Merges two lists of distinct words without a branch. The first list rises and the second falls, so the least word
// that is left stands at one of the outer ends, and neither end needs a bound (the bitonic merge of Sedgewick's
// "Algorithms"). A step waits for the one before it, so the output is cut along its merge path (merge_path.hpp) into
// four streams that advance side by side.
#pragma once

#include <algorithm>
#include <cstddef>
#include <psort/backends/host/merge/prefetcher.hpp>
#include <psort/base/arithmetic.hpp>

namespace psort::detail::host {

// Keeps the compiler from reasoning about a value, and so from adding branches or variables of its own.
template <class T>
[[gnu::always_inline]] inline void hide(T& value) {
  asm("" : "+r"(value));
}

// A stream has taken `low` words from the first list and its others from the second, so one index serves both ends.
// That index counts from the start of the stream's output, which lets all streams share the pointer to the second list.
struct word_stream {
  const u64* first;
  std::ptrdiff_t index;

  std::ptrdiff_t low(const u64* words) const { return first - words + index; }

  // `second` is the last word less the steps so far.
  [[gnu::always_inline]] u64 next(const u64* second) {
    u64 a = first[index];
    const u64 b = second[index];
    index += a < b ? 1 : 0;
    hide(a);
    return b < a ? b : a;
  }
};

inline constexpr std::ptrdiff_t steps_per_burst = 16;

template <std::ptrdiff_t Direction>
[[gnu::noinline]] void merge_words_towards(const u64* words, std::ptrdiff_t middle, std::ptrdiff_t count, u64* all,
                                           prefetcher& ahead) {
  const std::ptrdiff_t each = count < 64 ? 0 : (count - 1) / 4;  // The last word needs no step.
  const auto stream_at = [&](std::ptrdiff_t done) {
    const auto is_taken = [&](std::ptrdiff_t i) { return words[i] < words[i + count - done]; };
    const std::ptrdiff_t low = partition_point(done - smaller(done, count - middle), smaller(done, middle), is_taken);
    return word_stream{words + done, low - done};
  };
  word_stream a = stream_at(0), b = stream_at(each), c = stream_at(2 * each), d = stream_at(3 * each);
  const std::ptrdiff_t starts[] = {b.low(words), c.low(words), d.low(words)};
  const std::ptrdiff_t apart = Direction * each;
  u64* to = Direction > 0 ? all : all + (count - 1);
  const u64* second = words + (count - 1);
  for (std::ptrdiff_t left = each; left > 0; left -= steps_per_burst) {
    ahead.fetch_burst();
    for (const u64* const end = second - smaller(left, steps_per_burst); second != end; --second, to += Direction) {
      hide(second);
      hide(to);
      to[0] = a.next(second);
      to[apart] = b.next(second);
      to[2 * apart] = c.next(second);
      to[3 * apart] = d.next(second);
    }
  }
  for (to += 3 * apart; second != words + 3 * each; --second, to += Direction) *to = d.next(second);
  *to = d.first[d.index];
  // The streams fail to meet only if a list is out of order.
  if (a.low(words) != starts[0] || b.low(words) != starts[1] || c.low(words) != starts[2])
    std::copy_n(words, count, all);
}

// The first list has `middle` words. Whatever their order, `to` gets each word once.
inline void merge_words(const u64* words, std::ptrdiff_t middle, std::ptrdiff_t count, bool falls, u64* to,
                        prefetcher& ahead) {
  falls ? merge_words_towards<-1>(words, middle, count, to, ahead)
        : merge_words_towards<1>(words, middle, count, to, ahead);
}

}  // namespace psort::detail::host
