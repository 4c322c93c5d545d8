// Selection for a k that a block has room for, in one read of the keys.
//
// 1. A block streams through a piece of a segment, and lists the items up to a limit in shared memory. When the list is
//    full, it lowers the limit to about its k-th item and drops the others. The tiles are read in a scattered order, so
//    that happens only a few times whatever the order of the keys.
// 2. If the piece is the whole segment, the block sorts what is left and writes the result. Otherwise it leaves these
//    candidates to the next level, whose pieces consist of several of this one's.
//
// Johnson, Douze and Jégou, "Billion-scale similarity search with GPUs" (2017), filter in the same way.
#include <psort/backends/gpu/search/starts.cuh>
#include <psort/backends/gpu/select/narrowing.cuh>

namespace psort::detail::gpu {
namespace {

constexpr u32 most_threads = 1024;

struct piece {
  u64 segment;
  range keys = {0, 0};  // Of the whole segment.
  u64 number = 0;
};

// By offsets, a long segment finds work for its pieces at the multiples of a span that lie within it. At the first
// level, each segment also has an item for what those leave.
PSORT_DEVICE piece piece_of(const piece_selection& task, u64 item) {
  const segments& parts = task.given.allowed.parts;
  const bool is_first = task.from.span == 0;
  if (!parts.offsets.exists()) {
    const u64 pieces = parts.length <= task.to.span ? 1 : divide_up(parts.length, task.to.span);
    const u64 row = pieces == 1 ? item : item / pieces;
    return {row, parts.at(row), item - row * pieces};
  }
  const u64 span = is_first ? task.to.span : task.from.span;
  if (const u64 multiples = task.items - parts.count; is_first && item >= multiples) {
    const range own = parts.at(item - multiples);
    return {item - multiples, own, own.size() <= span ? 0 : divide_up(own.last, span) - divide_up(own.first, span)};
  }
  const auto ends_before = [&](u64 other, u32 /*side*/) { return parts.start(other + 1) <= item * span; };
  const u64 s = search_by_halves(parts.count, ends_before).first;
  if (s == parts.count || parts.start(s) > item * span || parts.at(s).size() <= span) return {};
  return {s, parts.at(s), item - divide_up(parts.start(s), span)};
}

template <class Code>
struct selecting_block {
  using item = item_of<Code>;
  static constexpr u32 tile_items = 64 / sizeof(Code);

  struct memory {
    narrowing select;
    u32 filled;
  };

  const piece_selection& task;
  item limit = make_item(~Code{0}, ~0U) - 1;

  PSORT_DEVICE memory& shared() const { return *shared_at<memory>(0); }
  PSORT_DEVICE item* list() const { return shared_at<item>(round_up(sizeof(memory), 16)); }
  PSORT_DEVICE u32 capacity() const { return selecting_items * block_size(); }
  PSORT_DEVICE u32 k() const { return static_cast<u32>(task.given.k); }

  // Lists those of a thread's items that have a bit in `wanted`, and returns the bits of any that find no room.
  template <u32 N, class ItemAt>
  PSORT_DEVICE u32 append(u32 wanted, ItemAt item_at) const {
    const u32 end = warp_inclusive_sum(count_bits(wanted));
    u32 next = lane_rank() + 1 == warp_size && end > 0 ? atomic_add(&shared().filled, end) : 0;
    next = shuffle_from(next, warp_size - 1) + end - count_bits(wanted);
    PSORT_UNROLL
    for (u32 i = 0; i < N; ++i) {
      if ((wanted >> i & 1) != 0 && next < capacity()) list()[next++] = item_at(i), wanted ^= 1U << i;
    }
    return wanted;
  }

  // It ends with a barrier.
  PSORT_DEVICE void shrink(u32 count) {
    limit = shared().select.template limit_for<item>(k(), task.width, [&](auto visit) {
      for (u32 i = thread_rank(); i < count; i += block_size()) visit(list()[i]);
    });
    if (thread_rank() == 0) shared().filled = 0;
    // What is kept of a row of the list never reaches a later row.
    PSORT_NO_UNROLL
    for (u32 first = 0; first < count; first += 2 * block_size()) {
      const auto place = [&](u32 i) { return first + i * block_size() + thread_rank(); };
      const item held[] = {place(0) < count ? list()[place(0)] : ~item{0},
                           place(1) < count ? list()[place(1)] : ~item{0}};
      sync_block();
      append<2>((held[0] <= limit ? 1 : 0) | (held[1] <= limit ? 2 : 0), [&](u32 i) { return held[i]; });
    }
    sync_block();
  }

  // Each warp vouches for its share of k. It picks among the lowest codes of each lane's four groups of keys.
  PSORT_DEVICE void take_first_limit(const Code (&codes)[tile_items], u32 real) {
    constexpr u32 groups = 4;
    Code best[groups] = {};  // They are inverted, and descend.
    PSORT_UNROLL
    for (u32 i = 0; i < tile_items; ++i)
      best[i % groups] = i < real ? larger(best[i % groups], ~codes[i]) : best[i % groups];
    const auto order = [&](u32 a, u32 b) {
      const Code high = larger(best[a], best[b]);
      best[b] = smaller(best[a], best[b]);
      best[a] = high;
    };
    order(0, 1), order(2, 3), order(0, 2), order(1, 3), order(1, 2);
    Code vouched = 0;
    for (int left = static_cast<int>(divide_up(k(), warp_count())); left > 0;) {
      vouched = warp_max(best[0]);
      left -= static_cast<int>(count_bits(ballot(best[0] == vouched)));
      if (best[0] == vouched) best[0] = best[1], best[1] = best[2], best[2] = best[3], best[3] = 0;
    }
    auto* slots = reinterpret_cast<extremes<Code>*>(shared().select.slots);
    limit = smaller(limit, make_item(block_extremes<Code>({0, ~vouched}, slots).high, ~0U));
  }

  // `position_of(i)` is the position in the segment of the i-th of these keys.
  template <class PositionOf>
  PSORT_DEVICE void scan(const code_reader<Code>& reader, u32 count, PositionOf position_of) {
    const u32 tile = tile_items * block_size();
    const u32 tiles = (count - 1) / tile + 1;
    const u32 round = 1U << bit_width(tiles - 1);
    const u32 step = multiply_high(round, 0x9e3779b9) | 1;
    PSORT_NO_UNROLL
    for (u32 turn = 0; turn < round; ++turn) {
      const u32 t = turn * step & (round - 1);
      if (t >= tiles) continue;
      const u32 own = t * tile + thread_rank();
      const u32 length = smaller(count - t * tile, tile);
      Code codes[tile_items];
      reader.read(codes, [&](u32 i) { return t * tile + smaller(thread_rank() + i * block_size(), length - 1); });
      const u32 real = divide_up(length - smaller(thread_rank(), length), block_size());
      if (turn == 0 && count > task.width) take_first_limit(codes, real);
      const auto item_at = [&](u32 i) { return make_item(codes[i], position_of(own + i * block_size())); };
      for (u32 waiting = (1U << real) - 1;; shrink(capacity())) {
        const auto highest = static_cast<Code>(limit >> 32);
        u32 below = 0;
        u32 tied = 0;
        PSORT_UNROLL
        for (u32 i = 0; i < tile_items; ++i) {
          below |= codes[i] < highest ? 1U << i : 0;
          tied |= codes[i] == highest ? 1U << i : 0;
        }
        for (tied &= waiting; tied != 0; tied &= tied - 1)
          below |=
              position_of(own + lowest_bit(tied) * block_size()) <= static_cast<u32>(limit) ? tied & (0 - tied) : 0;
        waiting &= below;
        if (any_lane(waiting != 0)) waiting = append<tile_items>(waiting, item_at);
        if (!sync_block_any(waiting != 0)) break;
      }
    }
  }

  // Each item counts those before it in its row, and runs are then merged in pairs by a search for each. Returns the
  // half of the list that holds the result.
  PSORT_DEVICE const item* sort(u32 count) const {
    item* from = list();
    item* to = from + capacity() / 2;
    for (u32 width = warp_size / 2; width < larger(count, warp_size); width *= 2) {
      for (u32 i = thread_rank(); i < count; i += block_size()) {
        const item own = from[i];
        const u32 pair = i & ~(2 * width - 1);
        u32 place = pair;
        if (width < warp_size) {
          PSORT_UNROLL_BY(8)
          for (u32 j = pair; j < smaller(pair + warp_size, count); ++j) place += from[j] < own ? 1 : 0;
        } else {
          const u32 other = smaller(pair + (~i & width), count);
          place += (i & (width - 1)) - other +
                   partition_point(other, smaller(other + width, count), [&](u32 j) { return from[j] < own; });
        }
        to[place] = own;
      }
      sync_block();
      item* const sorted = to;
      to = from;
      from = sorted;
    }
    return from;
  }

  PSORT_DEVICE void select(const piece& own) {
    const selected_keys& given = task.given;
    const segments& parts = given.allowed.parts;
    const u64 first = own.number * task.to.span;
    if (first >= own.keys.size()) return;
    const u64 length = smaller(own.keys.size() - first, task.to.span);
    sync_block();
    if (thread_rank() == 0) shared().filled = 0;
    sync_block();
    auto reader = code_reader<Code>::of(given, own.keys.first + first);
    auto count = static_cast<u32>(length);
    const u32* positions = nullptr;
    if (task.from.span > 0) {
      const u64 start = (task.from.first_slot(parts, own.segment) + first / task.from.span) * task.width;
      reader = {task.from.codes + start * sizeof(Code), sizeof(Code), sizeof(Code), {}, 0};
      count = static_cast<u32>(divide_up(length, task.from.span)) * task.width;
      positions = task.from.positions + start;
    }
    scan(reader, count, [&](u32 i) { return positions != nullptr ? positions[i] : static_cast<u32>(first) + i; });

    const bool is_last = length == own.keys.size();
    count = shared().filled;
    if (count > (is_last ? larger(task.width, block_size()) : task.width)) {
      shrink(count);
      count = shared().filled;
    }
    if (!is_last) {
      const u64 start = (task.to.first_slot(parts, own.segment) + own.number) * task.width;
      for (u32 i = thread_rank(); i < task.width; i += block_size()) {
        const item kept = i < count ? list()[i] : ~item{0};
        in_global<Code>(task.to.codes)[start + i] = static_cast<Code>(kept >> 32);
        task.to.positions[start + i] = static_cast<u32>(kept);
      }
      return;
    }
    const item* sorted = sort(count);
    for (u32 i = thread_rank(); i < smaller(k(), count); i += block_size()) {
      const u64 index = own.keys.first + static_cast<u32>(sorted[i]);
      const u64 place = own.segment * given.k + i;
      task.outputs.indices.store(place, parts.offsets.exists() ? index : index - own.keys.first);
      if (task.outputs.keys.exists()) task.outputs.keys.store(place, given.keys.load(index));
    }
  }
};

template <class Code>
PSORT_KERNEL(most_threads)
void pieces_kernel(PSORT_GRID_CONSTANT piece_selection task) {
  await_previous_kernel();
  if (task.given.allowed.blocks()) return;
  for (u64 item = block_index(); item < task.items; item += grid_blocks())
    selecting_block<Code>{task}.select(piece_of(task, item));
}

}  // namespace

void select_in_pieces(const launcher& launch, const piece_selection& task) {
  const auto kernel = task.given.code_bytes() == sizeof(u64) ? pieces_kernel<u64> : pieces_kernel<u32>;
  const std::size_t bytes = sizeof(narrowing) + 16 + task.given.item_bytes() * selecting_items * task.threads;
  launch.resident_blocks(reinterpret_cast<const void*>(kernel), task.threads, bytes);
  const u64 blocks = smaller(task.items, launch.device->limits.most_grid_threads / task.threads);
  launch.chained(kernel, {blocks, task.threads, bytes}, task);
}

}  // namespace psort::detail::gpu
