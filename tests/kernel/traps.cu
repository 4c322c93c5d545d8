// A bad call in a kernel prints a message and traps. That ends the CUDA context, so each case is a process of its own.
#define PSORT_NO_VENDOR_IN_KERNELS
#include <psort/psort.hpp>

#include "support/gpu.hpp"

namespace {

__global__ void misuse(char which, int* data) {
  const psort::device_span keys(data, 4);
  if (which == 'l') psort::sort_by_key(psort::warp, keys, psort::device_span(data + 4, 3));
  if (which == 'a') psort::sort_by_key(psort::warp, keys, psort::device_span(data + 3, 4));
  if (which == 'o') psort::segmented_sort(psort::warp, psort::device_span(data + 4, 2), keys);
  if (which == 'b') psort::bin_by_key(psort::block, psort::device_span(data + 4, 3), keys);
  if (which == 'i') psort::permute(psort::seq, psort::device_span(data + 4, 4), keys);
  if (which == 'r') psort::permute(psort::seq, psort::device_span(data + 6, 2), psort::device_span(data, 2));
  const psort::device_span own_row(data + 2 * (threadIdx.x % 4), 2);
  if (which == 'w' && threadIdx.x < 4) psort::sort(psort::warp, own_row);
  if (which == 't') psort::sort(psort::block, own_row);
}

}  // namespace

int main(int argc, char** argv) try {
  if (!test::has_gpu()) return test::skipped;
  const test::device_array data(std::vector{3, 2, 1, 0, 0, 5, 0, 0});
  const char which = argc > 1 ? argv[1][0] : ' ';
  misuse<<<1, which == 'w' || which == 't' ? 64 : 1>>>(which, data.data());
  const bool trapped = cudaDeviceSynchronize() != cudaSuccess;
  std::puts(trapped ? "trapped" : "finished");
  return trapped ? 0 : 1;
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}
