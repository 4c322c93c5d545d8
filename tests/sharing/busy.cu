// A GPU that psort does not have to itself.
#define PSORT_NO_VENDOR_IN_KERNELS
#include <doctest/doctest.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <future>

#include "sharing/job.hpp"
#include "support/shared_gpu.cuh"

using namespace test;

namespace {

bool sorts(const job& work, cudaStream_t stream) {
  work.restore(stream);
  work.run(psort::par.on(stream));
  return work.is_right(stream);
}

std::size_t address_bytes() {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

}  // namespace

TEST_CASE("calls end while a warp of another stream is still busy") {
  const job work(1000000);
  const auto stream = make_stream();
  CHECK(sorts(work, stream.get()));  // Loading a kernel may wait for the device.
  const other_work warp(1, false, 2);
  CHECK(sorts(work, stream.get()));
  CHECK(warp.is_running());
}

#ifdef PSORT_HAS_CUDA
TEST_CASE("a stream of a green context") {
  if (CUDART_VERSION < 12050) return skip("CUDA before 12.5 has no streams of green contexts");
  const job work(1000000);
  const auto stream = make_green_stream();
  CHECK(sorts(work, stream.get()));
  psort::workspace small(std::size_t{60} << 20);
  work.restore(stream.get());
  work.run(psort::par.on(stream.get()).with(small));
  CHECK(work.is_right(stream.get()));
  work.restore(stream.get());
  capture(stream.get(), [&] { work.run(psort::par.on(stream.get())); })();
  CHECK(work.is_right(stream.get()));
}
#endif

TEST_CASE("a device that prefers L1 to shared memory") {
  const job work(1000000);
  CHECK(sorts(work, make_stream().get()));  // What psort has learnt of its kernels must still hold afterwards.
  must(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  CHECK(sorts(work, make_stream().get()));
  must(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
}

TEST_CASE("a workspace with a small cap holds about that much") {
  const job work(20000);
  const auto stream = make_stream();
  CHECK(sorts(work, stream.get()));
  const std::size_t free_before = free_device_bytes();
  const std::size_t addresses_before = address_bytes();
  psort::workspace small(1 << 20);
  work.restore(stream.get());
  work.run(psort::par.on(stream.get()).with(small));
  CHECK(work.is_right(stream.get()));
  CHECK(free_device_bytes() + (4 << 20) >= free_before);
  CHECK(address_bytes() < addresses_before + (1 << 30));
}

TEST_CASE("8 threads queue, capture and replay beside a kernel that holds half of the processors") {
  const char* asked = std::getenv("PSORT_TEST_SECONDS");
  const double seconds = asked != nullptr ? std::strtod(asked, nullptr) : 2;
  std::vector<job> jobs;
  std::vector<owned_stream> streams;
  for (const int count : {20000, 30000, 70000, 100000, 300000, 500000, 1000000, 2300000}) {
    jobs.emplace_back(count);
    streams.push_back(make_stream());
  }
  std::atomic<long> rounds = 0;
  std::atomic<long> wrong = 0;
  const auto run_for = [&](double duration) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(duration);
    const auto serve = [&](std::size_t t) {
      // The test's own waits must not end the captures of other threads.
      cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
      must(cudaThreadExchangeStreamCaptureMode(&mode));
      cudaStream_t stream = streams[t].get();
      const std::function<void()> queue = [&] { jobs[t].run(psort::par.on(stream)); };
      do {
        const std::function<void()> step = t % 2 == 0 ? queue : capture(stream, queue);
        for (int replay = 0; replay < 3; ++replay, ++rounds) {
          jobs[t].restore(stream);
          step();
          wrong += jobs[t].is_right(stream) ? 0 : 1;
        }
      } while (std::chrono::steady_clock::now() < end);
    };
    std::vector<std::future<void>> threads;
    threads.reserve(jobs.size());
    for (std::size_t t = 0; t < jobs.size(); ++t) threads.push_back(std::async(std::launch::async, serve, t));
    for (auto& thread : threads) thread.get();
  };
  for (std::size_t t = 0; t < jobs.size(); ++t) CHECK(sorts(jobs[t], streams[t].get()));
  run_for(0.5);

  const other_work neighbour(processors() / 2, true, 2 * seconds + 10);
  run_for(seconds / 4);
  const std::size_t before = free_device_bytes();
  run_for(seconds * 3 / 4);
  const auto growth = static_cast<std::int64_t>(before - free_device_bytes());
  MESSAGE(rounds.load(), " rounds; the memory in use grew by ", growth, " bytes");
  CHECK(neighbour.is_running());
  CHECK(wrong == 0);
  CHECK(growth <=
        256 << 20);  // CUDA gives back the memory of a graph a little later, so a thread may need a spare block.
}
