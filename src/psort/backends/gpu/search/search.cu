// lower_bound and upper_bound, for many queries in no order. Others need no table (windows.cu). The keys are divided
// into windows of one width, and a query finds its window first:
//
// 1. Each block has a table in shared memory, with the last key of each of a few thousand ranges, and searches that.
// 2. If enough queries and distinct keys pay for it, a first kernel has built a static B-tree between the table and
//    short windows. A node fills one memory sector, so a query reads a third as many of those as a binary search would.
// 3. A binary search finds the place within the window.
//
// Every query takes the same steps and has no branch, so a thread runs several side by side (Khuong and Morin, "Array
// layouts for comparison-based searching", 2017). It stays within the keys even if they are not sorted.
#include <psort/backends/gpu/device.hpp>
#include <psort/backends/gpu/keys/plain_keys.cuh>
#include <psort/backends/gpu/plan/plan.hpp>
#include <psort/backends/gpu/search/queries.cuh>

namespace psort::detail::gpu {
namespace {

constexpr u32 threads = 512;
constexpr u32 per_thread = 2;
// These two are no powers of two, with which the first probes of all searches would meet in one bank of shared memory.
constexpr u32 most_ranges = 4801;
constexpr u32 short_window = 7;
constexpr u64 keys_per_query = 16;  // With more, a tree takes longer to build than it saves.
constexpr u64 long_run = 1024;      // Of equal keys.

template <class Word>
struct alignas(16) node {
  static constexpr u32 size = 32 / sizeof(Word);
  Word codes[size];  // The last of each child.
};

template <class Word>
struct search_tree : search_task {
  codec<Word> coder;
  u32 width;  // Of a window.
  u32 ranges;
  int levels;
  node<Word>* nodes;  // Level after level from the top, which has one for each range.

  PSORT_DEVICE Word last_code(u64 range, u64 range_length) const {
    return coder.encode(word_at<Word>(keys, smaller((range + 1) * range_length, length) - 1));
  }
  PSORT_FUNCTION u64 top_range_length() const {
    u64 keys_below = width;
    for (int level = 0; level < levels; ++level) keys_below *= node<Word>::size;
    return keys_below;
  }
  // Keys of few values leave the queries few paths, which stay in the caches without a tree. All warps agree on this.
  PSORT_DEVICE bool needs_nodes() const {
    const u64 stretch = lane_rank() * (length / long_run) / warp_size;
    const bool differ = last_code(stretch, long_run) != last_code(stretch + 1, long_run);
    return levels > 0 && count_bits(ballot(differ)) > warp_size / 4;
  }
};

template <class Word>
PSORT_KERNEL(256)
void build_tree_kernel(PSORT_GRID_CONSTANT search_tree<Word> tree) {
  await_previous_kernel();
  if (tree.template are_local<Word>() || !tree.needs_nodes()) return;
  auto* codes = reinterpret_cast<Word*>(tree.nodes);
  u64 entries = tree.ranges;
  for (u64 below = tree.top_range_length(); below > tree.width; codes += entries) {
    below /= node<Word>::size;
    entries *= node<Word>::size;
    for (u64 e = grid_rank(); e < entries; e += grid_threads()) codes[e] = tree.last_code(e, below);
  }
}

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

// The last child of a node, like the last range, also takes the queries that lie past it.
template <class Word>
PSORT_DEVICE void descend(const search_tree<Word>& tree, const Word (&bounds)[per_thread], u32 (&places)[per_thread]) {
  const node<Word>* level = tree.nodes;
  u32 nodes = tree.ranges;
  PSORT_NO_UNROLL
  for (int left = tree.levels; left > 0; --left, level += nodes, nodes *= node<Word>::size) {
    PSORT_UNROLL
    for (u32 k = 0; k < per_thread; ++k) {
      const node<Word> own = level[places[k]];
      places[k] *= own.size;
      PSORT_UNROLL
      for (u32 child = 0; child + 1 < own.size; ++child) places[k] += own.codes[child] < bounds[k] ? 1 : 0;
    }
  }
}

template <class Word>
PSORT_KERNEL(threads, up_to_blocks(3, threads))
void search_kernel(PSORT_GRID_CONSTANT search_tree<Word> tree) {
  await_previous_kernel();
  PSORT_SHARED(table, Word[most_ranges]);
  if (tree.template are_local<Word>()) return;
  const u64 count = tree.count;
  const bool upper = tree.upper;
  const bool descends = tree.needs_nodes();
  const auto width = descends ? tree.width : static_cast<u32>(tree.top_range_length());
  for (u32 r = thread_rank(); r < tree.ranges; r += threads) table[r] = tree.last_code(r, tree.top_range_length());
  sync_block();
  with_encoder(tree.coder, [&](auto encode) {
    PSORT_NO_UNROLL
    for (u64 first = u64{block_index()} * threads * per_thread + thread_rank(); first < count;
         first += grid_threads() * per_thread) {
      // An upper bound is the lower bound of the next code. The highest code has none, and all keys count.
      Word bounds[per_thread];
      PSORT_UNROLL
      for (u32 k = 0; k < per_thread; ++k)
        bounds[k] = encode(tree.template word_at<Word>(tree.queries, smaller(first + k * threads, count - 1))) +
                    (upper ? 1 : 0);
      u32 windows[per_thread] = {};
      count_below(tree.ranges - 1, bounds, [&](u32 /*k*/, u32 r) { return table[r]; }, windows);
      if (descends) descend(tree, bounds, windows);
      u64 starts[per_thread];
      PSORT_UNROLL
      for (u32 k = 0; k < per_thread; ++k) starts[k] = smaller(u64{windows[k]} * width, tree.length - width);
      u32 places[per_thread] = {};
      count_below(
          width, bounds, [&](u32 k, u32 i) { return encode(tree.template word_at<Word>(tree.keys, starts[k] + i)); },
          places);
      PSORT_UNROLL
      for (u32 k = 0; k < per_thread; ++k) {
        const u64 position = upper && bounds[k] == 0 ? tree.length : starts[k] + places[k];
        if (first + k * threads < count) tree.positions.store(first + k * threads, position);
      }
    }
  });
}

template <class Word>
void plan_tree(plan& made, const search_task& task, bool may_have_nodes) {
  const u64 length = task.length;
  search_tree<Word> tree{task,   codec<Word>::of(task.format), static_cast<u32>(divide_up(length, most_ranges)), 0, 0,
                         nullptr};
  // The numbers of the windows have 32 bits. A tree takes less memory than half of the keys.
  if (may_have_nodes && tree.width > short_window && task.count >= length / keys_per_query &&
      length >> 32 < short_window / 2) {
    tree.width = short_window;
    while (divide_up(length, tree.top_range_length()) > most_ranges) ++tree.levels;
  }
  tree.ranges = static_cast<u32>(divide_up(length, tree.top_range_length()));
  const u64 nodes = tree.ranges * (tree.top_range_length() / tree.width - 1) / (node<Word>::size - 1);
  tree.nodes = made.memory.take<node<Word>>(nodes);
  made.part({.condition = "unless the queries are in order"}, [&] {
    if (nodes > 0) {
      made.add_kernel("build a tree", build_tree_kernel<Word>,
                      made.launch.fill(build_tree_kernel<Word>, divide_up(nodes * node<Word>::size, 256), 256), tree);
    }
    made.add_kernel("search by a table", search_kernel<Word>,
                    made.launch.fill(search_kernel<Word>, divide_up(task.count, threads * per_thread), threads), tree);
  });
}

}  // namespace

void search(const request& wanted, const key_format& format, bool upper, bool in_rows) {
  const raw_array& keys = wanted.arguments[0].array;
  const raw_array& queries = wanted.arguments[1].array;
  const int last = in_rows ? 1 : 0;
  search_task task{flat_view_of(keys, in_rows),
                   flat_view_of(queries, in_rows),
                   format,
                   in_rows ? keys.extent[0] : 1,
                   keys.extent[last],
                   queries.extent[last],
                   integers_of(wanted.arguments[2], in_rows),
                   upper};
  carry_out(wanted, [&](plan& made) {
    if (task.rows * task.count == 0) return;
    task.has_tree = task.rows == 1 && task.length > short_window && task.count >= made.limits.least_for_search_table;
    const auto add_tree = format.bytes == sizeof(u64) ? plan_tree<u64> : plan_tree<u32>;
    if (task.has_tree) add_tree(made, task, made.has_room_for([&](plan& trial) { add_tree(trial, task, true); }));
    made.add("search in windows", search_in_windows, task);
  });
}

}  // namespace psort::detail::gpu
