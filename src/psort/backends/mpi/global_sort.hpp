// The compiled part of a sort across ranks, as the caller's file sees it.
#pragma once

#include <mpi.h>
#include <cstddef>
#include <memory>
#include <psort/base/raw_array.hpp>
#include <psort/base/resources.hpp>
#include <psort/base/staging.hpp>
#include <span>

namespace psort::detail::mpi {

// What the ranks compare besides the shapes of their arrays (frontend/signature.hpp).
struct signatures {
  static constexpr u64 unknown = 0;

  u64 key_types = 0;
  u64 order = 0;
  u64 value_types = 0;  // A view_list makes them unknown.
};

// The steps that only the caller's file can compile, since they depend on its types. Any of them may throw. Where one
// takes arrays, it gets one for each argument, and that of an order_into moves as a value does.
class local_work {
 public:
  // Returns the parts of the keys, and then the values. A source may differ from its target in length.
  virtual std::span<const argument> checked_arguments() = 0;
  // Waits for earlier work on those arguments.
  virtual void await() const = 0;
  virtual signatures describe() const = 0;
  // For arrays on a device. The call must outlive the result.
  virtual std::unique_ptr<staging> make_staging(const call_context& call, std::size_t device_bytes,
                                                std::size_t pinned_bytes) const = 0;

  // These three may be given a query for their memory. The merges trust that the runs are in order.
  virtual void sort(const raw_array* arrays, const memory_source& memory) const = 0;
  virtual void merge(std::span<const u64> offsets, const raw_array* from, const raw_array* to,
                     const memory_source& memory) const = 0;
  // Only for arrays on the host.
  virtual void merge_in_place(std::span<const u64> offsets, const raw_array* arrays,
                              const memory_source& memory) const = 0;

  // Keys are compared only where they lie. On the host: compares key i of the parts `a` with key j of `b`.
  virtual bool precedes(const raw_array* a, std::size_t i, const raw_array* b, std::size_t j) const = 0;
  // On a device: queues lower_bound and upper_bound of the probes among the keys. It may be given a query.
  virtual void find_bounds(const raw_array* keys, const raw_array* probes, std::span<u64> lower, std::span<u64> upper,
                           const memory_source& memory) const = 0;

 protected:
  ~local_work() = default;
};

// What the benchmark reports. Times are seconds on this rank, and include its waits for the others.
struct report {
  double prepare = 0;
  double local_sort = 0;
  double search = 0;
  double exchange = 0;
  double merge = 0;
  int rounds = 0;
  u64 sent = 0;  // Elements that left this rank.
};

struct sort_request {
  const char* operation;
  MPI_Comm communicator;
  queue where;
  memory_source memory;  // For the local sort.
  int parts;
  bool on_device;
  bool cuda_aware;
  std::size_t most_merged;  // A rank that has more runs sorts them, which is then faster.
  std::size_t piece_bytes;  // Of device data that goes through the host.
  report* times;            // May be null.
};

// Small pieces stay in the host's cache between MPI's copy and the device's.
inline constexpr std::size_t usual_piece_bytes = 1 << 20;

// What the local sort takes from the caller's scratch. It sends no message.
std::size_t scratch_for(local_work& local);

// All ranks must call this.
bool holds_everywhere(MPI_Comm communicator, bool holds);

// All ranks must call this. If it throws on one rank, it throws on all.
void sort(const sort_request& wanted, local_work& local);

}  // namespace psort::detail::mpi
