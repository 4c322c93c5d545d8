// Merges a few elements, the outliers, into one long run that lies among them. It is the unbalanced merge of Timsort
// (Peters, 2002), with all searches done before the first move.
//
// 1. The positions of the outliers are sorted by their keys.
// 2. A galloping search finds the cut of each outlier in the run. The cuts divide the run into pieces.
// 3. In each array, the outliers are saved, each piece moves as one block, and the outliers go between them.
//
// Piece p follows p outliers. If l outliers lay before the run, it therefore moves by p - l places. So the pieces
// before l move down, those after it move up, and piece l stays: in place, runs that overlap only at their ends move
// little.
#include <cstring>
#include <psort/backends/host/memory.hpp>
#include <psort/backends/host/merge/methods.hpp>
#include <psort/backends/host/permute.hpp>

namespace psort::detail::host {
namespace {

// One component of an array.
struct column {
  std::byte* data;
  std::ptrdiff_t step;

  std::byte* at(u64 i) const { return data + static_cast<std::ptrdiff_t>(i) * step; }
};

// The positions count from the start of the first run.
struct insertions {
  const u64* sources;  // Of the outliers, in order.
  const u64* cuts;     // Piece p has the positions from cuts[p] up to cuts[p + 1].
  u64 count;
  u64 before_run;
  std::size_t bytes;  // Of an element of the column that moves.

  u64 place_of_piece(u64 p) const { return cuts[p] + p - before_run; }
  u64 place_of_outlier(u64 p) const { return place_of_piece(p + 1) - 1; }
  range places_of_piece(u64 p) const { return {place_of_piece(p), place_of_outlier(p)}; }

  void copy(std::byte* to, const std::byte* from) const {
    if (bytes == sizeof(u32)) return store_bits(to, load_bits<u32>(from));
    if (bytes == sizeof(u64)) return store_bits(to, load_bits<u64>(from));
    std::memcpy(to, from, bytes);
  }

  // Fills `places` from the positions that begin at `first`. The two may overlap.
  void move(column from, u64 first, column to, range places) const {
    if (places.size() == 0) return;
    if (from.step == static_cast<std::ptrdiff_t>(bytes) && to.step == from.step) {
      std::memmove(to.at(places.first), from.at(first), places.size() * bytes);
    } else if (places.first <= first) {
      for (u64 i = 0; i < places.size(); ++i) copy(to.at(places.first + i), from.at(first + i));
    } else {
      for (u64 i = places.size(); i-- > 0;) copy(to.at(places.first + i), from.at(first + i));
    }
  }

  // Writes some places of the result to another column.
  void write(thread_team team, column from, column to, range places) const {
    team.share(places.size(), [&](std::size_t first, std::size_t last) {
      const range own{places.first + first, places.first + last};
      u64 p = partition_point(u64{0}, count, [&](u64 piece) { return place_of_outlier(piece) < own.first; });
      for (u64 place = own.first; place < own.last; ++p) {
        const u64 end = smaller(place_of_outlier(p), own.last);
        move(from, place + before_run - p, to, {place, end});
        if (end < own.last) copy(to.at(end), from.at(sources[p]));
        place = end + 1;
      }
    });
  }

  void apply_alone(column array, column saved) const {
    for (u64 p = 0; p < count; ++p) copy(saved.at(p), array.at(sources[p]));
    for (u64 p = 0; p < before_run; ++p) {
      move(array, cuts[p], array, places_of_piece(p));
      copy(array.at(place_of_outlier(p)), saved.at(p));
    }
    for (u64 p = count; p > before_run; --p) {
      move(array, cuts[p], array, places_of_piece(p));
      copy(array.at(place_of_outlier(p - 1)), saved.at(p - 1));
    }
  }

  // A piece lands where its neighbour was, so a team goes through the buffer. That pays from three threads on.
  void apply(thread_team team, column array, column buffer) const {
    const range stays = places_of_piece(before_run);
    const range changed[] = {{0, stays.first}, {stays.last, place_of_outlier(count)}};
    if (team.sized_for(changed[0].size() + changed[1].size()).threads < 3) return apply_alone(array, buffer);
    for (const range places : changed) write(team, array, buffer, places);
    for (const range places : changed) {
      team.share(places.size(), [&](std::size_t first, std::size_t last) {
        move(buffer, places.first + first, array, {places.first + first, places.first + last});
      });
    }
  }
};

// Writes the cut of each outlier. The cuts rise whatever a comparator answers.
void find_cuts(thread_team all, const merge_keys& keys, range run, std::span<const u64> outliers, u64* cuts) {
  const thread_team team = all.sized_for(outliers.size(), least_sorted_together);
  team.run(team.size(), [&](std::size_t part, int /*worker*/) {
    u64 cut = run.first;
    for (std::size_t p = team.start(part, outliers.size()); p < team.start(part + 1, outliers.size()); ++p) {
      const auto is_before = [&](u64 i) { return goes_before(keys, i, outliers[p]); };
      // The first strides are even, so that the hardware fetches the keys ahead.
      u64 reach = 7;
      for (int strides = 0; cut + reach < run.last && is_before(cut + reach); ++strides) {
        cut += reach + 1;
        if (strides >= 32) reach *= 2;
      }
      cuts[p] = cut = partition_point(cut, smaller(cut + reach, run.last), is_before);
    }
  });
  for (std::size_t p = 1; p < outliers.size(); ++p) cuts[p] = larger(cuts[p], cuts[p - 1]);
}

}  // namespace

std::size_t insertion_bytes(thread_team team, const merge_task& task) {
  const std::size_t most = most_inserted(task.runs.length);
  return aligned((most + 2) * sizeof(u64)) + aligned(task.keys.sort_bytes(team, most));
}

void merge_by_inserting(thread_team team, const merge_task& task, range all, range run, std::byte* memory,
                        std::byte* buffer) {
  const u64 count = all.size() - run.size();
  const u64 before_run = run.first - all.first;
  u64* const cuts = take<u64>(memory, count + 2);
  auto* const sources = reinterpret_cast<u64*>(memory);
  for (u64 p = 0; p < count; ++p) sources[p] = all.first + p + (p < before_run ? 0 : run.size());
  if (count > 1) task.keys.sort(team, count, memory);
  find_cuts(team, task.keys, run, {sources, count}, cuts + 1);
  cuts[0] = run.first;
  cuts[count + 1] = run.last;
  for (u64 p = 0; p < count; ++p) sources[p] -= all.first;
  for (u64 p = 0; p < count + 2; ++p) cuts[p] -= all.first;

  for (const argument& item : task.arguments) {
    if (!is_moved(item.purpose) || item.array.elements() == 0) continue;
    const bool copies = item.source.exists();
    raw_array to = item.array.slice(all.first, all.size());
    raw_array from = (copies ? item.source : item.array).slice(all.first, all.size());
    if (copies) join_whole_rows(from, to);
    if (!copies) from = to = with_whole_rows(to);
    const insertions plan{sources, cuts, count, before_run, to.element_bytes};
    for_each_component({}, from, to, false, [&](const transfer& route) {
      const column target{route.to.data, route.to.stride};
      if (copies) return plan.write(team, {route.from.data, route.from.stride}, target, {0, all.size()});
      plan.apply(team, target, {buffer, static_cast<std::ptrdiff_t>(route.bytes)});
    });
  }
}

}  // namespace psort::detail::host
