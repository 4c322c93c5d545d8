// Merges a few sorted runs of keys in passes that each merge them in pairs. They carry a lone value or an index.
//
// 1. Some lanes find where each tile of a pair's output begins in its two runs, by a search along the merge path.
// 2. A block loads the two parts of its tile into shared memory, and each thread merges its share of their indices
//    (Green, McColl and Bader, "GPU Merge Path: a GPU merging algorithm", 2012). Ties go to the earlier run.
//
// In place, an odd number of passes would end in the spare arrays. The last pass then saves its first run, and merges
// that with the second where it lies. The second run only moves down, so a tile waits for earlier tiles alone to have
// read its place. Blocks draw those tiles in order, and any number of resident blocks makes progress.
//
// The first pass also checks the offsets and the order of the runs, before anything is written to an array that is
// merged in place. If a pair's cuts ascend, its tiles see every two neighbours of its runs. If two cuts do not, the
// keys between them hold a descent.
//
// If one run holds most of a large array, the split sort takes over, which moves each element only once.
#include <psort/backends/gpu/device.hpp>
#include <psort/backends/gpu/keys/plain_keys.cuh>
#include <psort/backends/gpu/merge/split/split_sort.hpp>
#include <psort/backends/gpu/move/integers.hpp>
#include <psort/backends/gpu/partition/radix/radix_sort.hpp>
#include <psort/backends/gpu/plan/cargo.hpp>
#include <psort/backends/gpu/plan/checks.hpp>

namespace psort::detail::gpu {
namespace {

constexpr u32 most_runs = tuning::most_merged_runs;
constexpr u32 threads = 256;
constexpr u32 search_lanes = 8;
// They are odd, so that the shares of neighbouring threads begin in different banks of shared memory.
template <class Word>
constexpr u32 items = sizeof(Word) == sizeof(u32) ? 13 : 9;

// The start of a tile, or with a count of 0 the end of a pair.
struct cut {
  u64 a;
  u64 b;
  u64 output;
  u32 count;
};

struct pair_of_arrays {
  std::byte* keys;
  std::byte* values;
};

template <class Word>
struct merge_pass {
  static constexpr u32 tile = threads * items<Word>;
  // A tile, and the offsets of the runs, fit in the shared memory that a kernel has without asking.
  static_assert(tile * (sizeof(Word) + sizeof(u16) + sizeof(u64)) + 2 * most_runs * sizeof(u64) <= 48 << 10);

  segment_check check;
  u32 width;  // The runs of the input that are one by now.
  pair_of_arrays from;
  pair_of_arrays to;
  pair_of_arrays first_runs;  // Where the merge reads the first run of each pair.
  u32 value_bytes;
  codec<Word> coder;
  // Those of pair p begin at 2 * p, and the number of tiles before the pair. If this is null, each block finds its own.
  cut* cuts;
  u64 slots;
  // Only in place: how many other tiles have yet to read each tile's place. The last slot counts the drawn tiles.
  u32* readers;

  PSORT_DEVICE const Word* keys() const { return in_global<const Word>(from.keys); }

  PSORT_DEVICE void check_order_at(u64 i) const {
    if (coder.encode(keys()[i]) < coder.encode(keys()[i - 1])) check.report.raise(run_out_of_order(i), false);
  }

  // If two cuts do not ascend, the block reports the descent between them.
  PSORT_DEVICE bool check_cuts(const cut& own, const cut& next) const {
    if (next.a - own.a <= own.count) return true;
    for (u64 i = smaller(own.a, next.a) + 1 + thread_rank(); i < larger(own.a, next.a); i += threads) check_order_at(i);
    for (u64 i = smaller(own.b, next.b) + 1 + thread_rank(); i < larger(own.b, next.b); i += threads) check_order_at(i);
    return false;
  }

  // A tile's part of the second run lies in the places of at most two tiles.
  PSORT_DEVICE void add_to_readers(u32 slot, const cut& own, const cut& next, u32 amount) const {
    if (thread_rank() >= 2 || own.b == next.b) return;
    const u64 later = (own.b - own.output) / tile + thread_rank();
    if (later > 0 && own.output + later * tile < next.b) atomic_add(readers + slot + later, amount);
  }
};

// Returns the first index in [low, high) where `is_before` is false. Each round probes one index for each lane of a
// group.
template <class IsBefore>
PSORT_DEVICE u64 search_together(u64 low, u64 high, const IsBefore& is_before) {
  const u32 lane = lane_rank() % search_lanes;
  while (any_lane(low < high)) {
    const u64 step = divide_up(high - low, search_lanes + 1);
    const u64 probe = low + (lane + 1) * step - 1;
    const lane_mask failing = ballot(low == high || probe >= high || !is_before(probe)) >> (lane_rank() - lane);
    const u32 passed = lowest_bit(failing | lane_mask{1} << search_lanes);
    if (low < high && passed < search_lanes) high = smaller(low + (passed + 1) * step - 1, high);
    low += passed * step;
  }
  return low;
}

// The whole block calls this, and each group of lanes for one slot.
template <class Word>
PSORT_DEVICE cut find_cut(const merge_pass<Word>& pass, u64 slot) {
  PSORT_SHARED(offsets, u64[most_runs + 1]);
  const auto runs = static_cast<u32>(pass.check.parts.count);
  bool fails = load_relaxed(pass.check.report.failed) != 0;
  if (const u32 r = thread_rank(); r <= runs) {
    offsets[r] = pass.check.parts.start(r);
    const range checked = pass.check.segment_before(r);
    fails |= checked.first != pass.check.parts.start(larger(r, 1) - 1) || checked.last != offsets[r];
  }
  fails = sync_block_any(fails);

  const auto first_slot = [&](u32 run) { return offsets[run] / pass.tile + run / pass.width; };
  u32 run = 0;
  while (run + 2 * pass.width < runs && first_slot(run + 2 * pass.width) <= slot) run += 2 * pass.width;
  const u64 first = offsets[run];
  const u64 middle = offsets[smaller(run + pass.width, runs)];
  const u64 last = offsets[smaller(run + 2 * pass.width, runs)];
  const bool is_used = !fails && slot < pass.slots && slot >= first_slot(run);
  const u64 done = is_used ? smaller((slot - first_slot(run)) * pass.tile, last - first) : 0;
  const u64 from_a = search_together(done - smaller(done, last - middle), smaller(done, middle - first), [&](u64 i) {
    return pass.coder.encode(pass.keys()[first + i]) <= pass.coder.encode(pass.keys()[middle + done - 1 - i]);
  });
  const cut own{first + from_a, middle + done - from_a, first + done,
                is_used ? static_cast<u32>(smaller(last - first - done, pass.tile)) : 0};
  if (pass.width > 1 || own.count == 0 || thread_rank() % search_lanes != 0) return own;
  if (first < own.a && own.a < middle) pass.check_order_at(own.a);
  if (middle < own.b && own.b < last) pass.check_order_at(own.b);
  return own;
}

template <class Word>
PSORT_KERNEL(threads)
void cut_pairs(PSORT_GRID_CONSTANT merge_pass<Word> pass) {
  await_previous_kernel();
  const u64 slot = grid_rank() / search_lanes;
  const cut own = find_cut(pass, slot);
  if (grid_rank() % search_lanes != 0 || slot >= pass.slots) return;
  pass.cuts[slot] = own;
  if (pass.readers != nullptr) pass.readers[slot] = 0;
}

template <class T, u32 Items>
PSORT_DEVICE void copy_part(void* from, void* to, u64 first, u32 count) {
  T held[Items];
  PSORT_UNROLL
  for (u32 k = 0; k < Items; ++k) {
    if (const u32 i = k * threads + thread_rank(); i < count) held[k] = (in_global<const T>(from) + first)[i];
  }
  PSORT_UNROLL
  for (u32 k = 0; k < Items; ++k) {
    if (const u32 i = k * threads + thread_rank(); i < count) (in_global<T>(to) + first)[i] = held[k];
  }
}

// A block for each slot but the last. They begin at the end, so that the merge finds its first tiles in L2.
template <class Word>
PSORT_KERNEL(threads, up_to_blocks(6))
void save_first_run(PSORT_GRID_CONSTANT merge_pass<Word> pass) {
  constexpr u32 own_items = items<Word>;
  await_previous_kernel();
  const u32 slot = grid_blocks() - 1 - block_index();
  const cut own = pass.cuts[slot];
  const cut next = pass.cuts[slot + 1];
  if (own.count == 0 || !pass.check_cuts(own, next)) return;
  const auto middle = static_cast<u32>(next.a - own.a);
  pass.add_to_readers(slot, own, next, 1);
  prefetch(in_global<const std::byte>(pass.from.values) + own.a * pass.value_bytes, middle * pass.value_bytes);
  if (pass.width == 1) {
    const auto position = [&](u32 i) { return i < middle ? own.a + i : own.b + (i - middle); };
    u32 descent = 0;
    with_encoder(pass.coder, [&](auto encode) {
      PSORT_UNROLL
      for (u32 k = 0; k < own_items; ++k) {
        const u32 i = smaller(k * threads + thread_rank(), own.count - 1);
        const Word* key = pass.keys() + position(i);
        if (encode(*key) < encode(key[i == 0 || i == middle ? 0 : -1])) descent = i;
      }
    });
    if (descent != 0) pass.check_order_at(position(descent));
  }
  copy_part<Word, own_items>(pass.from.keys, pass.first_runs.keys, own.a, middle);
  if (pass.value_bytes == sizeof(u32))
    copy_part<u32, own_items>(pass.from.values, pass.first_runs.values, own.a, middle);
  if (pass.value_bytes == sizeof(u64))
    copy_part<u64, own_items>(pass.from.values, pass.first_runs.values, own.a, middle);
}

// The part of the first run lies before that of the second.
template <class T, u32 Items>
PSORT_DEVICE void start_loading(T* shared, void* first_run, void* second_run, const cut& own, u32 middle) {
  const T* a = in_global<const T>(first_run) + own.a;
  const T* b = in_global<const T>(second_run) + own.b;
  PSORT_UNROLL
  for (u32 k = 0; k < Items; ++k) {
    if (const u32 i = k * threads + thread_rank(); i < own.count)
      start_copy(shared + i, i < middle ? a + i : b + (i - middle));
  }
}

template <class T, u32 Items>
PSORT_DEVICE void store_merged(const T* shared, void* array, const cut& own, const u32 (&origins)[Items]) {
  T* to = in_global<T>(array) + own.output + thread_rank();
  PSORT_UNROLL
  for (u32 k = 0; k < Items; ++k) {
    if (k * threads + thread_rank() < own.count) to[k * threads] = shared[origins[k]];
  }
}

// A block for each slot but the last.
template <class Word>
PSORT_KERNEL(threads, up_to_blocks(5))
void merge_tiles(PSORT_GRID_CONSTANT merge_pass<Word> pass) {
  constexpr u32 own_items = items<Word>;
  constexpr u32 tile = merge_pass<Word>::tile;
  await_previous_kernel();
  PSORT_SHARED(drawn, u32);
  const bool in_place = pass.readers != nullptr;
  if (in_place) {
    if (thread_rank() == 0) drawn = atomic_add(pass.readers + grid_blocks(), 1);
    if (sync_block_any(*pass.check.report.failed != 0)) return;
  }
  const u32 slot = in_place ? drawn : block_index();
  PSORT_SHARED(found, cut[2]);
  if (pass.cuts == nullptr) {
    const u32 side = thread_rank() / search_lanes;
    const cut made = find_cut(pass, side < 2 ? slot + side : pass.slots);
    if (side < 2 && thread_rank() % search_lanes == 0) found[side] = made;
    sync_block();
  }
  const cut own = pass.cuts != nullptr ? pass.cuts[slot] : found[0];
  const cut next = pass.cuts != nullptr ? pass.cuts[slot + 1] : found[1];
  if (own.count == 0 || !pass.check_cuts(own, next)) return;
  const auto middle = static_cast<u32>(next.a - own.a);
  Word* keys = shared_at<Word>(0);
  u16* merged = shared_at<u16>(tile * sizeof(Word));
  std::byte* values = shared_at<std::byte>(tile * (sizeof(Word) + sizeof(u16)));
  start_loading<Word, own_items>(keys, pass.first_runs.keys, pass.from.keys, own, middle);
  if (pass.value_bytes == sizeof(u32))
    start_loading<u32, own_items>(reinterpret_cast<u32*>(values), pass.first_runs.values, pass.from.values, own,
                                  middle);
  if (pass.value_bytes == sizeof(u64))
    start_loading<u64, own_items>(reinterpret_cast<u64*>(values), pass.first_runs.values, pass.from.values, own,
                                  middle);
  finish_copies();
  sync_block();
  // This needs no fence, because the reads that it reports have already delivered their values.
  if (in_place) pass.add_to_readers(slot, own, next, ~0U);

  with_encoder(pass.coder, [&](auto encode) {
    const u32 first = thread_rank() * own_items;
    if (first >= own.count) return;
    u32 a = partition_point(first - smaller(first, own.count - middle), smaller(first, middle),
                            [&](u32 i) { return encode(keys[i]) <= encode(keys[middle + first - 1 - i]); });
    u32 b = middle + first - a;
    Word left = encode(keys[a]);
    Word right = encode(keys[smaller(b, own.count - 1)]);
    PSORT_UNROLL
    for (u32 k = 0; k < own_items; ++k) {
      const bool takes_right = b < own.count && (a >= middle || right < left);
      const u32 taken = takes_right ? b++ : a++;
      merged[first + k] = static_cast<u16>(taken);
      (takes_right ? right : left) = encode(keys[smaller(taken + 1, own.count - 1)]);
    }
    if (pass.width > 1 || in_place) return;
    u32 descent = 0;
    PSORT_UNROLL
    for (u32 i = first + 1; i <= first + own_items; ++i) {
      if (i < own.count && i != middle && encode(keys[i]) < encode(keys[i - 1])) descent = i;
    }
    if (descent != 0) pass.check_order_at(descent < middle ? own.a + descent : own.b + (descent - middle));
  });
  if (in_place && thread_rank() + 1 == threads) {
    while (load_relaxed(pass.readers + slot) != 0) keep_waiting();
  }
  sync_block();

  u32 origins[own_items];
  PSORT_UNROLL
  for (u32 k = 0; k < own_items; ++k) origins[k] = merged[k * threads + thread_rank()];
  store_merged(keys, pass.to.keys, own, origins);
  if (pass.value_bytes == sizeof(u32)) store_merged(reinterpret_cast<const u32*>(values), pass.to.values, own, origins);
  if (pass.value_bytes == sizeof(u64)) store_merged(reinterpret_cast<const u64*>(values), pass.to.values, own, origins);
}

cargo cargo_of(const sort_problem& given) {
  // The first pass checks the offsets, so nothing may be copied before it.
  return {given, {.carries = given.values.size() == 1 && is_array_of_words(given.values[0].from), .borrows = false}};
}

// They run if the late route is 0.
template <class Word>
void plan_passes(plan& made, const sort_problem& given, decision* decided, bool is_often_skipped) {
  const operand& keys = given.keys[0];
  const u64 length = given.count;
  arena& memory = made.memory;
  u32* verdict = &decided->late_route;
  const guard allowed{verdict, given.parts};
  cargo load = cargo_of(given);
  load.prepare(made, allowed);
  const auto value_bytes = static_cast<u32>(load.payload_bytes());
  const pair_of_arrays home{keys.to.data, static_cast<std::byte*>(load.home())};

  made.part({}, [&] {
    pair_of_arrays input{keys.from.data, static_cast<std::byte*>(load.input())};
    if (load.order.bytes > 0) {
      const integer_view numbers = input.keys == home.keys ? load.order : take_integers(memory, length, value_bytes);
      made.add("number the keys", copy_order, integer_view{}, numbers, length, whole(length, verdict), 0);
      input.values = numbers.place.data;
    }
    const bool in_place = input.keys == home.keys || (value_bytes > 0 && input.values == home.values);
    const int passes = larger(bit_width(given.parts.count - 1), 1);
    const int passes_in_place = in_place ? passes % 2 : 0;
    merge_pass<Word> pass{{given.parts, length, ~u64{0}, made.report_to(verdict)},
                          1,
                          input,
                          {},
                          {},
                          value_bytes,
                          codec<Word>::of(given.format),
                          nullptr,
                          length / merge_pass<Word>::tile + given.parts.count + 1,
                          nullptr};
    cut* cuts = memory.take<cut>(pass.slots);
    u32* readers = memory.take<u32>(passes_in_place * pass.slots);
    const u64 spare = passes > 1 || in_place ? length : 0;
    const pair_of_arrays targets[] = {home, {memory.take(spare * sizeof(Word)), memory.take(spare * value_bytes)}};
    const std::size_t shared_bytes = pass.tile * (sizeof(Word) + sizeof(u16) + value_bytes);
    for (int left = passes; left-- > 0; pass.width *= 2, pass.from = pass.to) {
      const bool saves = left < passes_in_place;
      pass.to = targets[larger(left - passes_in_place, 0) % 2];
      pass.first_runs = saves ? targets[1] : pass.from;
      pass.readers = saves ? readers : nullptr;
      // A few blocks find their own cuts, which saves a launch.
      pass.cuts = saves || pass.slots > u64{4} * made.launch.device->processors ? cuts : nullptr;
      if (pass.cuts != nullptr)
        made.add_kernel("cut the pairs of runs into tiles", cut_pairs<Word>,
                        {divide_up(pass.slots * search_lanes, threads), threads}, pass);
      if (saves) made.add_kernel("save the first run", save_first_run<Word>, {pass.slots - 1, threads}, pass);
      made.add_kernel("merge the tiles", merge_tiles<Word>, {pass.slots - 1, threads, shared_bytes}, pass);
    }
  });
  load.deliver(made, allowed, is_often_skipped ? &decided->mover_tickets : nullptr);
}

void plan_merge(plan& made, const sort_problem& given) {
  auto* decided = made.memory.take<decision>(1);
  const cargo load = cargo_of(given);
  const operand& keys = given.keys[0];
  const bool may_split = (load.payload_bytes() == 0 ? keys.from.data == keys.to.data : load.is_mostly_in_place()) &&
                         load.suits_split() && given.count <= radix_sort::longest &&
                         given.count * (given.format.bytes + load.weight()) >= made.limits.least_weight_to_split;
  const auto add_passes = [&](plan& into) {
    (given.format.bytes == sizeof(u64) ? plan_passes<u64> : plan_passes<u32>)(into, given, decided, may_split);
  };
  if (!may_split) {
    made.add_clearing(&decided->late_route, sizeof(u32));
    return add_passes(made);
  }
  made.reserve_for(add_passes);
  made.part({.condition = "if one run holds most keys"}, [&] {
    split_sort::problem moved{given.format, load.fields, given.orders};
    if (load.carried) moved.fields.push_back(*load.carried);
    add_fields(moved.fields, keys.from, keys.to, false);
    split_sort::state shared{};
    shared.set_format(given.format);
    shared.keys = keys.from.data;
    shared.count = static_cast<u32>(given.count);
    shared.decided = decided;
    const split_sort::planner split(made.launch, moved, shared, made.memory);
    split.add_split(made, {given.parts, given.count, ~u64{0}, made.report_to(&decided->route)});
    split.add_merge(made);
  });
  made.part({.condition = "otherwise"}, [&] { add_passes(made); });
}

}  // namespace

bool try_merge(const sort_request& wanted) {
  const sort_problem given = problem_of(wanted);
  if (given.count == 0 || given.parts.count == 0 || given.parts.count > most_runs ||
      !is_array_of_words(given.keys[0].from) || !is_array_of_words(given.keys[0].to)) {
    return false;
  }
  carry_out(wanted.call, [&](plan& made) { plan_merge(made, given); });
  return true;
}

}  // namespace psort::detail::gpu
