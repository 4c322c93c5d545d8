#include <algorithm>
#include <psort/backends/host/bins.hpp>
#include <psort/backends/host/memory.hpp>
#include <utility>

namespace psort::detail::host {
namespace {

// The last bucket has the elements that are outside.
struct buckets {
  u32 low_bits;
  u32 count;

  // A bucket should fit in the cache, and there should be few enough to scatter into.
  static buckets of(std::size_t elements, std::size_t bins) {
    const std::size_t wanted = std::clamp<std::size_t>(elements / 4096, 16, 2048);
    const auto low_bits = static_cast<u32>(bit_width(bins / wanted));
    return {low_bits, static_cast<u32>(bins >> low_bits) + 2};
  }

  std::size_t pitch() const { return aligned(count * sizeof(u32)) / sizeof(u32); }
  std::size_t low_pitch() const { return aligned(sizeof(u32) << low_bits) / sizeof(u32); }
};

// Calls `visit(i, bin, is_inside)` over a range.
template <class Visit>
void for_each_bin(const bins_task& task, std::size_t first, std::size_t last, Visit visit) {
  const auto read = [&]<class Stored>(Stored /*type*/) {
    const flat_view place = task.bins.place;
    const u64 limit =
        task.bins.is_signed ? smaller(u64{1} << (8 * sizeof(Stored) - 1), task.count_of_bins) : task.count_of_bins;
    for (std::size_t i = first; i < last; ++i) {
      const auto bin = load_bits<Stored>(place.data + static_cast<std::ptrdiff_t>(i) * place.stride);
      visit(static_cast<u32>(i), static_cast<u32>(bin), bin < limit);
    }
  };
  const int bytes = task.bins.bytes;
  bytes == 4 ? read(u32{}) : bytes == 8 ? read(u64{}) : bytes == 2 ? read(u16{}) : read(u8{});
}

}  // namespace

std::size_t counting_bytes(thread_team team, std::size_t count, std::size_t bins) {
  const buckets shape = buckets::of(count, bins);
  const std::size_t threads = team.sized_for(count).size();
  return aligned(count * sizeof(u32)) + aligned(count * sizeof(u16)) +
         ((threads + 1) * shape.pitch() + threads * shape.low_pitch()) * sizeof(u32);
}

bool order_bins(thread_team all, const bins_task& task, bool keeps_outside, std::byte* memory) {
  const thread_team team = all.sized_for(task.count);
  const buckets shape = buckets::of(task.count, task.count_of_bins);
  const u32 low_bits = shape.low_bits;
  const u32 outside = shape.count - 1;
  u32* sources = take<u32>(memory, task.count);
  u16* lows = take<u16>(memory, task.count);
  u32* places = take<u32>(memory, team.size() * shape.pitch());
  u32* firsts = take<u32>(memory, shape.pitch());
  u32* low_places = take<u32>(memory, team.size() * shape.low_pitch());
  const auto for_share = [&](std::size_t part, auto visit) {
    for_each_bin(task, team.start(part, task.count), team.start(part + 1, task.count), visit);
  };

  team.run(team.size(), [&](std::size_t part, int /*worker*/) {
    u32* own = std::fill_n(places + part * shape.pitch(), shape.count, 0) - shape.count;
    for_share(part, [=](u32 /*i*/, u32 bin, bool is_inside) { ++own[is_inside ? bin >> low_bits : outside]; });
  });
  u32 next = 0;
  for (u32 b = 0; b < shape.count; ++b) {
    firsts[b] = next;
    for (std::size_t part = 0; part < team.size(); ++part)
      next += std::exchange(places[part * shape.pitch() + b], next);
  }
  if (firsts[outside] < task.count && !keeps_outside) return false;

  team.run(team.size(), [&](std::size_t part, int /*worker*/) {
    for_share(part, [=, own = places + part * shape.pitch(), order = task.order](u32 i, u32 bin, bool is_inside) {
      const u32 place = own[is_inside ? bin >> low_bits : outside]++;
      (is_inside ? sources : order)[place] = i;
      lows[place] = static_cast<u16>(bin & ((1U << low_bits) - 1));
    });
  });
  // A task has the buckets that start in its share of the elements.
  const thread_team tasks{team.threads == 1 ? 1 : 4 * team.threads};
  team.run(tasks.size(), [&](std::size_t number, int worker) {
    const auto first_of = [&](std::size_t t) {
      const std::size_t start = t < tasks.size() ? tasks.start(t, firsts[outside]) : ~std::size_t{0};
      return partition_point(0U, outside, [&](u32 b) { return firsts[b] < start; });
    };
    u32* own = low_places + worker * shape.low_pitch();
    for (u32 b = first_of(number), last = first_of(number + 1); b < last; ++b) {
      const u32 bins = smaller(1U << low_bits, task.count_of_bins + 1 - (b << low_bits));
      const u32 end = firsts[b + 1];
      std::fill_n(own, bins, 0);
      for (u32 i = firsts[b]; i < end; ++i) ++own[lows[i]];
      for (u32 low = 0, place = firsts[b]; low < bins; ++low) {
        task.starts.store((b << low_bits) + low, place);
        place += std::exchange(own[low], place);
      }
      for (u32 i = firsts[b]; i < end; ++i) task.order[own[lows[i]]++] = sources[i];
    }
  });
  return true;
}

}  // namespace psort::detail::host
