// A kernel of one line, with a thread for each index.
#pragma once

#include "arrays.hpp"

namespace bench::drawn {

template <class Body>
__global__ void loop_kernel(u64 count, Body body) {
  if (const u64 i = u64{blockIdx.x} * blockDim.x + threadIdx.x; i < count) body(i);
}

template <class Body>
void loop(cudaStream_t stream, u64 count, Body body) {
  if (count > 0) loop_kernel<<<static_cast<u32>((count + 255) / 256), 256, 0, stream>>>(count, body);
  check(cudaGetLastError());
}

inline void fill_indices(cudaStream_t stream, u32* indices, u64 count) {
  loop(stream, count, [=] __device__(u64 i) { indices[i] = static_cast<u32>(i); });
}

}  // namespace bench::drawn
