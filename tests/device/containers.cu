// Containers of device memory, and those whose memory may be on either side.
#define PSORT_NO_VENDOR_IN_KERNELS
#include <doctest/doctest.h>
#include <thrust/universal_vector.h>

#include <algorithm>
#include <psort/psort.hpp>

#include "conformance/high_ranks.hpp"
#include "device/backend.hpp"
#include "kernel/backend.cuh"
#include "support/bare_vector.hpp"
#include "support/gpu.hpp"
#include "support/messages.hpp"

#ifdef PSORT_HAS_CUDA
#include <cuda/std/mdspan>
#endif

using ints = std::vector<int>;
using test::must;

TEST_CASE("a device container with a bare pointer gets an error that names device_span") {
  const test::device_array<int> memory(ints{3, 1, 2});
  const test::bare_vector keys{memory.data(), 3};
  CHECK(test::error_of([&] { psort::sort(psort::par, keys); }).find("psort::device_span") != std::string::npos);
  CHECK(memory.read() == ints{3, 1, 2});
  psort::sort(psort::par, psort::device_span(keys.data(), keys.size()));
  CHECK(memory.read() == ints{1, 2, 3});
}

TEST_CASE("a container of pinned or managed memory with a bare pointer is sorted on the host") {
  for (const bool managed : {false, true}) {
    CAPTURE(managed);
    int* memory = nullptr;
    must(managed ? cudaMallocManaged(&memory, 3 * sizeof(int)) : cudaMallocHost(&memory, 3 * sizeof(int)));
    std::ranges::copy(ints{1, 3, 2}, memory);
    // This leaves managed pages on the device.
    psort::sort(psort::par_device, psort::descending(psort::device_span(memory, 3)));
    CHECK_NOTHROW(psort::sort(psort::par, test::bare_vector{memory, 3}));
    CHECK(ints(memory, memory + 3) == ints{1, 2, 3});
    must(managed ? cudaFree(memory) : cudaFreeHost(memory));
  }
}

TEST_CASE("thrust::universal_vector suits both sides") {
  const ints given{2, 3, 1};
  thrust::universal_vector<int> keys(given.begin(), given.end());
  must(cudaDeviceSynchronize());
  const auto read = [&] { return ints(keys.data().get(), keys.data().get() + 3); };
  psort::sort(psort::par_host, keys);
  CHECK(read() == ints{1, 2, 3});
  psort::sort(psort::par_device, psort::descending(keys));
  CHECK(read() == ints{3, 2, 1});
  ints values{0, 1, 2};
  psort::sort_by_key(psort::par, keys, values);
  CHECK(values == ints{2, 1, 0});
  psort::argsort(psort::reference, psort::descending(std::as_const(keys)), values);
  CHECK(values == ints{2, 1, 0});
}

TEST_CASE("containers: rows from cudaMallocPitch") {
  constexpr std::size_t rows = 300;
  constexpr std::size_t columns = 37;
  void* memory = nullptr;
  std::size_t bytes = 0;
  must(cudaMallocPitch(&memory, &bytes, columns * sizeof(int), rows));
  ints expected = test::random_below<int>(rows * bytes / sizeof(int), 999, 1);
  must(cudaMemcpy(memory, expected.data(), rows * bytes, cudaMemcpyHostToDevice));
  const psort::device_span pitched(static_cast<int*>(memory), rows, columns, psort::pitch{bytes});
  const ints places = test::random_permutation<int>(rows, 2);
  psort::sort_rows(psort::par, pitched);
  psort::sort_by_key(psort::par, test::device_array<int>(places).span(), pitched);

  ints sorted = expected;
  for (std::size_t r = 0; r < rows; ++r) {
    const std::span row(&sorted[r * bytes / sizeof(int)], columns);
    std::ranges::sort(row);
    std::ranges::copy(row, &expected[places[r] * bytes / sizeof(int)]);
  }
  must(cudaMemcpy(sorted.data(), memory, rows * bytes, cudaMemcpyDeviceToHost));
  CHECK(sorted == expected);
  must(cudaFree(memory));
}

TEST_CASE("containers: values of rank 5 on the device") {
  test::high::check_all(test::from_host(psort::validated(psort::par_device), 0), 60000);
  test::high::check_sorts(test::from_host(psort::block, 0), {300, 2, 2, 1, 3});
}

TEST_CASE("containers: values of rank 5 in a kernel") {
  test::high::check_sorts(test::in_kernel(psort::block, 256, 0), {3000, 2, 2, 1, 3});
}

#ifdef PSORT_HAS_CUDA
namespace {

using mdspan_1 = cuda::std::mdspan<int, cuda::std::dextents<int, 1>>;
using mdspan_2 = cuda::std::mdspan<int, cuda::std::dextents<int, 2>, cuda::std::layout_left>;

__global__ void sort_mdspans(mdspan_1 keys, mdspan_2 values) {
  psort::sort_by_key(psort::warp, psort::descending(psort::device_span(keys)), psort::device_span(values));
}

}  // namespace

TEST_CASE("containers: cuda::std::mdspan") {
  const test::device_array<int> keys(ints{3, 1, 2});
  const test::device_array<int> values(ints{3, 1, 2, 30, 10, 20, -1});
  const mdspan_1 key_span(keys.data(), 3);
  const mdspan_2 value_span(values.data(), 3, 2);
  CHECK(test::error_of([&] { psort::sort(psort::par, key_span); }).ends_with("pass psort::device_span(mdspan)"));
  psort::sort_by_key(psort::par, psort::device_span(key_span), psort::device_span(value_span));
  CHECK(values.read() == ints{1, 2, 3, 10, 20, 30, -1});
  sort_mdspans<<<1, 32>>>(key_span, value_span);
  CHECK(values.read() == ints{3, 2, 1, 30, 20, 10, -1});

  ints on_host{5, 4, 6};
  psort::sort(psort::par, mdspan_1(on_host.data(), 3));
  CHECK(on_host == ints{4, 5, 6});
}
#endif
