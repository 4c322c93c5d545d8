// A rank's memory for one call, all taken at once: the scratch of its local sorts, and dense copies of its arrays to
// send and to receive. The sorts do not run while the copies are in use, so the two share a block where they can.
#pragma once

#include <memory>
#include <optional>
#include <psort/backends/host/memory.hpp>
#include <psort/backends/mpi/global_sort.hpp>
#include <vector>

namespace psort::detail::mpi {

inline std::size_t row_bytes(const raw_array& array) { return array.element_bytes * array.extent[1] * array.extent[2]; }

class buffers {
 public:
  buffers(const sort_request& wanted, const local_work& local, std::span<const argument> arguments, std::size_t probes);

  scratch for_sorts;
  std::vector<raw_array> outgoing;  // One for each argument, row-major.
  std::vector<raw_array> incoming;
  // Host copies of the orders, and of the parts of the keys with room for probes. They are the same as `outgoing`
  // unless MPI sends from the device.
  std::vector<raw_array> on_host;

  // Copies between an argument and a buffer, or between buffers. The copy is complete after `wait`.
  void copy(const raw_array& from, const raw_array& to) const;
  void wait() const;

 private:
  std::optional<host::memory> host_;
  call_context on_device_{};
  std::unique_ptr<staging> device_;
};

}  // namespace psort::detail::mpi
