// Rows of contenders on one input. Each contender is one Google Benchmark, named <row>/<contender>.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "workload.hpp"

namespace bench {

// Queues one sort of the workload. Whatever it needs beforehand, it owns.
using runner = std::function<void()>;

enum class standing : std::uint8_t {
  psort,
  peer,      // The fastest peer is what psort's ratio is taken against.
  other,     // Only shown.
  unstable,  // Only shown, and only its keys are checked.
  no_sort,   // This is other work, whose time is shown for scale. Nothing is checked.
};

struct contender {
  std::string name;
  standing role;
  std::function<runner(workload&)> prepare;
  // Runs the sort once, and returns the microseconds. Without it, the time is until the device is idle.
  std::function<double(workload&, const runner&)> time = {};
};

// Every contender's result must equal the first one's, which is a stable sort that is not psort's.
struct row {
  std::string name;
  description input;
  std::vector<contender> contenders;
  // If it is set, it changes the arrays once, and they are the input from then on.
  void (*shape)(workload&) = nullptr;
};

inline row shaped_row(std::string name, description input, void (*shape)(workload&),
                      std::vector<contender> contenders) {
  return {std::move(name), std::move(input), std::move(contenders), shape};
}

void add_array_rows(std::vector<row>& rows);
void add_time_step_rows(std::vector<row>& rows);
void add_key_form_rows(std::vector<row>& rows);
void add_segment_rows(std::vector<row>& rows);
void add_fold_rows(std::vector<row>& rows);
void add_matrix_rows(std::vector<row>& rows);
void add_sorted_rows(std::vector<row>& rows);
void add_selection_rows(std::vector<row>& rows);
void add_comparator_rows(std::vector<row>& rows);
void add_kernel_rows(std::vector<row>& rows);
// These take their inputs and calls from rows that have been added already.
void add_sharing_rows(std::vector<row>& rows);

// The rows that need no Kokkos.
std::vector<row> all_rows();

bool has_gpu();

// Runs the rows that the command line names, prints a line of ratios for each, and returns the exit status.
int run(const std::vector<row>& rows, int argc, char** argv);

}  // namespace bench
