// Balances segments or rows over the threads. The short segments are dealt out first, in tasks of about equal numbers
// of elements, and each is sorted by one thread in its own part of the memory. The whole team then takes the long
// segments one after the other.
#pragma once

#include <cstddef>
#include <psort/backends/host/team.hpp>
#include <psort/base/shapes.hpp>

namespace psort::detail::host {

class schedule {
 public:
  // `bytes_for(team, length)` is the memory that a team needs for one segment.
  template <class Bytes>
  schedule(thread_team all, std::size_t elements, std::size_t longest, const Bytes& bytes_for)
      : team_(all.sized_to_sort(elements)), longest_(longest) {
    constexpr std::size_t shared_well = 16 * least_share;
    const std::size_t share = elements / team_.size();
    longest_alone_ = team_.threads == 1 ? longest : smaller(larger(share / 4, smaller(share, shared_well)), longest);
    each_ = bytes_for(thread_team{}, longest_alone_);
    bytes_ = larger(each_ * team_.size(), longest > longest_alone_ ? bytes_for(team_, longest) : 0);
  }

  std::size_t bytes() const { return bytes_; }
  std::size_t longest() const { return longest_; }
  thread_team team() const { return team_; }

  // Calls `work(team, segment, memory)` for each segment that is not empty. It may leave out a batch of short segments
  // for which `are_done(first, last)` is true.
  template <class Shape, class Array, class Work, class AreDone>
  void run(const Shape& shape, const Array& keys, std::byte* memory, const Work& work, const AreDone& are_done) const {
    const std::size_t segment_count = count_segments(shape, keys);
    if (segment_count == 0 || longest_ == 0) return;
    const auto take_alone = [&](const Work& own, std::size_t first, std::size_t last, std::byte* own_memory) {
      bool hopeful = division_of<Shape> == division::segments;  // After one batch that is not done, few are.
      for (std::size_t end = 0; first < last; first = end) {
        end = smaller(first + batch, last);
        if (hopeful) {
          const segment closing = segment_at(shape, keys, end - 1);
          const bool is_short = closing.first + closing.count - segment_at(shape, keys, first).first <= batch_elements;
          if (is_short && are_done(first, end)) continue;
          hopeful = !is_short;
        }
        for (std::size_t p = first; p < end; ++p) {
          const segment part = segment_at(shape, keys, p);
          PSORT_ASSERT(part.count <= longest_);
          if (part.count > 0 && part.count <= longest_alone_) own(thread_team{}, part, own_memory);
        }
      }
    };
    if (team_.threads == 1) return take_alone(work, 0, segment_count, memory);

    if constexpr (division_of<Shape> == division::rows || division_of<Shape> == division::segments) {
      // A task has the segments that start in its share of the elements.
      const thread_team tasks{team_.threads * 16};
      const auto start_of = [&](std::size_t p) {
        const segment part = segment_at(shape, keys, p);
        return division_of<Shape> == division::rows ? part.row * part.count : part.first;
      };
      const std::size_t origin = start_of(0);
      const std::size_t elements =
          start_of(segment_count - 1) + segment_at(shape, keys, segment_count - 1).count - origin;
      const auto first_of = [&](std::size_t task) {
        const std::size_t start = origin + tasks.start(task, elements);
        return partition_point(std::size_t{0}, segment_count, [&](std::size_t p) { return start_of(p) < start; });
      };
      // A task's own copy of `work` can stay in registers.
      team_.run(tasks.size(), [&](std::size_t task, int worker) {
        take_alone(Work(work), first_of(task), first_of(task + 1), memory + each_ * worker);
      });
    }
    for (std::size_t p = 0; p < segment_count && longest_ > longest_alone_; ++p) {
      if (const segment part = segment_at(shape, keys, p); part.count > longest_alone_) work(team_, part, memory);
    }
  }

 private:
  static constexpr std::size_t batch = 128;
  static constexpr std::size_t batch_elements = 8192;  // So many stay in the cache until they are sorted.

  thread_team team_;
  std::size_t longest_;
  std::size_t longest_alone_;
  std::size_t each_;
  std::size_t bytes_;
};

}  // namespace psort::detail::host
