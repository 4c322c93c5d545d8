#include <psort/backends/gpu/move/mover.hpp>
#include <psort/backends/gpu/partition/near/near_sort.hpp>
#include <psort/backends/gpu/partition/sample/sample_sort.hpp>

namespace psort::detail::gpu::near_sort {
namespace {

// A sample must show about so many keys for each value. With fewer, the buckets would be short.
constexpr u32 least_copies = 3;

bucket_map map_of_bins(const sort_problem& given, const tuning& limits) {
  return bucket_map::of_widths(0, given.bins, static_cast<u32>(given.count), limits.near_bucket, ~0U);
}

}  // namespace

bool planner::suits(const sort_problem& given, const tuning& limits) {
  return given.format.bytes >= 4 && given.count <= 1U << 31 &&
         (!given.raw_keys.exists() || given.raw_keys.bytes == given.format.bytes) &&
         (!given.starts.exists() || map_of_bins(given, limits).buckets > 0);
}

planner::planner(plan& made, const sort_problem& given, const integer_view& keys, decision* decided) : given_(given) {
  state& s = state_;
  s.keys = keys;
  s.count = static_cast<u32>(given.count);
  s.decided = decided;
  s.starts = given.starts;
  s.bins = static_cast<u32>(given.bins);
  // One block takes as long for such a bucket as a full sort would.
  s.longest_bucket = larger(tiles_per_outside_bucket * tile_length, s.count / 128);
  if (given.starts.exists()) {
    s.most_buckets = map_of_bins(given, made.limits).buckets;
    s.outside_buckets = given.keeps_outside ? divide_up(s.tiles(), tiles_per_outside_bucket) : 0;
  } else {
    s.set_format(given.format);
    const bool has_widths = given.format.exponent == 0 && given.format.ignored == 0;
    s.most_buckets = has_widths ? s.count / (least_copies << widest_bits) + 2 : 0;
    s.leaves = divide_up(s.count, made.limits.near_leaf);
  }
  const u32 buckets = larger(s.most_buckets + s.outside_buckets, s.leaves);
  s.sums_pitch = round_up(divide_up(buckets, summed_buckets), 32);
  const std::size_t first = made.memory.mark();
  s.shared = made.memory.take<control>(1);
  s.sums = made.memory.take<u32>(std::size_t{copies_of_sums} * s.sums_pitch);
  s.tallies = made.memory.take<u64>(buckets);
  s.zeroed_words = static_cast<u32>((made.memory.mark() - first - offsetof(control, tickets)) / sizeof(u32));
}

void planner::add_splitters(plan& made, state& ready) const {
  const u32 count = ready.leaves * oversampling;
  const key_format codes{given_.format.bytes, 0, false, false};
  ready.samples = made.memory.take(std::size_t{count} * codes.bytes);
  made.add("draw samples", draw_samples, ready);
  made.part({}, [&] {
    const guard allowed = whole(count, &ready.decided->route).on(route::near_splitters);
    sample_sort::planner sorter(made.launch, {codes, 0, count, allowed.parts, count});
    sorter.take_lists(made.memory);
    if (sorter.resuming().lists.counts != nullptr)
      made.add_clearing(sorter.resuming().lists.counts, sizeof(sample_sort::counters));
    sorter.take_buffers(made.memory, {ready.samples, nullptr}, {ready.samples, nullptr}, true);
    sorter.add_stages(made, allowed);
  });
}

void planner::add_stages(plan& made, buffer input, buffer home, std::size_t payload_bytes) const {
  state ready = state_;
  ready.home = home;
  ready.input = input;
  ready.payload_bytes = static_cast<u32>(payload_bytes);
  ready.entries = made.memory.take<u32>(std::size_t{ready.tiles()} * tile_length);
  const auto add_route = [&](u32 own, u32 buckets) {
    const bool by_splitters = own == route::near_splitters;
    state its = ready;
    its.runs = made.memory.take<run>(std::size_t{buckets} * most_runs);
    if (by_splitters) add_splitters(made, its);
    made.add("group each tile by bucket", group_tiles, its, by_splitters);
    std::vector<field> saved;
    const auto save = [&](void*& from, void* to, std::size_t bytes) {
      if (from == nullptr || from != to) return;
      const auto stride = static_cast<std::ptrdiff_t>(bytes);
      saved.push_back(
          {{static_cast<std::byte*>(from), stride}, {made.memory.take(given_.count * bytes), stride}, bytes});
      from = saved.back().target.data;
    };
    save(its.input.payload, home.payload, payload_bytes);
    if (by_splitters) save(its.input.keys, home.keys, given_.format.bytes);
    if (!saved.empty())
      made.add(
          "save what changes in place", copy_fields, saved,
          move_task{{}, given_.count, whole(given_.count, &its.decided->route).on(own), &its.decided->mover_tickets});
    if (!by_splitters) return made.add("count out each bucket", count_out_buckets, its);
    its.sources = made.memory.take<u32>(given_.count);
    made.add("sort each bucket as a leaf", sort_buckets_as_leaves, its);
  };
  if (ready.most_buckets > 0)
    made.part({route::near_widths}, [&] { add_route(route::near_widths, ready.most_buckets + ready.outside_buckets); });
  if (ready.leaves > 0) made.part({route::near_splitters}, [&] { add_route(route::near_splitters, ready.leaves); });
}

}  // namespace psort::detail::gpu::near_sort
