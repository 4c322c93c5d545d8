// The compiled radix sort, for contiguous built-in keys with a payload of 0, 4 or 8 bytes.
#pragma once

#include <cstddef>
#include <psort/backends/host/team.hpp>
#include <psort/detail/key_type.hpp>

namespace psort::detail::host {

struct radix_task {
  key_format format;
  std::size_t count;
  void* keys;
  void* payloads;
  std::size_t payload_bytes;
};

// Besides a second copy of the keys and the payloads.
constexpr std::size_t radix_counter_bytes(const team& crew, std::size_t count) {
  return crew.threads == 1 || count < 2 * least_share ? 0 : (crew.size() + 1) * 4160;
}

// Stable, and in place.
void radix_sort(team crew, const radix_task& task, std::byte* memory);

}  // namespace psort::detail::host
