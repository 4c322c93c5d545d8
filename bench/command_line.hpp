// What the benchmark programs share: choosing rows by name, and running them under Google Benchmark.
#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

// All rows if the command line names none. "D12" names D12/zipf/u32/1024, but "D1" does not.
template <class Row>
std::vector<const Row*> rows_asked_for(const std::vector<Row>& rows, int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const std::vector<std::string> asked(argv + 1, argv + argc);
  const auto names = [](const std::string& name, const Row& row) {
    return row.name == name || row.name.starts_with(name + "/");
  };
  for (const std::string& name : asked) {
    if (std::ranges::none_of(rows, [&](const Row& row) { return names(name, row); })) {
      throw std::invalid_argument("no row is named " + name + "; docs/performance.md lists them");
    }
  }
  std::vector<const Row*> chosen;
  for (const Row& row : rows) {
    if (asked.empty() || std::ranges::any_of(asked, [&](const std::string& name) { return names(name, row); }))
      chosen.push_back(&row);
  }
  return chosen;
}

// `measure(state)` runs once, and sets the time.
template <class Measure>
void add_benchmark(const std::string& name, Measure measure) {
  const auto body = [measure](benchmark::State& state) {
    while (state.KeepRunning()) measure(state);
  };
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): Google Benchmark owns what it registers
  benchmark::RegisterBenchmark(name.c_str(), body)->UseManualTime()->Iterations(1)->Unit(benchmark::kMicrosecond);
}

// The programs print their own tables. --benchmark_out still gets Google Benchmark's report.
inline void run_benchmarks() {
  struct silent_reporter : benchmark::BenchmarkReporter {
    bool ReportContext(const Context& /*context*/) override { return true; }
    void ReportRuns(const std::vector<Run>& /*runs*/) override {}
  } reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
}

}  // namespace bench
