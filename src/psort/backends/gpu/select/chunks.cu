// Selection of the first k keys of each row, for k up to the lanes of a warp.
//
// 1. Each row is cut into chunks, and one warp scans each chunk. It keeps the best k keys so far, one in each lane, and
//    inserts the few keys that beat the last of them.
// 2. The results of a row's chunks form a shorter row, on which the same kernel runs again until one chunk is left.
//
// The lanes always hold their keys in sorted order, and of two equal keys the earlier goes first. So the result is the
// front of a stable sort. Johnson, Douze and Jégou, "Billion-scale similarity search with GPUs" (2017), also keep the
// best k in a warp's registers, but merge batches of keys where this inserts them singly.
#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/select/kernels.hpp>

namespace psort::detail::gpu {
namespace {

constexpr u32 threads = 256;
constexpr u32 rows_in_flight = 8;

template <class Code>
struct best_keys {
  u32 k;
  Code limit;  // No key with a higher code can be among the best.
  u32 filled = 0;
  bool closed = false;  // Whether no further key at all can be among them.
  Code code = ~Code{0};
  u32 position = 0;

  // Each lane offers the key at position `first` plus its lane number. Later keys lose ties.
  PSORT_DEVICE void offer(Code offered, bool exists, u32 first) {
    for (lane_mask waiting = ballot(exists && offered <= limit); waiting != 0 && !closed;) {
      const u32 source = lowest_bit(waiting);
      const Code next = shuffle_from(offered, source);
      const u32 place = smaller(count_bits(ballot(code <= next)), filled);
      const Code lower_code = shuffle_up(code, 1);
      const u32 lower_position = shuffle_up(position, 1);
      const u32 lane = lane_rank();
      code = lane < place ? code : lane == place ? next : lower_code;
      position = lane < place ? position : lane == place ? first + source : lower_position;
      filled = smaller(filled + 1, k);
      if (filled == k) {
        const Code last = shuffle_from(code, k - 1);
        closed = last == 0;
        limit = last - 1;
      }
      waiting &= (waiting - 1) & ballot(offered <= limit);
    }
  }
};

template <class Key, class Code, bool Float>
PSORT_KERNEL(threads, sizeof(Code) == 4 ? 4 : 3)
void select_kernel(PSORT_GRID_CONSTANT chunk_selection task, codec<Code> coder, u64 first_warp) {
  await_previous_kernel();
  PSORT_ASSERT(task.k >= 1 && task.k <= warp_size);
  const u32 lane = lane_rank();
  const u64 warp = first_warp + grid_rank() / warp_size;
  if (warp >= task.keys.extent[0] * task.chunks) return;
  const u64 row = warp / task.chunks;
  const u64 origin = (warp - row * task.chunks) * task.chunk;
  const auto count = static_cast<u32>(smaller(task.keys.extent[1] - origin, task.chunk));
  const std::byte* keys = task.keys.address(row, origin);
  const std::ptrdiff_t stride = task.keys.stride[1];
  const auto load = [&](u32 i) { return *in_global<const Key>(const_cast<std::byte*>(keys) + i * stride); };
  const auto encode = [&](Key key) {
    const Code bits = Code{key} << 8 * (sizeof(Code) - sizeof(Key));
    return Float ? coder.encode_float(bits) : coder.encode_integer(bits);
  };

  // The largest of the chunk's last k keys is a first limit. Without it, every key of a falling sequence would be
  // inserted.
  best_keys<Code> best{task.k, warp_max(encode(load(count - smaller(smaller(lane + 1, task.k), count))))};
  u32 first = 0;
  for (; first + rows_in_flight * warp_size <= count; first += rows_in_flight * warp_size) {
    Code codes[rows_in_flight];
    Code least = ~Code{0};
    PSORT_UNROLL
    for (u32 r = 0; r < rows_in_flight; ++r) codes[r] = load(first + r * warp_size + lane);
    PSORT_UNROLL
    for (u32 r = 0; r < rows_in_flight; ++r) least = smaller(least, codes[r] = encode(static_cast<Key>(codes[r])));
    if (!any_lane(least <= best.limit)) continue;
    PSORT_UNROLL
    for (u32 r = 0; r < rows_in_flight; ++r) best.offer(codes[r], true, first + r * warp_size);
  }
  for (; first < count; first += warp_size)
    best.offer(encode(load(smaller(first + lane, count - 1))), first + lane < count, first);

  if (lane >= task.k) return;
  const u64 position = origin + best.position;
  const u64 index = task.indices != nullptr ? task.indices[row * task.keys.extent[1] + position] : position;
  PSORT_ASSERT(task.chosen_codes != nullptr || position < task.keys.extent[1]);
  if (task.chosen_codes == nullptr) return task.out_indices.store(row * task.k + lane, index);
  reinterpret_cast<Code*>(task.chosen_codes)[warp * task.k + lane] = best.code;
  task.chosen_indices[warp * task.k + lane] = index;
}

template <class Unit>
PSORT_KERNEL(256)
void gather_kernel(integer_view indices, raw_array from, raw_array to) {
  await_previous_kernel();
  const u64 k = to.extent[1];
  for (u64 i = grid_rank(); i < to.extent[0] * k; i += grid_threads()) {
    const u64 row = to.extent[0] == 1 ? 0 : i / k;
    const auto* source = reinterpret_cast<const Unit*>(from.address(row, indices.load(i)));
    auto* target = reinterpret_cast<Unit*>(to.address(row, i - row * k));
    for (std::size_t u = 0; u < to.element_bytes / sizeof(Unit); ++u) target[u] = source[u];
  }
}

}  // namespace

void select_in_chunks(const launcher& launch, const chunk_selection& task) {
  with_unsigned(task.format.bytes, [&]<class Key>(Key /*type*/) {
    const auto kernel =
        task.format.exponent > 0 ? select_kernel<Key, code_for<Key>, true> : select_kernel<Key, code_for<Key>, false>;
    const u64 warps = task.keys.extent[0] * task.chunks;
    const u64 most = launch.device->limits.most_grid_threads / threads * (threads / warp_size);
    for (u64 first = 0; first < warps; first += most) {
      launch.chained(kernel, {divide_up(smaller(warps - first, most), threads / warp_size), threads}, task,
                     codec<code_for<Key>>::of(task.format), first);
    }
  });
}

void gather_in_rows(const launcher& launch, const integer_view& indices, const raw_array& from, const raw_array& to) {
  const u32 unit =
      smaller(flat_view_of(from, true).unit(from.element_bytes), flat_view_of(to, true).unit(to.element_bytes));
  const auto kernel = with_unsigned(unit, []<class Unit>(Unit /*type*/) { return gather_kernel<Unit>; });
  launch.chained(kernel, launch.cover(to.elements()), indices, from, to);
}

}  // namespace psort::detail::gpu
