// In turn r, each bin of a group that has more than r elements gives one. A team of warps deals out a batch of as many
// turns as a warp has lanes. Each warp has a range of the group's bins, a lane stands for one of those, and lane r also
// holds where the next element of turn r goes.
//
// Each group has a team. Each stretch of the order that lies wholly within a group adds another, which shares the
// batches.
#include <psort/backends/gpu/move/interleave.hpp>
#include <psort/backends/gpu/search/starts.cuh>

namespace psort::detail::gpu {
namespace {

constexpr u32 threads = 256;
constexpr u32 warps = threads / warp_size;
constexpr u64 stretch = 8192;

struct share {
  range bins = {0, 0};  // Of this warp.
  u64 first_place = 0;
  u64 number = 0;
  u64 shares = 1;
};

PSORT_DEVICE share share_of(const interleaving& task, u64 count, u64 item, u32 member, u32 members) {
  const u64 groups = task.groups();
  if (item >= groups + count / stretch) return {};
  const u64 own = (item - groups) * stretch;
  const auto ends_before = [&](u64 g, u32 /*side*/) { return task.starts.load(task.bins_of(g).last) <= own; };
  const u64 g = item < groups ? item : search_by_halves(groups, ends_before).first;
  if (g == groups) return {};
  const range bins = task.bins_of(g);
  const range places{task.starts.load(bins.first), task.starts.load(bins.last)};
  const u64 first_stretch = divide_up(places.first, stretch);
  const u64 stretches = larger(places.last / stretch, first_stretch) - first_stretch;
  if (item >= groups && item - groups - first_stretch >= stretches) return {};
  const u64 each = round_up(divide_up(bins.size(), members), warp_size);
  return {{smaller(bins.first + member * each, bins.last), smaller(bins.first + (member + 1) * each, bins.last)},
          places.first,
          item < groups ? 0 : item - groups - first_stretch + 1,
          stretches + 1};
}

// Calls `visit(first, turns, most)` for each row of bins: where this lane's bin stands at `turn`, how many elements it
// has for the batch, and the most that any lane has. Returns this lane's elements of earlier turns.
template <class Visit>
PSORT_DEVICE u64 for_each_row(const interleaving& task, range bins, u64 turn, Visit visit) {
  u64 earlier = 0;
  for (u64 row = bins.first; row < bins.last; row += warp_size) {
    const u64 first = task.starts.load(smaller(row + lane_rank(), bins.last));
    const u64 size = task.starts.load(smaller(row + lane_rank() + 1, bins.last)) - first;
    const auto turns = static_cast<u32>(smaller(size - smaller(size, turn), warp_size));
    earlier += smaller(size, turn);
    visit(first + turn, turns, warp_max(turns));
  }
  return earlier;
}

template <class Index>
PSORT_DEVICE void deal_out(const interleaving& task, range bins, u64 turn, Index next) {
  constexpr u32 batch = 8;  // Loads in flight.
  const auto* plain = in_global<const Index>(task.plain.place.data);
  auto* order = in_global<Index>(task.order.place.data);
  for_each_row(task, bins, turn, [&](u64 first, u32 turns, u32 most) {
    for (u32 r = 0; r < most; r += batch) {
      Index held[batch];
      PSORT_UNROLL
      for (u32 k = 0; k < batch; ++k) held[k] = r + k < turns ? plain[first + r + k] : 0;
      PSORT_UNROLL
      for (u32 k = 0; k < batch; ++k) {
        const lane_mask giving = ballot(r + k < turns);
        const Index place = shuffle_from(next, r + k) + count_bits(giving & lanes_below(lane_rank()));
        if (r + k < turns) order[place] = held[k];
        if (lane_rank() == r + k) next += count_bits(giving);
      }
    }
  });
}

template <class Index>
PSORT_KERNEL(threads, up_to_blocks(4))
void interleave_kernel(PSORT_GRID_CONSTANT interleaving task, u64 count, guard allowed, u32 members) {
  await_previous_kernel();
  PSORT_SHARED(in_turn, Index[warps][warp_size]);
  PSORT_SHARED(before_batch, Index[warps]);
  if (allowed.blocks()) return;
  const u32 warp = thread_rank() / warp_size;
  const u32 teams = warps / members;
  for (u64 items = u64{block_index()} * teams; items < task.groups() + count / stretch;
       items += u64{grid_blocks()} * teams) {
    const share own = share_of(task, count, items + warp / members, warp % members, members);
    for (u64 turn = own.number * warp_size;; turn += own.shares * warp_size) {
      Index given = 0;
      const u64 earlier = for_each_row(task, own.bins, turn, [&](u64 /*first*/, u32 turns, u32 most) {
        for (u32 r = 0; r < most; ++r) {
          const u32 giving = count_bits(ballot(r < turns));
          given += lane_rank() == r ? giving : 0;
        }
      });
      in_turn[warp][lane_rank()] = given;
      if (const Index sum = warp_sum(static_cast<Index>(earlier)); lane_rank() == 0) before_batch[warp] = sum;
      const bool may_go_on = sync_block_any(lane_rank() + 1 == warp_size && given > 0);
      auto next = static_cast<Index>(own.first_place);
      Index total = 0;
      for (u32 w = warp - warp % members; w < warp - warp % members + members; ++w) {
        next += before_batch[w] + (w < warp ? in_turn[w][lane_rank()] : 0);
        total += in_turn[w][lane_rank()];
      }
      sync_block();
      deal_out(task, own.bins, turn, next + warp_inclusive_sum(total) - total);
      if (!may_go_on) break;
    }
  }
  for (u64 i = task.starts.load(task.bins) + grid_rank(); i < count; i += grid_threads())
    in_global<Index>(task.order.place.data)[i] = in_global<const Index>(task.plain.place.data)[i];
}

}  // namespace

void interleave(const launcher& launch, const interleaving& task, u64 count, const guard& allowed) {
  const auto members = static_cast<u32>(
      power_of_two_at_most(smaller(divide_up(smaller(task.group, larger(task.bins, 1)), warp_size), warps)));
  launch(task.order.bytes == sizeof(u32) ? interleave_kernel<u32> : interleave_kernel<u64>,
         launch.cover((task.groups() + count / stretch + 1) * members * warp_size, threads), task, count, allowed,
         members);
}

}  // namespace psort::detail::gpu
