// Registers, shared and local memory, and groups that run side by side.
#define PSORT_NO_VENDOR_IN_KERNELS
#include "conformance/registers.hpp"
#include "kernel/backend.cuh"

namespace {

using test::u32;
using test::u64;

struct linear_rank {
  __device__ unsigned operator()() const { return threadIdx.y * blockDim.x + threadIdx.x; }
};

// Each group of 4 lanes has its own length, and some have nothing to do.
__global__ void sort_divergent(const int* offsets, int rows, float* keys, int* values) {
  const auto row = static_cast<int>((blockIdx.x * blockDim.x + threadIdx.x) / 4);
  if (row >= rows || offsets[row + 1] == offsets[row]) return;
  const int n = offsets[row + 1] - offsets[row];
  psort::sort_by_key(psort::warp_of<4>, psort::device_span(keys + offsets[row], n),
                     psort::device_span(values + offsets[row], n));
}

// Row after row through the same shared arrays and the same scratch, with no barrier but psort's own.
__global__ void sort_in_a_loop(const int* offsets, int rows, float* keys, int* values) {
  constexpr int longest = 700;
  __shared__ float shared_keys[longest];
  __shared__ int shared_values[longest];
  __shared__ std::byte memory[psort::scratch_bytes(psort::block, longest)];
  for (int row = 0; row < rows; ++row) {
    const int n = offsets[row + 1] - offsets[row];
    for (auto i = static_cast<int>(threadIdx.x); i < n; i += static_cast<int>(blockDim.x)) {
      shared_keys[i] = keys[offsets[row] + i];
      shared_values[i] = values[offsets[row] + i];
    }
    psort::sort_by_key(psort::block.with(psort::scratch{memory, sizeof memory}), psort::device_span(shared_keys, n),
                       psort::device_span(shared_values, n));
    for (auto i = static_cast<int>(threadIdx.x); i < n; i += static_cast<int>(blockDim.x)) {
      keys[offsets[row] + i] = shared_keys[i];
      values[offsets[row] + i] = shared_values[i];
    }
  }
}

// Without launch bounds, the kernel starts with 1,024 threads only if the call leaves it within 64 registers.
template <class Policy>
__global__ void sort_unbounded(const int* offsets, int rows, float* keys, int* values) {
  const auto row = static_cast<int>(Policy::who == psort::detail::executor::block
                                        ? blockIdx.x
                                        : (blockIdx.x * blockDim.x + threadIdx.x) / test::lanes);
  if (row >= rows) return;
  const int n = offsets[row + 1] - offsets[row];
  psort::sort_by_key(Policy{}, psort::device_span(keys + offsets[row], n),
                     psort::device_span(values + offsets[row], n));
}

// Keys and values interleaved in local memory, under a lambda that is written in the kernel.
__global__ void sort_local(const int* offsets, int rows, float* keys, int* values) {
  const auto row = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (row >= rows) return;
  struct {
    float key;
    int value;
  } local[700];
  const int n = offsets[row + 1] - offsets[row];
  for (int i = 0; i < n; ++i) local[i] = {keys[offsets[row] + i], values[offsets[row] + i]};
  const auto less = [](float a, float b) { return a < b; };
  psort::sort_by_key(psort::seq, psort::ordered_by(psort::device_span(&local[0].key, n, psort::stride{2}), less),
                     psort::device_span(&local[0].value, n, psort::stride{2}));
  for (int i = 0; i < n; ++i) {
    keys[offsets[row] + i] = local[i].key;
    values[offsets[row] + i] = local[i].value;
  }
}

void check_rows_kernel(void (*kernel)(const int*, int, float*, int*), unsigned blocks, unsigned threads) {
  const std::vector<int> offsets = test::make_offsets<int>(700, 3);
  std::vector<float> keys = test::random_below<float>(offsets.back(), 50, 1);
  std::vector<int> values = test::random_permutation<int>(keys.size(), 2);
  const test::device_array device_keys(keys);
  const test::device_array device_values(values);
  const test::device_array device_offsets(offsets);
  kernel<<<blocks, threads>>>(device_offsets.data(), static_cast<int>(offsets.size()) - 1, device_keys.data(),
                              device_values.data());
  test::must(cudaGetLastError());
  psort::segmented_sort(psort::reference, offsets, keys, values);
  CHECK(device_keys.read() == keys);
  CHECK(device_values.read() == values);
}

}  // namespace

TEST_CASE("registers") {
  test::check_registers<linear_rank>(test::in_kernel(psort::seq, 1, 0), 1);
  for (const unsigned lanes : {32, 11})
    test::check_registers<linear_rank>(test::in_kernel(psort::warp, lanes, 0), lanes);
  for (const unsigned threads : {7, 100, 1024})
    test::check_registers<linear_rank>(test::in_kernel(psort::block, threads, 0), threads);
}

TEST_CASE("sub-warps of one warp with different lengths") { check_rows_kernel(sort_divergent, 4, 96); }
TEST_CASE("a sort in a loop on the same shared memory") { check_rows_kernel(sort_in_a_loop, 1, 40); }
TEST_CASE("1,024 threads without launch bounds") {
  check_rows_kernel(sort_unbounded<decltype(psort::block)>, 64, 1024);
  check_rows_kernel(sort_unbounded<decltype(psort::warp)>, test::lanes / 16, 1024);
}
TEST_CASE("local memory") { check_rows_kernel(sort_local, 2, 64); }
