// Times cases that are drawn from seeds, each beside a plain peer, and compares their results.
//
//   [CASES [FIRST SEED]]   800 cases from a seed of the clock. One case is shown with its plan.
//   named                  the cases that have names
//   selection              a sweep of k
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <map>

#include "arrays.hpp"

namespace bench::drawn {
namespace {

struct outcome {
  double microseconds;
  u64 fingerprint;
};

// The median of as many runs as fit in about 3 ms, from 3 to 31, after one whose result counts.
outcome measure(const arrays& data, const runner& run) {
  const auto time = [&](bool is_checked) {
    data.restore(is_checked);
    const auto start = std::chrono::steady_clock::now();
    run();
    check(cudaStreamSynchronize(data.stream));
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  };
  time(true);
  const u64 fingerprint = data.fingerprint();
  std::vector times{time(false)};
  while (times.size() < static_cast<std::size_t>(std::clamp(3e3 / times[0], 3.0, 31.0))) times.push_back(time(false));
  std::ranges::sort(times);
  return {times[times.size() / 2], fingerprint};
}

struct result {
  operation call;
  double ratio;
  bool is_right;
  std::string line;
};

result compare(const test_case& given, bool explains) {
  arrays data(given);
  if (explains) std::printf("%s", plan_of(data).c_str());
  const std::vector<runner> peers = given.is_companion() ? companion_peers(data) : std::vector{by_peer(data)};
  outcome peer = measure(data, peers[0]);
  for (std::size_t p = 1; p < peers.size(); ++p)
    peer.microseconds = std::min(peer.microseconds, measure(data, peers[p]).microseconds);
  const outcome own = measure(data, by_psort(data));
  const double ratio = peer.microseconds / own.microseconds;
  const bool is_right = own.fingerprint == peer.fingerprint;
  char figures[80];
  std::snprintf(figures, sizeof figures, "%6.2f %9.1f %9.1f%s  ", ratio, own.microseconds, peer.microseconds,
                is_right ? "" : " WRONG");
  return {given.call, ratio, is_right, figures + given.name + ": " + describe(given)};
}

void summarise(const std::vector<result>& ascending) {
  std::map<std::string, std::vector<double>> ratios;
  for (const result& each : ascending) {
    for (const char* group : {"all", name_of(each.call)}) ratios[group].push_back(each.ratio);
  }
  std::puts("The worst:");
  for (std::size_t r = 0; r < std::min<std::size_t>(ascending.size(), 20); ++r) std::puts(ascending[r].line.c_str());
  for (const auto& [group, sorted] : ratios) {
    double logarithms = 0;
    for (const double ratio : sorted) logarithms += std::log(ratio);
    std::printf("%-9s %4zu cases, geometric mean %.2f, tenth percentile %.2f, worst %.2f\n", group.c_str(),
                sorted.size(), std::exp(logarithms / static_cast<double>(sorted.size())), sorted[sorted.size() / 10],
                sorted[0]);
  }
}

int run(const std::vector<std::string>& arguments) {
  const bool is_named = !arguments.empty() && (arguments[0] == "named" || arguments[0] == "selection");
  std::vector<test_case> cases = !is_named                 ? std::vector<test_case>{}
                                 : arguments[0] == "named" ? named_cases()
                                                           : selection_cases();
  const u64 count = is_named ? 0 : arguments.empty() ? 800 : std::stoull(arguments[0]);
  const u64 first = arguments.size() > 1
                        ? std::stoull(arguments[1])
                        : mix(std::chrono::system_clock::now().time_since_epoch().count()) % 1'000'000'000;
  for (u64 c = 0; c < count; ++c) cases.push_back(draw(first + c));
  std::printf("%s\n ratio  psort, us  peer, us  seed: case\n", versions_of_peers().c_str());
  std::vector<result> results;
  for (const test_case& each : cases) {
    std::puts(results.emplace_back(compare(each, count == 1)).line.c_str());
    std::fflush(stdout);
  }
  std::ranges::sort(results, {}, &result::ratio);
  if (count > 1) summarise(results);
  const auto wrong = std::ranges::count(results, false, &result::is_right);
  if (wrong > 0) std::printf("%td results are WRONG\n", wrong);
  return wrong > 0 ? 1 : 0;
}

}  // namespace
}  // namespace bench::drawn

int main(int argc, char** argv) try {
  return bench::drawn::run({argv + 1, argv + argc});
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
