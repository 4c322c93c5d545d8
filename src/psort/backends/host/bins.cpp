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

// Neighbours mostly add to one counter, and would each wait for the one before. So a range is walked as several
// strands at once, each with counters of its own. Calls `visit(strand, i)`.
constexpr u32 strands = 2;

template <class Visit>
void for_each_in_strands(u32 first, u32 last, Visit visit) {
  const u32 length = (last - first) / strands;
  for (u32 i = first; i < first + length; ++i) {
    for (u32 s = 0; s < strands; ++s) visit(s, i + s * length);
  }
  for (u32 i = first + strands * length; i < last; ++i) visit(strands - 1, i);
}

// Calls `visit(strand, i, bin, is_inside)` over a range.
template <class Visit>
void for_each_bin(const bins_task& task, u32 first, u32 last, Visit visit) {
  const auto read = [&]<class Stored>(Stored /*type*/) {
    const u64 limit =
        task.bins.is_signed ? smaller(u64{1} << (8 * sizeof(Stored) - 1), task.count_of_bins) : task.count_of_bins;
    for_each_in_strands(first, last, [=, place = task.bins.place](u32 strand, u32 i) {
      const auto bin = load_bits<Stored>(place.data + static_cast<std::ptrdiff_t>(i) * place.stride);
      visit(strand, i, static_cast<u32>(bin), bin < limit);
    });
  };
  const int bytes = task.bins.bytes;
  bytes == 4 ? read(u32{}) : bytes == 8 ? read(u64{}) : bytes == 2 ? read(u16{}) : read(u8{});
}

}  // namespace

std::size_t counting_bytes(thread_team team, std::size_t count, std::size_t bins) {
  const buckets shape = buckets::of(count, bins);
  const std::size_t threads = team.sized_for(count).size();
  return aligned(count * sizeof(u32)) + aligned(count * sizeof(u16)) +
         ((strands * threads + 1) * shape.pitch() + strands * threads * shape.low_pitch()) * sizeof(u32);
}

bool order_bins(thread_team all, const bins_task& task, bool keeps_outside, std::byte* memory) {
  const thread_team team = all.sized_for(task.count);
  const buckets shape = buckets::of(task.count, task.count_of_bins);
  const u32 low_bits = shape.low_bits;
  const u32 outside = shape.count - 1;
  u32* sources = take<u32>(memory, task.count);
  u16* lows = take<u16>(memory, task.count);
  const std::size_t pitch = shape.pitch();
  const std::size_t low_pitch = shape.low_pitch();
  u32* places = take<u32>(memory, strands * team.size() * pitch);
  u32* firsts = take<u32>(memory, pitch);
  u32* low_places = take<u32>(memory, strands * team.size() * low_pitch);
  const auto for_share = [&](std::size_t part, auto visit) {
    for_each_bin(task, team.start(part, task.count), team.start(part + 1, task.count), visit);
  };
  const auto is_refused = [&] { return firsts[outside] < task.count && !keeps_outside; };

  const auto count = [&](std::size_t part) {
    u32* own = places + strands * part * pitch;
    std::fill_n(own, strands * pitch, 0);
    for_share(part, [=](u32 s, u32 /*i*/, u32 bin, bool is_inside) {
      ++own[s * pitch + (is_inside ? bin >> low_bits : outside)];
    });
  };
  const auto sum_up = [&](std::size_t part) {
    for (u32 b = 0, next = 0; part == 0 && b < shape.count; ++b) {
      firsts[b] = next;
      for (std::size_t s = 0; s < strands * team.size(); ++s) next += std::exchange(places[s * pitch + b], next);
    }
  };
  const auto scatter = [&](std::size_t part) {
    if (is_refused()) return;
    for_share(part,
              [=, own = places + strands * part * pitch, order = task.order](u32 s, u32 i, u32 bin, bool is_inside) {
                const u32 place = own[s * pitch + (is_inside ? bin >> low_bits : outside)]++;
                (is_inside ? sources : order)[place] = i;
                lows[place] = static_cast<u16>(bin & ((1U << low_bits) - 1));
              });
  };
  // A thread has the buckets that start in its share of the elements.
  const auto count_out = [&](std::size_t part) {
    if (is_refused()) return;
    const auto first_of = [&](std::size_t p) {
      const std::size_t start = p < team.size() ? team.start(p, firsts[outside]) : ~std::size_t{0};
      return partition_point(0U, outside, [&](u32 b) { return firsts[b] < start; });
    };
    u32* own = low_places + strands * part * low_pitch;
    for (u32 b = first_of(part), last = first_of(part + 1); b < last; ++b) {
      const u32 bins = smaller(1U << low_bits, task.count_of_bins + 1 - (b << low_bits));
      std::fill_n(own, strands * low_pitch, 0);
      for_each_in_strands(firsts[b], firsts[b + 1], [=](u32 s, u32 i) { ++own[s * low_pitch + lows[i]]; });
      for (u32 low = 0, place = firsts[b]; low < bins; ++low) {
        task.starts.store((b << low_bits) + low, place);
        for (u32 s = 0; s < strands; ++s) place += std::exchange(own[s * low_pitch + low], place);
      }
      for_each_in_strands(firsts[b], firsts[b + 1], [=, order = task.order](u32 s, u32 i) {
        order[own[s * low_pitch + lows[i]]++] = sources[i];
      });
    }
  };
  in_steps(team, count, sum_up, scatter, count_out);
  return !is_refused();
}

}  // namespace psort::detail::host
