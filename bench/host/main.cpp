#include <benchmark/benchmark.h>

#include <cstdio>
#include <exception>

#include "command_line.hpp"
#include "host/rows.hpp"

#ifdef PSORT_BENCH_KOKKOS
#include <Kokkos_Core.hpp>
#endif

namespace {

// Prints the row, and reports psort's time with the others' as counters.
bool run_row(const bench::host_row& current, benchmark::State& state) {
  double own = 0;
  double peer = 0;
  bool all_right = true;
  std::string times;
  for (const bench::host_contender& entrant : current.prepare()) {
    const bench::host_timing result = entrant.measure();
    if (entrant.name == "psort") own = result.milliseconds;
    if (entrant.is_peer && (peer == 0 || result.milliseconds < peer)) peer = result.milliseconds;
    char text[100];
    std::snprintf(text, sizeof text, "  %s %.4g%s", entrant.name.c_str(), result.milliseconds,
                  result.right ? "" : " WRONG");
    times += text;
    state.counters[entrant.name] = result.milliseconds;
    all_right = all_right && result.right;
  }
  std::printf("%-36s ratio %6.2f%s\n", current.name.c_str(), peer / own, times.c_str());
  std::fflush(stdout);
  state.SetIterationTime(own * 1e-3);
  if (!all_right) state.SkipWithError("wrong result");
  return all_right;
}

}  // namespace

int main(int argc, char** argv) try {
#ifdef PSORT_BENCH_KOKKOS
  const Kokkos::ScopeGuard guard(argc, argv);
#endif
  const std::vector<bench::host_row> rows = bench::host_rows();
  bool all_right = true;
  for (const bench::host_row* current : bench::rows_asked_for(rows, argc, argv)) {
    bench::add_benchmark(current->name,
                         [&, current](benchmark::State& state) { all_right = run_row(*current, state) && all_right; });
  }
  std::printf("Peers: libstdc++ %d\n", _GLIBCXX_RELEASE);
#ifdef PSORT_BENCH_HIGHWAY
  std::puts("       Highway " PSORT_BENCH_HIGHWAY);
#endif
#ifdef PSORT_BENCH_IPS4O
  std::puts("       IPS4o, which names no version, from " PSORT_BENCH_IPS4O);
#endif
  std::puts("Milliseconds; the ratio is the fastest peer's time over psort's.");
  bench::run_benchmarks();
  return all_right ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
