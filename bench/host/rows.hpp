// The rows of the host benchmark.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace bench {

struct host_timing {
  double milliseconds;
  bool right;
};

struct host_contender {
  std::string name;
  bool is_peer;  // The ratio is the fastest peer's time over that of the contender named psort.
  std::function<host_timing()> measure;
};

struct host_row {
  std::string name;
  std::function<std::vector<host_contender>()> prepare;  // Makes the input, which lasts as long as the contenders.
};

std::vector<host_row> host_rows();

void add_time_steps(std::vector<host_row>& rows);

}  // namespace bench
