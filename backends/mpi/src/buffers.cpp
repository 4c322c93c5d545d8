#include "buffers.hpp"

#include <psort/base/arena.hpp>
#include <psort/base/dense.hpp>

namespace psort::detail::mpi {
namespace {

raw_array take_like(arena& memory, raw_array array, std::size_t more_rows) {
  array.data = memory.take((array.extent[0] + more_rows) * row_bytes(array));
  return row_major(array);
}

}  // namespace

buffers::buffers(const sort_request& wanted, const local_work& local, std::span<const argument> arguments,
                 std::size_t probes)
    : outgoing(arguments.size()), incoming(arguments.size()), on_host(arguments.size()) {
  const std::size_t sort_bytes = local.sort_bytes();
  const bool sends_from_device = wanted.on_device && wanted.cuda_aware;
  const auto lay_out = [&](arena& host_side, arena& device_side) {
    arena& wire = sends_from_device ? device_side : host_side;
    for (std::size_t a = 0; a < arguments.size(); ++a) {
      const argument& item = arguments[a];
      if (!sends_from_device || item.purpose != role::value)
        on_host[a] = take_like(host_side, item.array, is_key(item.purpose) ? probes : 0);
      outgoing[a] = sends_from_device ? take_like(wire, item.array, 0) : on_host[a];
      incoming[a] = take_like(wire, item.array, 0);
    }
  };
  arena host_side;
  arena device_side;
  lay_out(host_side, device_side);
  admit(wanted.operation, wanted.memory, sort_bytes);
  const std::size_t own_sort_bytes = wanted.memory.has_scratch ? 0 : sort_bytes;

  if (!wanted.on_device) {
    const std::size_t bytes = host::memory::with_margin(larger(host_side.bytes(), own_sort_bytes));
    for_sorts = {host_.emplace(wanted.operation, memory_source{}, bytes).data(), sort_bytes};
    host_side = arena(host_->data());
  } else {
    on_device_ = {wanted.operation, wanted.where, {.exportable = sends_from_device}, arguments};
    device_ = local.make_staging(on_device_, larger(device_side.bytes(), own_sort_bytes), host_side.bytes());
    for_sorts = {device_->on_device, sort_bytes};
    host_side = arena(device_->pinned);
    device_side = arena(device_->on_device);
  }
  if (wanted.memory.has_scratch) for_sorts = wanted.memory.given;
  lay_out(host_side, device_side);
}

void buffers::copy(const raw_array& from, const raw_array& to) const {
  if (from.elements() == 0 || from.data == to.data) return;
  device_ ? device_->copy(from, to) : copy_on_host(from, to);
}

void buffers::wait() const {
  if (device_) device_->wait();
}

}  // namespace psort::detail::mpi
