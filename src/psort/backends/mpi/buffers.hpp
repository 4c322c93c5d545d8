// A rank's memory for one call, all taken at once. The elements pass through these arrays, one of each for each
// argument:
//
//   input -> sorted -> outgoing -> another rank's runs -> targets
//
// Neighbours in that chain are the same array where they can be. Dense host arrays are sorted where they are and sent
// from there, and so need only `runs`. The local sort ends before the exchange begins, so the two share their memory.
// Device data that MPI cannot take goes from `sorted` to `runs` through pieces of pinned memory.
#pragma once

#include <memory>
#include <optional>
#include <psort/backends/host/memory.hpp>
#include <psort/backends/mpi/global_sort.hpp>
#include <psort/base/arena.hpp>
#include <vector>

namespace psort::detail::mpi {

inline std::size_t row_bytes(const raw_array& array) { return array.element_bytes * array.extent[1] * array.extent[2]; }

// The arrays that a rank sorts: the fronts of the targets if those are long enough, and else arrays in `memory`.
void lay_out_sorted(arena& memory, std::span<const argument> arguments, std::span<raw_array> sorted);

class buffers {
 public:
  buffers(const sort_request& wanted, const local_work& local, std::span<const argument> arguments, std::size_t ranks,
          std::size_t probe_count);

  std::vector<raw_array> sorted;    // On the side of the data.
  std::vector<raw_array> outgoing;  // Row-major, where MPI can read it. Only what leaves is copied there.
  std::vector<raw_array> runs;      // Row-major, on the side of the data.
  std::vector<raw_array> targets;
  std::vector<raw_array> probes;  // For each part of the keys, on the host.

  // Two for sending and two for receiving. Each holds at least a row of any array. Host data has none.
  std::span<std::byte> pieces[4];

  // Of the probes, where the device compares them.
  std::span<u64> lower_bounds;
  std::span<u64> upper_bounds;

  std::span<u64> offsets;  // Of the runs that are not empty, on the host. Empty ones fill up the list.
  std::span<u64> offsets_for_merge;
  std::span<u64> offsets_in_place;  // With room for one more run, unless a merge could not take that.

  memory_source for_sort;
  memory_source for_search;
  memory_source for_merge;
  memory_source for_targets;  // For a merge or a sort in place. It lies over `runs`.

  // Copies between any two of the arrays, which may overlap if they are row-major and on the host. The copy is complete
  // after `wait`.
  void copy(const raw_array& from, const raw_array& to) const;
  void wait() const;
  bool is_on_device() const { return device_ != nullptr; }

 private:
  // Each local step keeps within what `room` leaves of the device's memory.
  void take_all(const sort_request& wanted, const local_work& local, std::span<const argument> arguments,
                std::size_t ranks, std::size_t probe_count, std::size_t room);
  void lay_out(const sort_request& wanted, std::span<const argument> arguments, std::size_t most_runs,
               std::size_t probe_count, arena& host_side, arena& data_side);

  std::optional<host::memory> host_;
  call_context on_device_{};
  std::unique_ptr<staging> device_;
};

}  // namespace psort::detail::mpi
