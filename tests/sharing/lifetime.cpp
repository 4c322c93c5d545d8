// Threads that end, and a device that is reset. Each case needs a process of its own.
#include <doctest/doctest.h>

#include <thread>

#include "conformance/memory.hpp"
#include "sharing/job.hpp"

using namespace test;

TEST_CASE("threads queue calls on their own streams, and end without waiting") {
  constexpr int width = 16;
  const std::vector<int> given = random_permutation<int>(60000, 1);
  const device_array from(given);
  const device_array<int> to(2000 * given.size());
  const auto target = [&](int thread) { return to.data() + thread * given.size(); };
  for (int first = 0; first < 2000; first += width) {
    std::vector<std::jthread> threads;
    threads.reserve(width);
    for (int thread = first; thread < first + width; ++thread) {
      // The lengths differ, so CUDA loads kernels while other threads end.
      threads.emplace_back([&, thread, n = given.size() >> thread / 7 % 12] {
        psort::sort(psort::par.on(cudaStreamPerThread),
                    psort::copy_into(psort::device_span(from.data(), n), psort::device_span(target(thread), n)));
      });
    }
  }
  must(cudaDeviceSynchronize());
  int sorted = 0;
  for (int thread = 0; thread < 2000; ++thread)
    sorted += psort::is_sorted(psort::par, psort::device_span(target(thread), given.size() >> thread / 7 % 12)) ? 1 : 0;
  CHECK(sorted == 2000);
}

TEST_CASE("reset of the device") {
  for (int round = 0; round < 3; ++round) {
    {
      const job work(300000);
      const auto stream = make_stream();
      work.run(psort::par.on(stream.get()));
      CHECK(work.is_right(stream.get()));
      work.restore(stream.get());
      work.run(psort::par);
      CHECK(work.is_right(stream.get()));
      check_errors_are_heard(
          psort::par.on(stream.get()), [](const std::vector<int>& values) { return device_array(values); },
          [&] { must(cudaStreamSynchronize(stream.get())); });
    }
    must(cudaDeviceReset());
  }
}
