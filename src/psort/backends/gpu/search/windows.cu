// Searches that need no preparation. A warp takes some hundred neighbouring queries, and finds the window of keys
// between the lowest and the highest of them. It reads the window into shared memory or, of a long one, every so many
// keys. Each lane then searches there for several queries at once, and last among the keys that were left out. If the
// queries are sorted, none were. A few queries get a thread each, and the whole row as their window.
#include <psort/backends/gpu/search/queries.cuh>
#include <psort/backends/gpu/search/starts.cuh>

namespace psort::detail::gpu {
namespace {

constexpr u32 threads = 256;
constexpr u32 lane_queries = 8;
constexpr u32 staged_keys = 16 * warp_size - 1;

// Adds to each of `found` how many of the `length` keys from there on are below its bound.
template <class Index, class Word, u32 N, class CodeAt>
PSORT_DEVICE void count_below(Index length, const Word (&bounds)[N], CodeAt code_at, Index (&found)[N]) {
  PSORT_NO_UNROLL
  for (Index open = length; open > 0; open /= 2) {
    PSORT_UNROLL
    for (u32 r = 0; r < N; ++r) found[r] += code_at(found[r] + (open - 1) / 2) < bounds[r] ? open - open / 2 : 0;
  }
}

// The same from 0 on, by a whole warp.
template <class Index, class Word, u32 N, class CodeAt>
PSORT_DEVICE void count_through_stage(Index length, const Word (&bounds)[N], CodeAt code_at, Word* staged,
                                      Index (&found)[N]) {
  const Index gap = length / (staged_keys + 1);  // Between two staged keys.
  const auto present = static_cast<u32>(gap == 0 ? length : length / (gap + 1));
  sync_warp();
  PSORT_UNROLL_BY(8)
  for (u32 i = lane_rank(); i <= staged_keys; i += warp_size)
    staged[i] = i < present ? code_at(i * (gap + 1) + gap) : ~Word{0};
  sync_warp();
  // In bytes. With pointers in their place, ptxas 13.0 wrongly makes one load of those of the last two steps.
  u32 passed[N] = {};
  PSORT_UNROLL
  for (u32 step = (staged_keys + 1) / 2; step > 0; step /= 2) {
    const auto* probes = reinterpret_cast<const std::byte*>(staged + step - 1);
    PSORT_UNROLL
    for (u32 r = 0; r < N; ++r) {
      if (*reinterpret_cast<const Word*>(probes + passed[r]) < bounds[r]) passed[r] += step * sizeof(Word);
    }
  }
  PSORT_UNROLL
  for (u32 r = 0; r < N; ++r) found[r] = smaller(passed[r] / u32{sizeof(Word)} * (gap + 1), length - gap);
  count_below(gap, bounds, code_at, found);
}

template <class Key, u32 N, class Encode>
PSORT_DEVICE void search_all(const search_task& task, code_for<Key>* staged, Encode encode) {
  using word = code_for<Key>;
  const auto code_at = [&](std::byte* first, std::ptrdiff_t stride, u64 i) {
    const Key key = *in_global<const Key>(first + static_cast<std::ptrdiff_t>(i) * stride);
    return encode(word{key} << 8 * (sizeof(word) - sizeof(Key)));
  };
  const std::ptrdiff_t stride = task.keys.stride;
  const u64 row_items = N == 1 ? task.count : round_up(task.count, N * warp_size) / N;
  for (u64 item = grid_rank(); item < task.rows * row_items; item += grid_threads()) {
    const u64 row = task.rows == 1 ? 0 : item / row_items;
    const u64 first = N == 1 ? item - row * row_items : (item - row * row_items - lane_rank()) * N;
    const auto last = static_cast<u32>(smaller(task.count - 1 - first, N * warp_size - 1));
    const auto own = [&](u32 r) { return N == 1 ? 0 : smaller(r * warp_size + lane_rank(), last); };
    std::byte* keys = task.keys.address(row * task.length);
    std::byte* queries =
        task.queries.address(row * task.count) + static_cast<std::ptrdiff_t>(first) * task.queries.stride;
    // An upper bound is the lower bound of the next code. The highest code has none, and all keys count.
    word bounds[N];
    extremes<word> all;
    PSORT_UNROLL
    for (u32 r = 0; r < N; ++r)
      all.include(bounds[r] = code_at(queries, task.queries.stride, own(r)) + (task.upper ? 1 : 0));
    range window{0, task.length};
    if constexpr (N > 1) {
      all = warp_extremes(all);
      const auto is_before = [&](u64 i, u32 side) {
        return code_at(keys, stride, i) < (side == 0 ? all.low : all.high);
      };
      window = search_by_halves(task.length, is_before);
    }
    keys += static_cast<std::ptrdiff_t>(window.first) * stride;
    const auto search = [&]<class Index>(Index length) {
      const auto key_at = [&](Index i) { return code_at(keys, stride, i); };
      Index found[N] = {};
      N == 1 ? count_below(length, bounds, key_at, found) : count_through_stage(length, bounds, key_at, staged, found);
      const auto write = [&](auto store) {
        PSORT_UNROLL
        for (u32 r = 0; r < N; ++r) store(own(r), task.upper && bounds[r] == 0 ? task.length : window.first + found[r]);
      };
      const u64 place = row * task.count + first;
      if (N > 1 && task.positions.is_dense(sizeof(u32)))
        return write([to = in_global<u32>(task.positions.place.data) + place](u32 i, u64 position) {
          to[i] = static_cast<u32>(position);
        });
      write([&](u32 i, u64 position) { task.positions.store(place + i, position); });
    };
    // Keys that are not sorted may reverse the window.
    const u64 length = larger(window.last, window.first) - window.first;
    N > 1 || length >> 31 == 0 ? search(static_cast<u32>(length)) : search(length);
  }
}

template <class Key, u32 N>
PSORT_KERNEL(threads, up_to_blocks(N == 1                       ? 8
                                   : sizeof(Key) == sizeof(u64) ? 3
                                                                : 4))
void windows_kernel(PSORT_GRID_CONSTANT search_task task, codec<code_for<Key>> coder) {
  await_previous_kernel();
  PSORT_SHARED(stages, code_for<Key>[N == 1 ? 1 : threads / warp_size * (staged_keys + 1)]);
  code_for<Key>* staged = stages + (N == 1 ? 0 : thread_rank() / warp_size * (staged_keys + 1));
  if (task.has_tree && !task.are_local<code_for<Key>>()) return;
  if (coder.is_float())
    return search_all<Key, N>(task, staged, [&](code_for<Key> key) { return coder.encode_float(key); });
  search_all<Key, N>(task, staged, [&](code_for<Key> key) { return key ^ coder.flip; });
}

}  // namespace

void search_in_windows(const launcher& launch, const search_task& task) {
  const u64 all = task.rows * task.count;
  const bool are_many = all >= launch.device->limits.least_for_search_table && task.count >= lane_queries * warp_size &&
                        task.length >> 31 == 0;
  with_unsigned(task.format.bytes, [&]<class Key>(Key /*type*/) {
    const auto kernel = are_many ? windows_kernel<Key, lane_queries> : windows_kernel<Key, 1>;
    const u64 blocks = divide_up(all, threads * (are_many ? lane_queries : 1));
    const u64 most = are_many ? launch.resident_blocks(reinterpret_cast<const void*>(kernel), threads, 0)
                              : launch.device->limits.most_grid_threads / threads;
    launch.with_own_cache(are_many ? 0 : all)
        .chained(kernel, {smaller(blocks, most), threads}, task, codec<code_for<Key>>::of(task.format));
  });
}

}  // namespace psort::detail::gpu
