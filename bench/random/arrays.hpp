// The device arrays of a case. All cases take them from one block, which is never freed.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <stdexcept>

#include "case.hpp"

namespace bench::drawn {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

struct array {
  std::byte* from;
  std::byte* to;  // The same, if the call works in place.
  u32 bytes;
  u32 stride;
};

class arrays {
 public:
  explicit arrays(const test_case& given);

  std::byte* take(std::size_t bytes);
  // Values need not be restored for the time to be right, but only for the result.
  void restore(bool with_values) const;
  // Of all that a call may write, gaps included.
  u64 fingerprint() const;

  const test_case& about;
  cudaStream_t stream = cudaStreamPerThread;
  array keys{};
  std::vector<array> values;
  u32* order = nullptr;   // It is read or written, as the call has it.
  u32* bounds = nullptr;  // Those of the segments, or the starts of the bins.
  std::byte* selected = nullptr;
  std::byte* queries = nullptr;
  u32 segments = 0;
  int begin_bit = 0;  // Of those in which the keys differ.
  int end_bit = 0;

 private:
  void fill_keys();

  std::size_t used_ = 0;
  std::size_t written_ = 0;
  std::byte* given_keys_ = nullptr;
};

// Each queues one call, and has taken its memory beforehand.
using runner = std::function<void()>;
runner by_psort(const arrays& data);
runner by_peer(arrays& data);

// For rows, selections, folds and searches. The first gives the result, and the others are only timed.
std::vector<runner> companion_peers(arrays& data);
std::string versions_of_peers();

std::string plan_of(const arrays& data);

// For the peer: CUB's stable sorts. Each returns the side that holds the result.
struct cub_job {
  void* keys[2];
  u32* values[2];  // They are null if there are none.
  bool keeps_input;
  u64 count = 0;  // If it is not that of the case.
};
std::function<int()> radix_sort(arrays& data, const cub_job& job);
std::function<int()> segmented_sort(arrays& data, const cub_job& job);

}  // namespace bench::drawn
