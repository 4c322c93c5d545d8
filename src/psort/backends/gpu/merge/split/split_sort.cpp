#include <algorithm>
#include <psort/backends/gpu/merge/split/split_sort.hpp>

namespace psort::detail::gpu::split_sort {
namespace {

// The sort of the outliers is laid out for any number of them, and tuned for this share.
constexpr u32 usual_keys_per_outlier = 12;

std::vector<merge_pass> passes_of(const problem& given) {
  std::vector<merge_pass> passes;
  for (const row_table& table : group_fields(given.fields, widest_row))
    passes.push_back({table,
                      table.in_place,
                      0,
                      static_cast<u32>(passes.size()),
                      {},
                      nullptr,
                      static_cast<u32>(padded_row(table.bytes))});
  passes.resize(larger(passes.size(), given.orders.size()));
  for (u32 p = 0; p < passes.size(); ++p) {
    const row_table::entry& first = passes[p].table.entries[0];
    const std::size_t sizes = reinterpret_cast<std::uintptr_t>(first.place.data) | first.place.stride |
                              first.place.gap | passes[p].table.bytes;
    passes[p].has_quads = passes[p].table.count == 1 && sizes % 16 == 0;
    passes[p].number = p;
    if (p < given.orders.size()) passes[p].order = given.orders[p];
  }
  return passes;
}

}  // namespace

planner::planner(const launcher& launch, const problem& given, const state& shared, arena& memory)
    : launch_(launch),
      format_(given.format),
      passes_(passes_of(given)),
      state_(shared),
      outlier_sort_(lay_out(given, memory)) {}

sample_sort::planner planner::lay_out(const problem& given, arena& memory) {
  const auto key_bytes = static_cast<std::size_t>(format_.bytes);
  std::size_t row_bytes = 0;
  std::size_t saved_bytes = 0;
  for (const merge_pass& pass : passes_) {
    row_bytes = larger(row_bytes, pass.table.bytes);
    saved_bytes = larger(saved_bytes, pass.in_place ? pass.saved_pitch : 0);
  }
  state& s = state_;
  s.tiles_per_block = divide_up(s.tiles(), split_blocks(key_bytes) * launch_.device->processors);
  const auto fitting = static_cast<u32>(launch_.device->limits.merge_tile_bytes / larger(row_bytes, 4));
  s.merge_length = std::clamp<u32>(power_of_two_at_most(fitting), 4 * warp_size, 2048);
  s.merge_tiles = divide_up(s.count, s.merge_length);
  s.any_in_place = passes_.front().in_place;
  s.only_in_place = passes_.back().in_place && given.orders.empty();

  const std::size_t budget = memory.bytes();
  const std::size_t schedule_blocks = divide_up(s.merge_tiles, schedule_threads - 1);
  s.zeroed_words = static_cast<u32>(round_up(1 + passes_.size() + schedule_blocks, 2) + 2 * std::size_t{s.merge_tiles});
  s.tickets = memory.take<u32>(s.zeroed_words);
  s.block_shifts = s.tickets + 1 + passes_.size();
  s.tile_readers = reinterpret_cast<readers*>(s.tickets + s.zeroed_words) - s.merge_tiles;
  s.schedule = memory.take<merge_tile>(s.merge_tiles);
  tiles_ = memory.take<sample_sort::short_range>(s.tiles());
  s.medians = memory.take(s.tiles() * key_bytes);
  s.block_outliers = memory.take<u32>(divide_up(s.tiles(), s.tiles_per_block));
  s.floors = memory.take(s.rows() * key_bytes);
  s.marks = memory.take<row_marks>(s.rows());

  const u32 usual = s.count / usual_keys_per_outlier;
  const u32 most_ranked = launch_.device->limits.most_ranked_outliers;
  for (double share = launch_.device->limits.most_outliers(row_bytes);; share *= 0.8) {  // Until there is room.
    arena trial = memory;
    s.capacity = round_up(static_cast<u32>(share * s.count) + 1, 8);
    if (usual <= most_ranked) s.capacity = smaller(s.capacity, 2 * most_ranked);
    s.outlier_keys = trial.take(s.capacity * key_bytes);
    s.listed_sources = trial.take<u32>(s.capacity);
    s.outlier_numbers = trial.take<u32>(s.capacity);
    const std::size_t mark = trial.mark();
    sample_sort::planner sort(launch_, {format_, sizeof(u32), s.capacity, {}, s.capacity, usual, false, true});
    sort.take_lists(trial);
    sort.take_buffers(trial, {s.outlier_keys, nullptr}, {s.outlier_keys, s.outlier_numbers}, true);
    trial.rewind(mark);
    s.outlier_sources = trial.take<u32>(s.capacity);
    s.outlier_places = trial.take<u32>(s.capacity);
    std::byte* saved = trial.take(s.capacity * saved_bytes);
    for (merge_pass& pass : passes_) pass.saved = saved;
    if (trial.bytes() > budget && share > 0.01) continue;
    memory = trial;
    return sort;
  }
}

void planner::add_split(plan& made) const {
  made.add("mark the outliers", format_.bytes == 8 ? mark<u64> : mark<u32>, state_);
  add_list(made);
}

void planner::add_split(plan& made, const segment_check& runs) const {
  made.add("check the runs, and mark the longest", format_.bytes == 8 ? mark_longest_run<u64> : mark_longest_run<u32>,
           state_, runs);
  add_list(made);
}

void planner::add_list(plan& made) const {
  made.add("list the outliers", format_.bytes == 8 ? list_outliers<u64> : list_outliers<u32>, state_,
           outlier_sort_.resuming().lists);
}

void planner::add_merge(plan& made) const {
  outlier_sort_.add_stages(made, whole(state_.capacity, &state_.decided->route).on(route::merge),
                           &state_.decided->outliers);
  for (const merge_pass& pass : passes_) {
    if (pass.number == 0 || pass.in_place)
      made.add("place and save the outliers", format_.bytes == 8 ? place_and_save<u64> : place_and_save<u32>, state_,
               pass);
    if (pass.number == 0) made.add("schedule the tiles", schedule, state_);
    made.add("merge", merge, state_, pass);
  }
}

}  // namespace psort::detail::gpu::split_sort
