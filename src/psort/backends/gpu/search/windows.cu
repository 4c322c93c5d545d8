// Searches that need no preparation. A warp takes some hundred neighbouring queries, and finds the window of keys
// between the lowest and the highest of them. Each lane then searches that window for several queries at once. If the
// queries are sorted, the window is short. A few queries get a thread each, and the whole row as their window.
#include <psort/backends/gpu/search/queries.cuh>
#include <psort/backends/gpu/search/starts.cuh>

namespace psort::detail::gpu {
namespace {

constexpr u32 threads = 256;
constexpr u32 lane_queries = 8;

template <class Key, u32 N, class Encode>
PSORT_DEVICE void search_all(const search_task& task, Encode encode) {
  using word = code_for<Key>;
  const auto code_at = [&](std::byte* key) {
    return encode(word{*in_global<const Key>(key)} << 8 * (sizeof(word) - sizeof(Key)));
  };
  const std::ptrdiff_t stride = task.keys.stride;
  const u64 row_items = N == 1 ? task.count : round_up(task.count, N * warp_size) / N;
  for (u64 item = grid_rank(); item < task.rows * row_items; item += grid_threads()) {
    const u64 row = task.rows == 1 ? 0 : item / row_items;
    const u64 own = N == 1 ? item - row * row_items : (item - row * row_items - lane_rank()) * N + lane_rank();
    std::byte* keys = task.keys.address(row * task.length);
    std::byte* queries = task.queries.address(row * task.count);
    // An upper bound is the lower bound of the next code. The highest code has none, and all keys count.
    word bounds[N];
    extremes<word> all;
    PSORT_UNROLL
    for (u32 r = 0; r < N; ++r) {
      const auto query = static_cast<std::ptrdiff_t>(smaller(own + r * warp_size, task.count - 1));
      all.include(bounds[r] = code_at(queries + query * task.queries.stride) + (task.upper ? 1 : 0));
    }
    range window{0, task.length};
    if constexpr (N > 1) {
      all = warp_extremes(all);
      window = search_by_halves(task.length, [&](u64 i, u32 side) {
        return code_at(keys + static_cast<std::ptrdiff_t>(i) * stride) < (side == 0 ? all.low : all.high);
      });
    }
    keys += static_cast<std::ptrdiff_t>(window.first) * stride;
    const auto search = [&]<class Index>(Index length) {
      Index found[N] = {};
      PSORT_NO_UNROLL
      for (Index open = length; open > 0; open /= 2) {
        std::byte* probes = keys + static_cast<std::ptrdiff_t>((open - 1) / 2) * stride;
        PSORT_UNROLL
        for (u32 r = 0; r < N; ++r)
          found[r] +=
              code_at(probes + static_cast<std::ptrdiff_t>(found[r]) * stride) < bounds[r] ? open - open / 2 : 0;
      }
      PSORT_UNROLL
      for (u32 r = 0; r < N && own + r * warp_size < task.count; ++r) {
        task.positions.store(row * task.count + own + r * warp_size,
                             task.upper && bounds[r] == 0 ? task.length : window.first + found[r]);
      }
    };
    // Keys that are not sorted may reverse the window.
    const u64 length = larger(window.last, window.first) - window.first;
    length >> 32 == 0 ? search(static_cast<u32>(length)) : search(length);
  }
}

template <class Key, u32 N>
PSORT_KERNEL(threads, up_to_blocks(N == 1 ? 8 : 5))
void windows_kernel(PSORT_GRID_CONSTANT search_task task, codec<code_for<Key>> coder) {
  await_previous_kernel();
  if (task.has_tree && !task.are_local<code_for<Key>>()) return;
  if (coder.is_float()) return search_all<Key, N>(task, [&](code_for<Key> key) { return coder.encode_float(key); });
  search_all<Key, N>(task, [&](code_for<Key> key) { return key ^ coder.flip; });
}

}  // namespace

void search_in_windows(const launcher& launch, const search_task& task) {
  const u64 all = task.rows * task.count;
  const bool are_many = all >= launch.device->limits.least_for_search_table && task.count >= lane_queries * warp_size;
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
