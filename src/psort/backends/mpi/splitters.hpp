// Finds where to cut each rank's sorted keys so that every rank receives exactly as many as it wants. The method is
// that of Harsh, Kale and Solomonik, "Histogram Sort with Sampling" (2019), continued until the splitters are exact.
//
// Keys are ordered by value, then by rank, then by position, so no two are equal. For each boundary between ranks,
// every rank has a window of its keys, and the cut always lies within that window. A round draws probes from the
// windows, counts the keys before each probe on all ranks, and narrows the windows to the two probes around the
// boundary.
#pragma once

#include <psort/backends/mpi/buffers.hpp>
#include <psort/backends/mpi/global_sort.hpp>
#include <psort/backends/mpi/ranks.hpp>
#include <span>
#include <vector>

namespace psort::detail::mpi {

class splitter_search {
 public:
  // A round narrows a window by about half as many times as it has probes. A few ranks can afford more, and each round
  // waits for a device twice.
  static std::size_t probes_each(const ranks& all) { return larger(4096 / all.count(), 16); }
  static std::size_t probe_count(const ranks& all) { return probes_each(all) * (all.count() - 1); }

  // The constructor takes all the memory of the search.
  splitter_search(ranks& all, std::size_t parts, std::size_t key_bytes);

  // All ranks must call this. `starts` has where each rank's share will begin, and the end. Returns the number of
  // rounds.
  int run(std::span<const u64> starts, buffers& memory, const local_work& local);

  // Whether the search has found the cuts. It fails, on all ranks, only if their keys have no common order.
  bool found() const { return found_; }

  // Rank r gets this rank's keys from cuts()[r] up to cuts()[r + 1].
  std::span<const u64> cuts() const { return cuts_; }

 private:
  struct window {
    u64 low;
    u64 high;
    u64 total_low;  // Summed over the ranks.
    u64 total_high;
  };

  bool settle(std::span<const u64> starts);
  void draw_probes(int round, buffers& memory);
  void share_probes(std::size_t owned);
  void count_before_probes(buffers& memory, const local_work& local);
  void narrow(std::span<const u64> starts);
  u64* record(std::size_t probe) { return &records_[probe * record_words_]; }

  ranks& all_;
  std::size_t probes_each_;
  std::size_t part_count_;
  std::span<const raw_array> parts_;
  std::span<const raw_array> probes_;
  bool found_ = false;
  std::size_t record_words_;  // A record has the owner of a probe, its position there, and its key.
  std::vector<window> windows_;
  std::vector<std::size_t> open_;        // The boundaries that are not settled.
  std::vector<std::size_t> boundaries_;  // Of the probes of this round.
  std::vector<u64> offsets_;
  std::vector<u64> records_;
  std::vector<u64> counts_;
  std::vector<u64> totals_;
  std::vector<u64> cuts_;
};

}  // namespace psort::detail::mpi
