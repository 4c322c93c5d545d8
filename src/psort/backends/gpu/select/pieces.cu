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

  // Returns whether the list had room.
  PSORT_DEVICE bool append(item own) const {
    const u32 place = atomic_add(&shared().filled, 1);
    if (place < capacity()) list()[place] = own;
    return place < capacity();
  }

  // An index that is not a constant would move the codes out of their registers.
  template <u32 N = tile_items>
  PSORT_DEVICE static Code pick(const Code* codes, u32 i) {
    if constexpr (N == 1) {
      return *codes;
    } else {
      const Code low = pick<N / 2>(codes, i);
      const Code high = pick<N / 2>(codes + N / 2, i);
      return (i & N / 2) != 0 ? high : low;
    }
  }

  // It ends with a barrier.
  PSORT_DEVICE void shrink(u32 count) {
    limit = smaller(limit, shared().select.template limit_for<item>(k(), task.width, [&](auto visit) {
      for (u32 i = thread_rank(); i < count; i += block_size()) visit(list()[i]);
    }));
    if (thread_rank() == 0) shared().filled = 0;
    // What is kept of a row of the list never reaches a later row.
    PSORT_NO_UNROLL
    for (u32 first = 0; first < count; first += 2 * block_size()) {
      const auto place = [&](u32 i) { return first + i * block_size() + thread_rank(); };
      const item held[] = {place(0) < count ? list()[place(0)] : ~item{0},
                           place(1) < count ? list()[place(1)] : ~item{0}};
      sync_block();
      for (const item own : held) {
        if (own <= limit) append(own);
      }
    }
    sync_block();
  }

  // Each warp vouches for its share of k. It picks among the lowest codes of each lane's four groups of keys. Where
  // the keys are in order, one warp can do better with a key of each of its lanes.
  PSORT_DEVICE void vouch(const Code (&codes)[tile_items], u32 real) {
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
    const Code alone = k() <= warp_size ? warp_max(static_cast<Code>(~best[0])) : ~Code{0};
    Code vouched = 0;
    for (int left = static_cast<int>(divide_up(k(), warp_count())); left > 0;) {
      vouched = warp_max(best[0]);
      left -= static_cast<int>(count_bits(ballot(best[0] == vouched)));
      if (best[0] == vouched) best[0] = best[1], best[1] = best[2], best[2] = best[3], best[3] = 0;
    }
    auto* slots = reinterpret_cast<extremes<Code>*>(shared().select.slots);
    const extremes<Code> found = block_extremes<Code>({alone, ~vouched}, slots);
    limit = smaller(limit, make_item(smaller(found.low, found.high), ~0U));
  }

  // Lists this thread's `real` keys, which lie at own, own + block_size() and so on. Their positions are in a list, or
  // else count from `origin`. The warps vouch for a limit at first, and whenever all keys of a thread pass the old one.
  PSORT_DEVICE void filter(const Code (&codes)[tile_items], u32 own, u32 real, const u32* positions, u32 origin,
                           bool vouches) {
    bool may_vouch = !vouches;
    for (u32 waiting = (1U << real) - 1;; may_vouch = false) {
      if (vouches) vouch(codes, real);
      auto highest = static_cast<Code>(limit >> 32);
      highest -= positions == nullptr && origin + own > static_cast<u32>(limit) && highest > 0 ? 1 : 0;
      u32 passing = 0;
      PSORT_UNROLL
      for (u32 i = 0; i < tile_items; ++i) passing |= codes[i] <= highest ? 1U << i : 0;
      waiting &= passing;
      const bool is_flooded = may_vouch && count_bits(waiting) == tile_items;
      for (; waiting != 0 && !is_flooded; waiting &= waiting - 1) {
        const u32 place = own + lowest_bit(waiting) * block_size();
        const item next =
            make_item(pick(codes, lowest_bit(waiting)), positions != nullptr ? positions[place] : origin + place);
        if (next <= limit && !append(next)) break;
      }
      if (!sync_block_any(waiting != 0)) return;
      vouches = may_vouch && sync_block_any(is_flooded);
      if (!vouches) shrink(capacity());
    }
  }

  PSORT_DEVICE void scan(const code_reader<Code>& reader, u32 count, const u32* positions, u32 origin) {
    const u32 tile = tile_items * block_size();
    const u32 tiles = (count - 1) / tile + 1;
    const u32 round = 1U << bit_width(tiles - 1);
    const u32 step = multiply_high(round, 0x9e3779b9) | 1;
    u32 next = 0;
    PSORT_NO_UNROLL
    for (u32 turn = 0; turn < tiles; ++turn) {
      const u32 start = next * tile;
      do next = (next + step) & (round - 1);
      while (next >= tiles);
      const u32 length = smaller(count - start, tile);
      auto part = reader;
      part.first += start * reader.stride;
      Code codes[tile_items];
      if (const u64 ahead = u64{next} * tile + thread_rank() * tile_items; next > 0 && ahead < count)
        reader.prefetch(static_cast<u32>(ahead));
      part.read_evenly(codes, thread_rank(), block_size(), length);
      const u32 real = length == tile ? tile_items : divide_up(length - smaller(thread_rank(), length), block_size());
      filter(codes, start + thread_rank(), real, positions, origin, turn == 0 && count > task.width);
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
    scan(reader, count, positions, static_cast<u32>(first));

    const bool is_last = length == own.keys.size();
    count = smaller(shared().filled, capacity());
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
