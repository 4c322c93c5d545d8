// The tuning of a device, from its size.
#pragma once

#include <cstddef>
#include <psort/backends/gpu/plan/tuning.hpp>
#include <string_view>

namespace psort::detail::gpu {

struct device_size {
  int processors;
  std::size_t shared_bytes_per_block;
  std::size_t cache_bytes;  // Of L2.
};

// The size of a common GPU of an architecture such as "sm_80". It throws if the architecture is unknown.
device_size known_device(const char* operation, std::string_view architecture);

// If the environment variable PSORT_TUNE_AS names an architecture, the device is taken to be no larger than that one's.
tuning tuning_for(const char* operation, device_size size);

}  // namespace psort::detail::gpu
