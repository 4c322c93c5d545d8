// Sorts plain entries by a comparator, stably, with up to two levels of sample sort (Sanders and Winkel, "Super Scalar
// Sample Sort", 2004). A level has three steps:
//
// 1. One thread sorts a sample, and takes splitters from it.
// 2. Each thread finds the bucket of each entry of its share, by a search tree without branches, and notes it.
// 3. Each thread writes its entries to their buckets, after those of the shares before it.
//
// The team makes the first level together. The threads then draw its buckets, divide a long one again within their
// cache, and merge sort the parts.
//
// If splitters repeat, the entries that equal a splitter get a bucket of their own, which needs no sorting (Axtmann,
// Witt, Ferizovic and Sanders, "Engineering In-place (Shared-memory) Sorting Algorithms", 2022). The input is only
// read, and each entry's bucket is decided once, so no comparator can lose an entry.
#pragma once

#include <algorithm>
#include <cstddef>
#include <psort/backends/host/serial/merge.hpp>
#include <psort/backends/host/team.hpp>
#include <psort/base/seed.hpp>
#include <utility>

namespace psort::detail::host {

inline constexpr std::size_t most_buckets = 256;  // A byte notes an entry's bucket.
// From this length on, one thread gains by dividing its entries before it merges them.
inline constexpr std::size_t least_divided = 2048;

// Leaf i of the tree has the entries that follow splitter i - 1 and do not follow splitter i. With equality buckets, it
// is divided into buckets 2i and 2i + 1, of which the second has the entries that equal splitter i.
template <class Entry>
class splitter_tree {
 public:
  // The sample is sorted, and its length is a multiple of `leaves`, which is a power of two.
  template <class Less>
  splitter_tree(const Entry* sample, std::size_t samples, std::size_t leaves, const Less& less) {
    const auto splitter = [&](std::size_t i) -> const Entry& { return sample[(i + 1) * (samples / leaves) - 1]; };
    for (std::size_t i = 1; i + 1 < leaves; ++i) repeats_ = repeats_ || !less(splitter(i - 1), splitter(i));
    if (repeats_) leaves = smaller(leaves, most_buckets / 2);
    levels_ = bit_width(leaves) - 1;
    for (std::size_t i = 0; i < leaves; ++i) splitters_[i] = splitter(i);
    for (std::size_t first = 1, step = leaves; first < leaves; first *= 2, step /= 2) {
      for (std::size_t i = 0; i < first; ++i) nodes_[first + i] = splitter(i * step + step / 2 - 1);
    }
  }

  std::size_t buckets() const { return leaves() * (repeats_ ? 2 : 1); }
  bool has_equality_buckets() const { return repeats_; }

  // Finds the buckets of several entries together, so that their searches overlap.
  template <class Less, std::size_t... I>
  void classify(const Entry* entries, u8* buckets, const Less& less, std::index_sequence<I...> /*each*/) const {
    std::size_t node[sizeof...(I)];
    ((node[I] = 1), ...);
    for (int level = 0; level < levels_; ++level)
      ((node[I] = 2 * node[I] + (less(nodes_[node[I]], entries[I]) ? 1 : 0)), ...);
    ((node[I] -= leaves()), ...);
    if (repeats_) {
      const auto equals = [&](std::size_t leaf, const Entry& entry) {
        return (less(entry, splitters_[leaf]) ? 0U : 1U) & (leaf + 1 < leaves() ? 1U : 0U);
      };
      ((node[I] = 2 * node[I] + equals(node[I], entries[I])), ...);
    }
    ((buckets[I] = static_cast<u8>(node[I])), ...);
  }

 private:
  std::size_t leaves() const { return std::size_t{1} << levels_; }

  Entry nodes_[most_buckets];  // The children of node i are 2i and 2i + 1.
  Entry splitters_[most_buckets];
  int levels_ = 0;
  bool repeats_ = false;
};

// The sample is short enough that the threads do not wait long for it. It is sorted in `room`, which has `count`
// entries.
template <class Entry, class Source, class Less>
splitter_tree<Entry> choose_splitters(thread_team team, std::size_t count, const Source& entry_at, const Less& less,
                                      Entry* room) {
  // A short array gets buckets of 16 to 32 entries, and longer ones if a large team waits for the sample.
  const std::size_t leaves =
      std::clamp<std::size_t>(std::size_t{1} << bit_width(count / larger(32, 8 * team.size())), 16, most_buckets);
  const std::size_t samples = leaves * std::clamp<std::size_t>(count / (leaves * team.size() * 64), 2, 32);
  PSORT_ASSERT(2 * samples <= count);
  const u64 seed = u64{next_seed()} << 32;
  const std::size_t stratum = count / samples;
  for (std::size_t i = 0; i < samples; ++i) room[i] = entry_at(i * stratum + scramble(seed + i) % stratum);
  serial::merge_sort(room, room + samples, samples, false, less);
  return {room, samples, leaves, less};
}

template <class Entry, class Source, class Less>
void classify_share(const splitter_tree<Entry>& tree, std::size_t first, std::size_t last, const Source entry_at,
                    const Less& less, u8* notes, std::size_t* counts) {
  std::fill_n(counts, tree.buckets(), 0);
  const auto classify = [&]<std::size_t... I>(std::index_sequence<I...> each) {
    for (; first + sizeof...(I) <= last; first += sizeof...(I)) {
      const Entry entries[] = {entry_at(first + I)...};
      tree.classify(entries, notes + first, less, each);
      (++counts[notes[first + I]], ...);
    }
  };
  classify(std::make_index_sequence<8>{});
  classify(std::make_index_sequence<1>{});
}

template <class Entry, class Source>
void scatter_share(std::size_t first, std::size_t last, const Source entry_at, const u8* notes, std::size_t* places,
                   Entry* to) {
  for (std::size_t i = first; i < last; ++i) to[places[notes[i]]++] = entry_at(i);
}

struct bucket_list {
  std::size_t count;
  bool has_equality_buckets;
  std::size_t starts[most_buckets + 1];

  std::size_t length(std::size_t bucket) const { return starts[bucket + 1] - starts[bucket]; }
  bool needs_sorting(std::size_t bucket) const { return !has_equality_buckets || bucket % 2 == 0; }
};

// Writes `entry_at(i)`, for each i below `count`, to its bucket in `to`. `notes` has a byte for each entry, and
// `counts` has most_buckets for each thread, or is null for a single one.
template <class Entry, class Source, class Less>
bucket_list divide(thread_team team, std::size_t count, const Source& entry_at, const Less& less, Entry* to, u8* notes,
                   std::size_t* counts) {
  const splitter_tree<Entry> tree = host::choose_splitters(team, count, entry_at, less, to);
  std::size_t own_counts[most_buckets];
  const auto counts_of = [&](std::size_t part) {
    return team.threads == 1 ? own_counts : counts + part * most_buckets;
  };
  team.run(team.size(), [&](std::size_t part, int /*worker*/) {
    host::classify_share(tree, team.start(part, count), team.start(part + 1, count), entry_at, Less(less), notes,
                         counts_of(part));
  });
  bucket_list buckets{tree.buckets(), tree.has_equality_buckets(), {}};
  for (std::size_t bucket = 0, place = 0; bucket < buckets.count; buckets.starts[++bucket] = place) {
    for (std::size_t part = 0; part < team.size(); ++part) place += std::exchange(counts_of(part)[bucket], place);
  }
  PSORT_ASSERT(buckets.starts[buckets.count] == count);
  team.run(team.size(), [&](std::size_t part, int /*worker*/) {
    host::scatter_share(team.start(part, count), team.start(part + 1, count), entry_at, notes, counts_of(part), to);
  });
  return buckets;
}

// Sorts one bucket of the first level where it is. Without `notes`, it only merges.
template <class Entry, class Less>
void sort_bucket(Entry* entries, std::size_t count, const Less& less, Entry* spare, u8* notes) {
  if (serial::is_in_order(entries, count, less)) return;
  if (count < least_divided || notes == nullptr) return serial::merge_sort(entries, spare, count, false, less);
  const auto entry_at = [entries](std::size_t i) { return entries[i]; };
  const bucket_list parts = host::divide(thread_team{}, count, entry_at, less, spare, notes, nullptr);
  for (std::size_t part = 0; part < parts.count; ++part) {
    const std::size_t first = parts.starts[part];
    if (parts.needs_sorting(part)) {
      serial::merge_sort(spare + first, entries + first, parts.length(part), true, less);
    } else {
      std::copy_n(spare + first, parts.length(part), entries + first);
    }
  }
}

// The memory of a sample sort. `notes`, and whatever the source reads, may lie within `spare`.
template <class Entry>
struct sample_sort_memory {
  Entry* sorted;
  Entry* spare;
  u8* notes;
  std::size_t* counts;
};

// Leaves `entry_at(i)`, for each i below `count`, in `memory.sorted`. Each task has its own copy of `less`.
template <class Entry, class Source, class Less>
void sample_sort(thread_team team, std::size_t count, const Source& entry_at, const Less& less,
                 const sample_sort_memory<Entry>& memory) {
  static_assert(alignof(Entry) == 1);
  if (team.threads == 1 && count < least_divided) {
    for (std::size_t i = 0; i < count; ++i) memory.sorted[i] = entry_at(i);
    return serial::merge_sort(memory.sorted, memory.spare, count, false, less);
  }
  const bucket_list buckets = host::divide(team, count, entry_at, less, memory.sorted, memory.notes, memory.counts);

  // If there is room, a thread uses the same spare entries for all its buckets, so that they stay in its cache. Its
  // notes follow them.
  std::size_t longest = 0;
  for (std::size_t b = 0; b < buckets.count; ++b)
    longest = larger(longest, buckets.needs_sorting(b) ? buckets.length(b) : 0);
  const std::size_t each = longest + divide_up(longest, sizeof(Entry));
  const bool has_room = each * team.size() <= count;
  team.run(buckets.count, [&](std::size_t b, int worker) {
    if (!buckets.needs_sorting(b)) return;
    Entry* const spare = memory.spare + (has_room ? each * worker : buckets.starts[b]);
    host::sort_bucket(memory.sorted + buckets.starts[b], buckets.length(b), Less(less), spare,
                      has_room ? reinterpret_cast<u8*>(spare + longest) : nullptr);
  });
}

}  // namespace psort::detail::host
