// Times u64 + u64 that fill 80% of the GPU, and fewer under a cap of a tenth of their size, against ample memory.
#include <chrono>
#include <cstdio>
#include <psort/psort.hpp>

#include "random/loop.cuh"

namespace bench::drawn {
namespace {

// Returns the milliseconds of the second of two sorts, or 0 if the result is wrong.
double time_sort(u64 count, std::size_t cap) {
  u64* keys = nullptr;
  check(cudaMalloc(&keys, (2 * count + 1) * sizeof(u64)));
  u64* values = keys + count;
  psort::workspace capped(cap);
  std::chrono::duration<double, std::milli> time{};
  for (int run = 0; run < 2; ++run) {
    loop(nullptr, count + 1, [=] __device__(u64 i) { i < count ? keys[i] = mix(values[i] = i) : values[i] = 0; });
    check(cudaDeviceSynchronize());
    const auto start = std::chrono::steady_clock::now();
    psort::sort_by_key(psort::par_device.with(capped), psort::device_span(keys, count),
                       psort::device_span(values, count));
    time = std::chrono::steady_clock::now() - start;
  }
  loop(nullptr, count, [=] __device__(u64 i) {
    if (values[i] >= count || keys[i] != mix(values[i]) || (i > 0 && keys[i - 1] >= keys[i])) values[count] = 1;
  });
  u64 is_wrong = 0;
  check(cudaMemcpy(&is_wrong, values + count, sizeof is_wrong, cudaMemcpyDefault));
  check(cudaFree(keys));
  psort::release_memory();
  return is_wrong == 0 ? time.count() : 0;
}

int run() {
  constexpr std::size_t no_cap = ~std::size_t{0};
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  bool is_right = true;
  const auto report = [&](const char* name, u64 count, double ample, double lean) {
    std::printf("%-10s %11zu pairs  ample %.1f ms  lean %.1f ms  over ample %.2f%s\n", name, count, ample, lean,
                lean / ample, ample * lean > 0 ? "" : " WRONG");
    is_right &= ample * lean > 0;
  };
  for (const u64 count : {u64{1} << 24, u64{1} << 28})
    report("a tenth", count, time_sort(count, no_cap), time_sort(count, count * 16 / 10));
  // No GPU has ample memory for these, so that time is twice that of half as many.
  report("80% full", total / 20, 2 * time_sort(total / 40, no_cap), time_sort(total / 20, no_cap));
  return is_right ? 0 : 1;
}

}  // namespace
}  // namespace bench::drawn

int main() try { return bench::drawn::run(); } catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
