// The time of a call from host code.
#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace bench {

// In milliseconds, the median of as many runs as fit in about 10 ms, from 3 to 41; of one, if that takes over half a
// second.
template <class Restore, class Sort>
double median_of(const Restore& restore, const Sort& sort) {
  const auto once = [&] {
    restore();
    const auto start = std::chrono::steady_clock::now();
    sort();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  };
  std::vector<double> times{once()};
  const double runs = times[0] > 500 ? 1 : std::clamp(10 / times[0], 3.0, 41.0);
  while (times.size() < static_cast<std::size_t>(runs)) times.push_back(once());
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace bench
