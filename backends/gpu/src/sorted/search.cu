// lower_bound and upper_bound by binary searches in two levels.
//
// 1. The keys are divided into windows of one width. Each block keeps the last key of every window in shared memory.
// 2. A query finds its window in that table, and then its place in the window.
//
// Every search takes the same steps and has no branch, so a thread runs several side by side (Khuong and Morin, "Array
// layouts for comparison-based searching", 2017). It stays within the keys even if they are not sorted.
#include <psort/backends/gpu/device.hpp>

#include "runtime/call_scope.hpp"
#include "sorted/plain_keys.cuh"

namespace psort::detail::gpu {
namespace {

constexpr u32 threads = 512;
constexpr u32 per_thread = 4;
// With a power of two, the first probes of all searches would meet in one bank of shared memory, or one set of a cache.
constexpr u32 most_windows = 4001;

template <class Word>
struct search_task {
  const Word* keys;
  const Word* queries;
  integer_view positions;
  u64 length;
  u64 count;  // Of the queries.
  u32 width;
  u32 windows;
  codec<Word> coder;
  bool upper;
};

// Adds to each of `places` the number of the `length` codes from there on that are below its bound.
template <class Word, class CodeAt>
PSORT_DEVICE void count_below(u32 length, const Word (&bounds)[per_thread], const CodeAt& code_at,
                              u32 (&places)[per_thread]) {
  PSORT_NO_UNROLL
  for (u32 left = length + 1; left > 1; left -= left / 2) {
    PSORT_UNROLL
    for (u32 k = 0; k < per_thread; ++k) {
      const u32 next = places[k] + left / 2;
      if (code_at(k, next - 1) < bounds[k]) places[k] = next;
    }
  }
}

template <class Word>
PSORT_KERNEL(threads, up_to_blocks(2, threads))
void search_kernel(PSORT_GRID_CONSTANT search_task<Word> task) {
  PSORT_SHARED(table, Word[most_windows]);
  for (u32 w = thread_rank(); w < task.windows; w += threads)
    table[w] = task.coder.encode(task.keys[smaller(u64{w + 1} * task.width, task.length) - 1]);
  sync_block();
  with_encoder(task.coder, [&](auto encode) {
    PSORT_NO_UNROLL
    for (u64 first = u64{block_index()} * threads * per_thread + thread_rank(); first < task.count;
         first += grid_threads() * per_thread) {
      // An upper bound is the lower bound of the next code. The highest code has none, and all keys count.
      Word bounds[per_thread];
      PSORT_UNROLL
      for (u32 k = 0; k < per_thread; ++k)
        bounds[k] = encode(task.queries[smaller(first + k * threads, task.count - 1)]) + (task.upper ? 1 : 0);
      u32 windows[per_thread] = {};
      count_below(task.windows, bounds, [&](u32 /*k*/, u32 w) { return table[w]; }, windows);
      const Word* starts[per_thread];
      PSORT_UNROLL
      for (u32 k = 0; k < per_thread; ++k)
        starts[k] = task.keys + smaller(u64{windows[k]} * task.width, task.length - task.width);
      u32 places[per_thread] = {};
      count_below(task.width, bounds, [&](u32 k, u32 i) { return encode(starts[k][i]); }, places);
      PSORT_UNROLL
      for (u32 k = 0; k < per_thread; ++k) {
        const u64 position = task.upper && bounds[k] == 0 ? task.length : starts[k] - task.keys + places[k];
        if (first + k * threads < task.count) task.positions.store(first + k * threads, position);
      }
    }
  });
}

template <class Word>
void launch_search(const launcher& launch, std::span<const argument> arguments, const key_format& format, bool upper) {
  const u64 length = arguments[0].array.extent[0];
  const u64 count = arguments[1].array.extent[0];
  const auto width = static_cast<u32>(divide_up(length, most_windows));
  launch(search_kernel<Word>, launch.fill(search_kernel<Word>, divide_up(count, threads * per_thread), threads),
         {reinterpret_cast<const Word*>(arguments[0].array.data),
          reinterpret_cast<const Word*>(arguments[1].array.data), integers_of(arguments[2], false), length, count,
          width, static_cast<u32>(divide_up(length, width)), codec<Word>::of(format), upper});
}

}  // namespace

bool try_search(const request& wanted, const key_format& format, bool upper) {
  for (const argument& item : wanted.arguments.first(2)) {
    if (!is_array_of_words(item.array) || item.array.extent[0] == 0) return false;
  }
  call_scope scope(wanted);
  const auto search = format.bytes == sizeof(u64) ? launch_search<u64> : launch_search<u32>;
  scope.execute_steps([&](arena& /*memory*/, bool runs) {
    if (runs) search(scope.launch(), wanted.arguments, format, upper);
  });
  return true;
}

}  // namespace psort::detail::gpu
