// Shared memory decides the size of the blocks. The lengths at which a method starts to pay grow with the processors,
// which share the work while the cost of a launch stays the same. Those that keep data in L2 grow with that cache.
#include <cstdlib>
#include <psort/backends/gpu/plan/device_tuning.hpp>
#include <psort/error.hpp>
#include <string>
#include <utility>

namespace psort::detail::gpu {
namespace {

constexpr std::size_t kib = 1024;
constexpr std::size_t mib = 1024 * kib;
constexpr device_size measured{132, 227 * kib, 50 * mib};  // The H100, for which `tuning` has its defaults.

constexpr std::pair<std::string_view, device_size> known_devices[] = {
    {"sm_75", {40, 64 * kib, 4 * mib}},       // T4
    {"sm_80", {108, 163 * kib, 40 * mib}},    // A100
    {"sm_86", {84, 99 * kib, 6 * mib}},       // A40
    {"sm_89", {142, 99 * kib, 96 * mib}},     // L40
    {"sm_90", measured},                      // H100
    {"sm_100", {148, 227 * kib, 126 * mib}},  // B200
    {"sm_120", {170, 99 * kib, 96 * mib}},    // RTX 5090
    {"gfx90a", {110, 64 * kib, 8 * mib}},     // One half of an MI250X
    {"gfx942", {304, 64 * kib, 4 * mib}},     // MI300X, whose chips each have their own L2
};

tuning fitted_to(const device_size& size) {
  tuning limits;
  limits.shared_bytes = size.shared_bytes_per_block - reserved_shared_bytes;
  limits.pass_bytes = limits.shared_bytes;

  // A larger GPU keeps these, since it is not known to gain.
  const auto processors = static_cast<u64>(smaller(size.processors, measured.processors));
  for (u64* length :
       {&limits.least_for_unstable, &limits.least_to_narrow, &limits.least_for_dense, &limits.least_for_tables,
        &limits.least_for_threshold, &limits.least_weight_to_split, &limits.most_tile_searches}) {
    *length = *length * larger(processors, measured.processors / 4) / measured.processors;
  }
  // Leaves are half as long where a block of the sample sort has no room for 512 threads.
  if (limits.shared_bytes < 90 * kib) limits.least_for_prefix /= 2;
  // The work of the rank sort grows with the square of the length.
  if (processors < measured.processors * 3 / 4) limits.longest_rank_sort = 32768;

  const auto by_cache = [&](u64 amount) { return amount * size.cache_bytes / measured.cache_bytes; };
  limits.cached_bytes = by_cache(limits.cached_bytes);
  limits.nearby_rows = static_cast<u32>(by_cache(limits.nearby_rows));
  limits.least_for_whole_elements = by_cache(limits.least_for_whole_elements);
  limits.longest_bare_radix = by_cache(limits.longest_bare_radix);
  return limits;
}

}  // namespace

device_size known_device(const char* operation, std::string_view architecture) {
  std::string names;
  for (const auto& [name, size] : known_devices) {
    if (name == architecture) return size;
    names += std::string(names.empty() ? "" : ", ").append(name);
  }
  throw_error(operation, "PSORT_TUNE_AS must be one of %s", names.c_str());
}

tuning tuning_for(const char* operation, device_size size) {
  if (const char* wanted = std::getenv("PSORT_TUNE_AS"); wanted != nullptr && *wanted != '\0') {
    const device_size other = known_device(operation, wanted);
    size = {smaller(size.processors, other.processors),
            smaller(size.shared_bytes_per_block, other.shared_bytes_per_block),
            smaller(size.cache_bytes, other.cache_bytes)};
  }
  return fitted_to(size);
}

}  // namespace psort::detail::gpu
