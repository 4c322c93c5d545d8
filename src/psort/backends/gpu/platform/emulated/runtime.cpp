// Devices and streams of the emulated GPU. All work is done when it is queued.
#include <cstring>
#include <psort/backends/gpu/plan/device_tuning.hpp>
#include <psort/backends/gpu/platform/emulated/machine.hpp>
#include <utility>

namespace psort::detail::gpu::platform {
namespace {

using emulated::around;
using emulated::selected_device;

thread_local std::vector<int> left_devices;
char the_event = 0;

constexpr tuning small_limits{.shared_bytes = 0,
                              .pass_bytes = 44 << 10,
                              .shortest_tile = 512,
                              .longest_leaf = 600,
                              .longest_rank_sort = 1200,
                              .longest_lone_chunk = 256,
                              .least_block_share = 512,
                              .most_unclassed = 20,
                              .least_for_unstable = 2000,
                              .least_to_narrow = 1000,
                              .least_for_dense = 500,
                              .least_for_tables = 1000,
                              .least_for_threshold = 1000,
                              .fold_round = 4,
                              .most_selecting_threads = 64,
                              .shortest_selection_piece = 500,
                              .most_selected_by_one_block = 100,
                              .selection_bytes = 100000,
                              .least_for_search_table = 500,
                              .most_grid_threads = 4096,
                              .least_weight_to_split = 40000,
                              .least_weight_for_near = 40000,
                              .least_for_three_passes = 5000,
                              .least_for_prefix = 30000,
                              .least_for_whole_elements = 2000,
                              .longest_bare_radix = 50000,
                              .most_ranked_outliers = 1000,
                              .merge_tile_bytes = 9 << 10,
                              .least_to_pack = 500,
                              .least_to_transpose = 2000,
                              .slab_bytes = 10000,
                              .most_checked_alone = 300,
                              .slice_bytes = 100000,
                              .cached_bytes = 10000,
                              .nearby_rows = 50,
                              .most_tile_searches = 40000};

}  // namespace

int current_device(const char*) { return selected_device; }
void enter_device(const char*, int device) { left_devices.push_back(std::exchange(selected_device, device)); }

void leave_device() noexcept {
  selected_device = left_devices.back();
  left_devices.pop_back();
}

device_facts describe_current_device(const char*) {
  constexpr bool is_amd = warp_size == 64;
  const int index = selected_device;
  if (index != emulated::wide_device)
    return {index, 3, std::size_t{is_amd ? 64 : 100} << 10, true, !is_amd, small_limits};
  const device_size size = known_device(nullptr, is_amd ? "gfx942" : "sm_90");
  tuning limits = tuning_for(nullptr, size);
  limits.longest_rank_sort = 9000;
  limits.least_weight_to_split = 2'000'000;
  return {index, 1, size.shared_bytes_per_block, true, !is_amd, limits};
}

void allow_all_shared_memory(const char*, const void*, const device_facts&) {}
int owner_of(const char*, const void*) { return around.owner; }
bool can_reach(const void*) { return around.has_peer_access; }

u64 capture_of(stream_handle) { return around.capture; }
void tie_to_graph(const char*, stream_handle, void* object, void (*drop)(void*)) {
  around.graph.emplace_back([=] { drop(object); });
}
int device_of(const char*, stream_handle) { return selected_device; }
u64 identity_of(stream_handle stream) {
  return scramble(around.stream_generation) ^ reinterpret_cast<std::uintptr_t>(stream);
}
void wait_for_stream(const char*, stream_handle) {}
void wait_for_device(const char*) {}

void* create_event(const char*) { return &the_event; }
void destroy_event(void*) noexcept {}
bool record(void*, stream_handle) noexcept { return true; }
bool has_happened(void*) { return !around.streams_are_busy; }
void wait_for_event(void*) {}
void queue_after(const char*, void*, stream_handle) {}

void copy(const char*, void* to, const void* from, std::size_t bytes, stream_handle) {
  if (bytes > 0) std::memcpy(to, from, bytes);
}

void copy_evenly_spaced(const char*, void* to, const void* from, std::size_t pitch, std::size_t bytes,
                        std::size_t count, stream_handle) {
  for (std::size_t i = 0; i < count; ++i)
    std::memcpy(static_cast<std::byte*>(to) + i * bytes, static_cast<const std::byte*>(from) + i * pitch, bytes);
}

void push_range(const char*) {}
void pop_range() {}

}  // namespace psort::detail::gpu::platform
