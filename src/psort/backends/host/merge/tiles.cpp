// Merges many runs in one pass over memory. The threads cut the runs at splitters from a sample, and each merges its
// share in tiles that fit in its cache:
//
// 1. Each run offers its next few keys. The least of the offers' last keys ends the tile, in every run.
// 2. Each key of the tile becomes a word: its position, with its code above that if it has one.
// 3. A tree of two-way merges orders the words. No branch depends on a single comparison. While codes are merged, the
//    next tile comes into the cache.
// 4. The positions go to the order, or the elements go straight to their targets.
//
// The cuts of a run never go back, and each tile takes a whole offer. So whatever a comparator answers, the merge ends
// and yields each position once.
#include <algorithm>
#include <numeric>
#include <psort/backends/host/memory.hpp>
#include <psort/backends/host/merge/methods.hpp>
#include <psort/backends/host/merge/word_merge.hpp>
#include <psort/backends/host/permute.hpp>

namespace psort::detail::host {
namespace {

constexpr std::size_t tile_length = 8192;
constexpr std::size_t samples_each = 128;  // For each thread, whose share is then right to about a tenth.

// Writes the positions of the words, and returns whether two neighbours have the same code.
bool unpack(const u64* __restrict words, std::size_t count, int position_bits, u64* __restrict positions) {
  const u64 mask = (u64{1} << position_bits) - 1;
  u64 ties = 0;  // In the top bit, which vector code can find without a comparison.
  positions[0] = words[0] & mask;
  for (std::size_t i = 1; i < count; ++i) {
    ties |= ((words[i] ^ words[i - 1]) >> position_bits) - 1;
    positions[i] = words[i] & mask;
  }
  return ties >> 63 != 0;
}

class share_merger {
 public:
  // `begins` and `ends` have a position for each run, and `words` has room for two tiles.
  share_merger(const merge_task& task, std::span<const u64> begins, const u64* ends, u64* words)
      : keys_(task.keys),
        arguments_(task.arguments),
        length_(task.runs.length),
        words_(words),
        spare_(words + smaller(tile_length, length_)),
        runs_(begins.size()) {
    for (std::size_t r = 0; r < runs_; ++r) left_[r] = {begins[r], ends[r]};
  }

  // Returns the positions of the tile that goes to `place`, in order, or nothing at the end of the share.
  std::span<const u64> next_tile(u64 place) {
    cut();
    if (parts_ == 0) return {};
    if (parts_ == 1 || !keys_.has_codes() || !merge_by_codes(place)) merge_by_comparing();
    return {words_, starts_[parts_]};
  }

 private:
  void cut() {
    u64 total = 0;
    runs_ = static_cast<std::size_t>(std::remove_if(left_, left_ + runs_, [](range run) { return run.size() == 0; }) -
                                     left_);
    for (std::size_t r = 0; r < runs_; ++r) total += left_[r].size();

    // Half of the tile is offered evenly, and half by the lengths of the runs.
    constexpr u64 none = ~u64{0};
    u64 offered[most_tiled_runs];
    u64 last = none;
    for (std::size_t r = 0; r < runs_; ++r) {
      const u64 offer = tile_length / 2 / runs_ + tile_length / 2 * left_[r].size() / total;
      offered[r] = smaller(left_[r].first + offer, left_[r].last);
      if (offered[r] < left_[r].last && (last == none || keys_.precedes(offered[r] - 1, last))) last = offered[r] - 1;
    }

    parts_ = 0;
    const auto is_taken = [&](u64 i) { return goes_before(keys_, i, last); };
    for (std::size_t r = 0; r < runs_; ++r) {
      range part{left_[r].first, offered[r]};
      if (last != none && part.last != last + 1) {
        if (!is_taken(part.first)) continue;
        part.last = partition_point(part.first + 1, part.last, is_taken);
      }
      left_[r].first = part.last;
      tile_[parts_] = part;
      starts_[parts_ + 1] = starts_[parts_] + part.size();
      ++parts_;
    }
  }

  // The next tile will be much like this one.
  void look_ahead(u64 place) {
    ahead_.clear();
    if (parts_ <= 4) return;  // The hardware follows so few streams by itself.
    const std::size_t count = starts_[parts_];
    for (const argument& item : arguments_) {
      const bool copies = item.source.exists();
      if (copies) ahead_.add(item.array, {place, place + count});
      if (!copies && !is_key(item.purpose)) continue;
      for (const range part : std::span(tile_, parts_))
        ahead_.add(copies ? item.source : item.array, {part.last, part.last + part.size()});
    }
  }

  // Leaves the words of the parts [low, high) in `to`, in order. Each merge has two sides of about one length, and is
  // told whether its result is the second side of the next.
  template <class Load, class Merge>
  void merge_parts(range parts, bool is_second, u64* to, u64* from, const Load& load, const Merge& merge) const {
    const std::size_t first = starts_[parts.first];
    const std::size_t last = starts_[parts.last];
    if (parts.size() == 1) return load(tile_[parts.first], is_second, to + first);
    const u64 middle = partition_point(parts.first + 1, parts.last - 1,
                                       [&](u64 p) { return starts_[p] + starts_[p + 1] < first + last; });
    merge_parts({parts.first, middle}, false, from, to, load, merge);
    merge_parts({middle, parts.last}, true, from, to, load, merge);
    merge(from + first, starts_[middle] - first, last - first, is_second, to + first);
  }

  void merge_by_comparing() const {
    const auto load = [](range part, bool /*is_second*/, u64* to) { std::iota(to, to + part.size(), part.first); };
    const auto merge = [&](const u64* from, std::size_t middle, std::size_t count, bool /*is_second*/, u64* to) {
      keys_.merge(from, from + middle, from + count, to);
    };
    merge_parts({0, parts_}, false, words_, spare_, load, merge);
  }

  // It fails if the bits that the codes have lost decide the order.
  bool merge_by_codes(u64 place) {
    look_ahead(place);
    packing word{~u64{0}, 0, bit_width(length_)};
    u64 highest = 0;
    for (const range part : std::span(tile_, parts_)) {
      word.lowest = smaller(word.lowest, keys_.code(part.first));
      highest = larger(highest, keys_.code(part.last - 1));
    }
    word.dropped_bits = larger(bit_width(highest - word.lowest) + word.position_bits - 64, 0);
    const auto load = [&](range part, bool falls, u64* to) { keys_.pack(part, word, falls, to); };
    const auto merge = [&](auto... lists) { merge_words(lists..., ahead_); };
    merge_parts({0, parts_}, false, spare_, words_, load, merge);

    const std::size_t count = starts_[parts_];
    if (!unpack(spare_, count, word.position_bits, words_) || word.dropped_bits == 0) return true;
    for (std::size_t i = 1; i < count; ++i) {
      const bool is_tie = (spare_[i] ^ spare_[i - 1]) >> word.position_bits == 0;
      if (is_tie && keys_.precedes(words_[i], words_[i - 1])) return false;
    }
    return true;
  }

  const merge_keys& keys_;
  std::span<const argument> arguments_;
  prefetcher ahead_;
  u64 length_;
  u64* words_;
  u64* spare_;
  std::size_t runs_;
  range left_[most_tiled_runs];
  std::size_t parts_ = 0;
  range tile_[most_tiled_runs];                   // The parts of the runs that are in the tile.
  std::size_t starts_[most_tiled_runs + 1] = {};  // Where their words begin.
};

// The reads follow a few streams, so they need none of the prefetches of a random gather.
template <class Word>
void gather_words(std::span<const u64> positions, const std::byte* from, std::byte* to) {
#pragma GCC unroll 4
  for (const u64 position : positions) {
    store_bits(to, load_bits<Word>(from + position * sizeof(Word)));
    to += sizeof(Word);
  }
}

void gather_tile(std::span<const u64> positions, raw_array from, raw_array to) {
  join_whole_rows(from, to);
  const auto holds = [&](std::ptrdiff_t bytes) {
    return to.element_bytes == static_cast<std::size_t>(bytes) && to.elements() == positions.size() &&
           from.stride[0] == bytes && to.stride[0] == bytes;
  };
  if (holds(sizeof(u32))) return gather_words<u32>(positions, from.data, to.data);
  if (holds(sizeof(u64))) return gather_words<u64>(positions, from.data, to.data);
  gather_raw_array({}, positions, from, to);
}

// Writes a row of positions, one for each run, for the start of each share and for the end.
void cut_shares(thread_team team, const merge_keys& keys, std::span<const range> runs, u64* cuts, std::byte* memory) {
  const std::size_t count = runs.size();
  for (std::size_t r = 0; r < count; ++r) {
    cuts[r] = runs[r].first;
    cuts[team.size() * count + r] = runs[r].last;
  }
  if (team.threads == 1) return;
  auto* const samples = reinterpret_cast<u64*>(memory);
  const std::size_t drawn = team.size() * samples_each;
  const u64 stratum = (runs.back().last - runs.front().first) / drawn;
  for (std::size_t s = 0; s < drawn; ++s) samples[s] = runs.front().first + s * stratum + scramble(s) % stratum;
  keys.sort({}, drawn, memory);
  for (std::size_t share = 1; share < team.size(); ++share) {
    const auto is_before = [&](u64 i) { return goes_before(keys, i, samples[share * samples_each]); };
    for (std::size_t r = 0; r < count; ++r)
      cuts[share * count + r] = partition_point(cuts[(share - 1) * count + r], runs[r].last, is_before);
  }
}

std::size_t cuts_for(thread_team team, const merge_task& task) {
  return (team.size() + 1) * smaller(task.runs.count, most_tiled_runs);
}

std::size_t words_each(const merge_task& task) { return 2 * smaller(tile_length, task.runs.length); }

}  // namespace

std::size_t tile_bytes(thread_team all, const merge_task& task) {
  const thread_team team = all.sized_for(task.runs.length);
  const std::size_t sample_bytes = team.threads == 1 ? 0 : task.keys.sort_bytes({}, team.size() * samples_each);
  return aligned(cuts_for(team, task) * sizeof(u64)) +
         aligned(larger(team.size() * words_each(task) * sizeof(u64), sample_bytes));
}

void merge_by_tiles(thread_team all, const merge_task& task, std::span<const range> runs, const integer_view& order,
                    std::byte* memory) {
  const u64 first = runs.front().first;
  const thread_team team = all.sized_for(runs.back().last - first);
  u64* const cuts = take<u64>(memory, cuts_for(team, task));
  cut_shares(team, task.keys, runs, cuts, memory);

  team.run(team.size(), [&](std::size_t share, int worker) {
    const std::span<const u64> begins(cuts + share * runs.size(), runs.size());
    share_merger merger(task, begins, begins.data() + runs.size(),
                        reinterpret_cast<u64*>(memory) + worker * words_each(task));
    u64 done = 0;
    for (std::size_t r = 0; r < runs.size(); ++r) done += begins[r] - runs[r].first;
    for (auto tile = merger.next_tile(first + done); !tile.empty();
         done += tile.size(), tile = merger.next_tile(first + done)) {
      if (order.exists()) {
        with_unsigned(order.bytes, [&]<class Index>(Index /*type*/) {
          std::ranges::transform(tile, reinterpret_cast<Index*>(order.place.data) + done,
                                 [=](u64 position) { return static_cast<Index>(position - first); });
        });
        continue;
      }
      for (const argument& item : task.arguments) {
        if (is_moved(item.purpose)) gather_tile(tile, item.source, item.array.slice(first + done, tile.size()));
      }
    }
  });
}

}  // namespace psort::detail::host
