// What the two particle examples share that has nothing to do with sorting.
#pragma once

#include <cstdio>
#include <vector>

#include "support.hpp"

namespace example {

// With the components of the velocities spread over this range, in cells a step, 5% of the particles change cell in
// each step.
inline constexpr double velocity_range = 0.068;

// Runs the work once to warm up, and times the second run.
template <class Work>
double warm_milliseconds(Work work) {
  work();
  return milliseconds(work);
}

// Times one copy of so many doubles: on the GPU if there is one, and else by one thread of the host.
inline double milliseconds_to_copy(std::size_t count) {
  const std::vector<double> from(count, 1);
#ifdef PSORT_HAS_GPU
  if (has_gpu()) {
    const device_copy source(from), target(from);
    return warm_milliseconds([&] {
      check(cudaMemcpy(target.data(), source.data(), count * sizeof(double), cudaMemcpyDeviceToDevice));
      check(cudaDeviceSynchronize());
    });
  }
#endif
  // The compiler cannot see through a volatile pointer, and so cannot drop a copy that nothing reads.
  std::vector<double> to(count);
  std::vector<double>* volatile target = &to;
  return warm_milliseconds([&] { *target = from; });
}

inline void report_step(int step, double sort_time, double copy_time) {
  std::printf("step %d: the sort took %.3f ms, and one copy of the data takes %.3f ms%s\n", step, sort_time, copy_time,
              step == 0 ? " (the first call, on particles in random order)" : "");
}

}  // namespace example
