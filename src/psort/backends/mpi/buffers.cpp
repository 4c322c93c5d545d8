#include <cstring>
#include <psort/backends/mpi/buffers.hpp>
#include <psort/backends/mpi/shares.hpp>
#include <psort/base/dense.hpp>
#include <psort/base/shortage.hpp>
#include <psort/operations/step.hpp>

namespace psort::detail::mpi {
namespace {

// The array has an address even while the call only finds its size, since the queries of the local steps need one.
raw_array take_like(arena& memory, raw_array array, std::size_t rows) {
  array.extent[0] = rows;
  array.data = take_span<std::byte>(memory, rows * row_bytes(array)).data;
  return row_major(array);
}

std::span<u64> take_offsets(arena& memory, std::size_t runs) {
  return {take_span<u64>(memory, runs + 1).data, runs + 1};
}

// What is taken here is free again for the arrays that follow.
void take_scratch(arena& memory, memory_source& step) {
  const std::size_t mark = memory.mark();
  step.has_scratch = step.is_step = true;
  step.given.data = memory.take(step.given.bytes);
  memory.rewind(mark);
}

}  // namespace

void lay_out_sorted(arena& memory, std::span<const argument> arguments, std::span<raw_array> sorted) {
  const std::size_t length = input_of(arguments[0]).extent[0];
  for (std::size_t a = 0; a < arguments.size(); ++a) {
    const raw_array& target = arguments[a].array;
    sorted[a] = length <= target.extent[0] ? target.slice(0, length) : take_like(memory, target, length);
  }
}

buffers::buffers(const sort_request& wanted, const local_work& local, std::span<const argument> arguments,
                 std::size_t ranks, std::size_t probe_count) {
  for (auto* arrays : {&sorted, &outgoing, &runs, &targets, &probes}) arrays->resize(arguments.size());
  memory_source fitting;
  const auto attempt = [&] { take_all(wanted, local, arguments, ranks, probe_count, fitting.room); };
  wanted.on_device ? run_fitting(fitting, attempt) : attempt();
}

void buffers::take_all(const sort_request& wanted, const local_work& local, std::span<const argument> arguments,
                       std::size_t ranks, std::size_t probe_count, std::size_t room) {
  for_sort = for_search = for_merge = for_targets = {};
  arena host_side;
  arena device_side;
  const auto lay_out_on = [&](std::byte* host_block, std::byte* device_block) {
    host_side = arena(host_block);
    device_side = arena(device_block);
    lay_out(wanted, arguments, smaller(ranks, wanted.most_merged), probe_count, host_side,
            wanted.on_device ? device_side : host_side);
  };

  lay_out_on(nullptr, nullptr);
  const std::size_t left = room - smaller(room, device_side.bytes());
  const auto query = [&](memory_source& step, std::size_t cap = ~std::size_t{0}) {
    return memory_source{.query = &step.given.bytes, .room = smaller(left, cap)};
  };
  local.sort(sorted.data(), query(for_sort, memory_cap(wanted.memory)));
  admit(wanted.operation, wanted.memory, for_sort.given.bytes);
  if (ranks > 1) local.find_bounds(sorted.data(), probes.data(), lower_bounds, upper_bounds, query(for_search));
  if (ranks > 1) local.merge(offsets_for_merge, runs.data(), targets.data(), query(for_merge));
  if (ranks > 1 && !wanted.on_device) local.merge_in_place(offsets_in_place, targets.data(), query(for_targets));
  if (ranks > wanted.most_merged) local.sort(targets.data(), query(for_targets));
  lay_out_on(nullptr, nullptr);

  if (wanted.on_device) {
    // MPI may be unable to map the memory of the application's allocator.
    const allocator_reference allocator = wanted.cuda_aware ? allocator_reference{} : wanted.memory.allocator;
    on_device_ = {wanted.operation,
                  wanted.where,
                  {.exportable = wanted.cuda_aware, .allocator = allocator, .room = room},
                  arguments};
    device_ = local.make_staging(on_device_, device_side.bytes(), host_side.bytes());
    lay_out_on(device_->pinned, device_->on_device);
  } else {
    host_.emplace(wanted.operation, memory_source{.allocator = wanted.memory.allocator},
                  host::memory::with_margin(host_side.bytes()));
    lay_out_on(host_->data(), nullptr);
  }
}

// For host data, the two sides are one.
void buffers::lay_out(const sort_request& wanted, std::span<const argument> arguments, std::size_t most_runs,
                      std::size_t probe_count, arena& host_side, arena& data_side) {
  lay_out_sorted(data_side, arguments, sorted);
  offsets = take_offsets(host_side, most_runs);
  offsets_for_merge = wanted.on_device ? take_offsets(data_side, most_runs) : offsets;
  offsets_in_place = take_offsets(host_side, smaller(most_runs + 1, wanted.most_merged));
  lower_bounds = take_offsets(host_side, probe_count).first(probe_count);
  upper_bounds = take_offsets(host_side, probe_count).first(probe_count);
  if (wanted.memory.has_scratch) {
    for_sort = {.has_scratch = true, .given = wanted.memory.given, .is_step = true};
  } else {
    take_scratch(data_side, for_sort);
  }
  take_scratch(data_side, for_search);
  take_scratch(data_side, for_targets);

  const bool is_staged = wanted.on_device && !wanted.cuda_aware;
  std::size_t piece_bytes = wanted.piece_bytes;
  for (const argument& item : arguments) piece_bytes = larger(piece_bytes, row_bytes(item.array));
  for (std::span<std::byte>& piece : std::span(pieces).first(wanted.on_device ? 4 : 0))
    piece = {take_span<std::byte>(host_side, piece_bytes).data, piece_bytes};
  for (std::size_t a = 0; a < arguments.size(); ++a) {
    const role purpose = arguments[a].purpose;
    const raw_array& target = targets[a] = arguments[a].array;
    const std::size_t length = sorted[a].extent[0];
    if (is_key(purpose)) probes[a] = take_like(host_side, target, probe_count);
    // MPI may be unable to map the caller's device memory.
    const bool is_sent_as_it_is = is_staged || (!wanted.on_device && is_row_major(sorted[a]));
    outgoing[a] = is_sent_as_it_is ? sorted[a] : take_like(data_side, target, length);
    runs[a] = take_like(data_side, target, target.extent[0]);
  }
  take_scratch(data_side, for_merge);
}

void buffers::copy(const raw_array& from, const raw_array& to) const {
  if (from.elements() == 0 || from.data == to.data) return;
  if (device_) return device_->copy(from, to);
  if (!is_row_major(from) || !is_row_major(to)) return copy_on_host(from, to);
  std::memmove(to.data, from.data, from.elements() * from.element_bytes);
}

void buffers::wait() const {
  if (device_) device_->wait();
}

}  // namespace psort::detail::mpi
