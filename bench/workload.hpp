// The input of one benchmark row, on the device, with a copy to restore it from.
#pragma once

#include <memory>
#include <vector>

#include "device_arrays.hpp"

namespace bench {

struct bit_range {
  int begin = 0;
  int end = 0;
};

// Returns the bits from the lowest to the highest in which the keys differ, once they are encoded for a radix sort.
// The range is empty if the keys are all equal.
bit_range varying_bits(key_type type, const void* keys, std::size_t count);

class workload {
 public:
  explicit workload(const description& wanted);

  void restore();
  // Lets `shape` change the arrays, which are restored to that from then on.
  void reshape(void (*shape)(workload&));
  // Moves particles that are in motion by one step.
  void advance();
  // Depends on every bit of the result and on its place. Starts of bins that do not fit the keys change it too.
  u64 fingerprint(bool keys_only) const;

  template <class T>
  T* array(std::size_t index) const {
    return live.at<T>(index);
  }

  // Returns room for where each cell starts, and the end. From this call on, they are a part of the result.
  int* bin_starts();

  const description about;
  const device_arrays live;
  bit_range key_bits;  // These are the bits that vary in the keys.
  const int* offsets = nullptr;
  std::size_t segments = 0;
  cudaStream_t stream;
  // The keys, then the values. A contender that leaves its result in a buffer of its own points these there.
  std::vector<const void*> results;
  const int* result_length = nullptr;  // On the device, for a fold.

 private:
  void forget_results();

  device_arrays pristine_;
  std::shared_ptr<void> offsets_;
  std::shared_ptr<void> bin_starts_;
  bool has_bin_starts_ = false;
};

}  // namespace bench
