// Containers whose memory may be on either side.
#define PSORT_NO_VENDOR_IN_KERNELS
#include <doctest/doctest.h>
#include <thrust/universal_vector.h>

#include <algorithm>
#include <psort/psort.hpp>

#include "support/bare_vector.hpp"
#include "support/gpu.hpp"
#include "support/messages.hpp"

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
