// The compiled radix sort, for contiguous built-in keys with a payload of 0, 4 or 8 bytes.
#pragma once

#include <cstddef>
#include <psort/backends/host/team.hpp>
#include <psort/base/key_type.hpp>

namespace psort::detail::host {

struct radix_task {
  key_format format;
  std::size_t count;
  void* keys;
  void* payloads;
  std::size_t payload_bytes;
};

// Returns the memory that the sort needs besides a second copy of the keys and the payloads.
constexpr std::size_t radix_counter_bytes(const thread_team& team, std::size_t count) {
  return team.threads == 1 || count < 2 * least_share ? 0 : (team.size() + 1) * 4160;
}

// The sort is stable, and leaves its result in the arrays of the task.
void radix_sort(thread_team team, const radix_task& task, std::byte* memory);

}  // namespace psort::detail::host
