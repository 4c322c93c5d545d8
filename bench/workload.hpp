// The input of one benchmark row, on the device, with a copy to restore it from.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace bench {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

void check(cudaError_t status);

std::shared_ptr<void> device_memory(std::size_t bytes);

enum class key_type : std::uint8_t { uint32, int32, uint64, float32, float64 };

enum class distribution : std::uint8_t {
  uniform,    // Every bit random; floats in [0, 1).
  range,      // 1 to `parameter`.
  scattered,  // `parameter` values from all over the type.
  sorted,
  reversed,
  equal,
  zipf,  // Exponent 1, over as many values as there are keys.
  normal,
  and_of_four,
  outlier,   // 20 random bits, and one key at the top of the type.
  plummer,   // 63-bit Morton codes of a Plummer sphere, cut at 99.9% of its mass.
  resorted,  // `parameter` cells of a cubic grid, sorted, then 5% moved to a neighbouring cell.
};

struct description {
  key_type type;
  std::size_t count;
  distribution keys = distribution::uniform;
  u64 parameter = 0;
  std::vector<std::size_t> value_bytes = {};
  // Segments, if not 0: all of this length, or of Pareto lengths (shape 1.1, from 4 to 10^6) for -1; for -2, of 4 but
  // one of 10^6.
  std::int64_t segment_length = 0;
  bool values_are_indices = false;
  bool triplets = false;  // The values are a column below 27, and a double that is a whole number.
  std::size_t k = 0;      // Of a selection, from each segment.
};

class workload {
 public:
  explicit workload(const description& wanted);

  void restore();
  // Depends on every bit of the result and on its place.
  u64 fingerprint(bool keys_only) const;

  template <class T>
  T* array(std::size_t index) const {
    return static_cast<T*>(live_[index].get());
  }

  const description about;
  std::size_t key_bytes;
  const int* offsets = nullptr;
  std::size_t segments = 0;
  cudaStream_t stream;
  // The keys, then the values. A peer that leaves its result in a buffer of its own points these there.
  std::vector<const void*> results;
  const int* result_length = nullptr;  // On the device, for a fold.

 private:
  std::vector<std::size_t> bytes_;  // Of an element.
  std::vector<std::shared_ptr<void>> live_;
  std::vector<std::shared_ptr<void>> pristine_;
  std::shared_ptr<void> offsets_;
};

// Calls `visit(Key{})`.
template <class Visit>
auto with_key_type(key_type type, Visit visit) {
  if (type == key_type::uint32) return visit(u32{});
  if (type == key_type::int32) return visit(int{});
  if (type == key_type::uint64) return visit(u64{});
  if (type == key_type::float32) return visit(float{});
  return visit(double{});
}

}  // namespace bench
