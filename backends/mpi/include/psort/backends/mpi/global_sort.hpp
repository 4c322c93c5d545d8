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

// The steps that only the caller's file can compile, since they depend on its types. Any of them may throw.
class local_work {
 public:
  // Returns the parts of the keys, and then the values.
  virtual std::span<const argument> checked_arguments() = 0;
  virtual std::size_t sort_bytes() const = 0;
  // For arrays on a device. The call must outlive the result.
  virtual std::unique_ptr<staging> make_staging(const call_context& call, std::size_t device_bytes,
                                                std::size_t pinned_bytes) const = 0;
  // Sorts this rank's arrays. The array of an order_into moves as a value does, and of a copy_into only the
  // target is used.
  virtual void sort(scratch memory) const = 0;
  // Compares two keys of dense host copies of the parts.
  virtual bool precedes(const raw_array* parts, std::size_t i, std::size_t j) const = 0;
  virtual bool has_built_in_order() const = 0;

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
};

struct sort_request {
  const char* operation;
  MPI_Comm communicator;
  queue where;
  memory_source memory;  // For the local sorts.
  int parts;
  bool on_device;
  bool cuda_aware;
  report* times;  // May be null.
};

// All ranks must call this.
bool holds_everywhere(MPI_Comm communicator, bool holds);

// All ranks must call this. If it throws on one rank, it throws on all.
void sort(const sort_request& wanted, local_work& local);

}  // namespace psort::detail::mpi
