#include "harness.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <exception>
#include <memory>
#include <psort/error.hpp>
#include <psort/workspace.hpp>
#include <utility>

#include "command_line.hpp"

namespace bench {
namespace {

struct outcome {
  double microseconds = 0;
  double first_call = 0;
  u64 fingerprint = 0;
  bool right = false;
};

double time_call(const runner& sort) {
  const auto start = std::chrono::steady_clock::now();
  sort();
  check(cudaDeviceSynchronize());
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

double time_once(workload& input, const runner& sort, const contender& entrant) {
  input.restore();
  return entrant.time ? entrant.time(input, sort) : time_call(sort);
}

// The median of as many runs as fit in about 20 ms, from 5 to 41, after two to warm up.
outcome time_median(workload& input, const runner& sort, const contender& entrant) {
  const double first = time_once(input, sort, entrant);
  std::vector<double> times(static_cast<std::size_t>(std::clamp(2e4 / time_once(input, sort, entrant), 5.0, 41.0)));
  for (double& time : times) time = time_once(input, sort, entrant);
  std::ranges::sort(times);
  return {times[times.size() / 2], first, input.fingerprint(entrant.role == standing::unstable)};
}

// Takes the mean over the steps of a motion, after two that bring the particles into order and warm up. The result of
// every step enters the fingerprint.
outcome time_motion(workload& input, const runner& sort) {
  constexpr int steps = 200;
  outcome result;
  input.restore();
  for (int step = -2; step < steps; ++step) {
    input.advance();
    const double time = time_call(sort);
    if (step == -2) result.first_call = time;
    if (step >= 0) result.microseconds += time / steps;
    result.fingerprint = mix(result.fingerprint) + input.fingerprint(false);
  }
  return result;
}

// Holds the input while a row's contenders run, and prints the row after the last.
class referee {
 public:
  outcome measure(const row& current, const contender& entrant) {
    if (row_ != &current) start_row(current);
    outcome result;
    try {
      result = time_and_check(entrant);
    } catch (const psort::error& failure) {
      // A call that psort refuses counts as wrong, and the other rows still run.
      std::fprintf(stderr, "%s: %s\n", current.name.c_str(), failure.what());
    }
    all_right_ = all_right_ && result.right;
    outcomes_.emplace_back(&entrant, result);
    return result;
  }

  void finish_row() {
    if (row_ == nullptr) return;
    double own = 0;
    double peer = 0;
    for (const auto& [entrant, result] : outcomes_) {
      if (entrant->role == standing::psort) own = result.microseconds;
      if (entrant->role == standing::peer && (peer == 0 || result.microseconds < peer)) peer = result.microseconds;
    }
    std::printf("%-30s ratio %6.2f", row_->name.c_str(), own > 0 ? peer / own : 0);
    for (const auto& [entrant, result] : outcomes_) {
      std::printf("  %s %.1f%s", entrant->name.c_str(), result.microseconds, result.right ? "" : " WRONG");
      if (entrant->role == standing::psort && !std::exchange(psort_ran_, true)) {
        std::printf("  first_call %.0f", result.first_call);
      }
    }
    std::printf("\n");
    std::fflush(stdout);
    if (row_->input.count > std::size_t{1} << 28) psort::release_memory();
    outcomes_.clear();
    input_.reset();
    row_ = nullptr;
  }

  bool all_right() const { return all_right_; }

 private:
  void start_row(const row& current) {
    finish_row();
    row_ = &current;
    input_ = std::make_unique<workload>(current.input);
    if (current.shape != nullptr) input_->reshape(current.shape);
    const runner oracle = current.contenders.front().prepare(*input_);
    if (current.input.flow != motion::none) {
      expected_ = time_motion(*input_, oracle).fingerprint;
    } else {
      time_once(*input_, oracle, current.contenders.front());
      expected_ = input_->fingerprint(false);
      expected_keys_ = input_->fingerprint(true);
    }
  }

  outcome time_and_check(const contender& entrant) {
    const runner sort = entrant.prepare(*input_);
    const bool sorts = entrant.role != standing::no_sort;
    const bool keys_only = entrant.role == standing::unstable;
    outcome result =
        sorts && row_->input.flow != motion::none ? time_motion(*input_, sort) : time_median(*input_, sort, entrant);
    result.right = !sorts || result.fingerprint == (keys_only ? expected_keys_ : expected_);
    return result;
  }

  const row* row_ = nullptr;
  std::unique_ptr<workload> input_;
  u64 expected_ = 0;
  u64 expected_keys_ = 0;
  std::vector<std::pair<const contender*, outcome>> outcomes_;
  bool all_right_ = true;
  bool psort_ran_ = false;
};

}  // namespace

std::vector<row> all_rows() {
  std::vector<row> rows;
  add_array_rows(rows);
  add_time_step_rows(rows);
  add_kernel_rows(rows);
  add_key_form_rows(rows);
  add_segment_rows(rows);
  add_fold_rows(rows);
  add_matrix_rows(rows);
  add_sorted_rows(rows);
  add_selection_rows(rows);
  add_comparator_rows(rows);
  add_sharing_rows(rows);
  return rows;
}

bool has_gpu() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0) return true;
  std::puts("skipped: the benchmarks need a GPU");
  return false;
}

int run(const std::vector<row>& rows, int argc, char** argv) try {
  referee judge;
  for (const row* current : rows_asked_for(rows, argc, argv)) {
    for (const contender& entrant : current->contenders) {
      add_benchmark(current->name + "/" + entrant.name, [&, current](benchmark::State& state) {
        const outcome result = judge.measure(*current, entrant);
        state.SetIterationTime(result.microseconds * 1e-6);
        if (!result.right) state.SkipWithError("wrong result");
      });
    }
  }
  std::puts("Microseconds; the ratio is the fastest peer's time over psort's.");
  run_benchmarks();
  judge.finish_row();
  return judge.all_right() ? 0 : 1;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}

}  // namespace bench
