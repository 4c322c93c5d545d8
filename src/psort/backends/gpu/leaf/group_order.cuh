// The policies seq, warp and block, called from host code. In this kernel, one group of threads finds the order of each
// segment.
#pragma once

#include <psort/backends/gpu/block/groups.cuh>
#include <psort/backends/gpu/merge/order_task.hpp>
#include <psort/backends/group/sort.hpp>

namespace psort::detail::gpu {

// Reads keys through the indices that are being sorted. Source must have what a group's reader needs, and load(i) for a
// flat index. An index takes one or two words of `storage`.
template <class Source>
struct order_reader : Source {
  static constexpr bool direct = false;
  static constexpr bool invertible = false;

  span<u32, 2, space::device> storage;

  PSORT_DEVICE auto load(std::size_t i) const {
    const u32* index = storage.address(i);
    return Source::load(storage.extent[1] == 1 ? u64{index[0]} : u64{index[1]} << 32 | index[0]);
  }
};

template <scope Who>
PSORT_DEVICE auto launched_group([[maybe_unused]] u32 threads) {
  if constexpr (Who == scope::thread) {
    return group::one_thread{};
  } else if constexpr (Who == scope::warp) {
    return group::warp_lanes<0>(threads);
  } else {
    return group::whole_block<0>{};
  }
}

template <scope Who, class Algorithm, class Source>
PSORT_KERNEL(Who == scope::block ? 1024 : 128)
void find_group_order(Source source, guard allowed, integer_view order, u32* spare, u32 threads) {
  if (allowed.blocks()) return;
  const auto members = launched_group<Who>(threads);
  const auto words = static_cast<std::size_t>(order.bytes) / sizeof(u32);
  for (u64 s = grid_rank() / threads; s < allowed.parts.count; s += grid_threads() / threads) {
    const range part = allowed.parts.at(s);
    for (u64 i = part.first + members.rank(); i < part.last; i += threads) order.store(i, i);
    members.sync();
    auto* indices = reinterpret_cast<u32*>(order.place.address(part.first));
    const order_reader<Source> reader{source, {indices, {part.size(), words}, {static_cast<std::ptrdiff_t>(words), 1}}};
    Algorithm::template sort<unbounded>(members, scratch{spare + 2 * part.first, 2 * part.size() * sizeof(u32)},
                                        reader);
  }
}

template <scope Who, class Algorithm = group::compact_algorithm, class Source>
void launch_group_order(const Source& source, const order_task& task) {
  const auto threads = static_cast<u32>(task.method.threads);
  const u64 wanted = task.allowed.parts.count * threads;
  const u32 block = Who == scope::block ? threads : static_cast<u32>(smaller(wanted, 128));
  task.launch(find_group_order<Who, Algorithm, Source>, task.launch.cover(wanted, block), source, task.allowed,
              task.order, reinterpret_cast<u32*>(task.spare), threads);
}

}  // namespace psort::detail::gpu
