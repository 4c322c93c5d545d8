#include <cstring>
#include <numeric>
#include <psort/backends/host/gather.hpp>
#include <psort/backends/host/local_moves.hpp>
#include <psort/backends/host/memory.hpp>
#include <utility>

namespace psort::detail::host {
namespace {

// The stage and the tiles that it is filled from must stay in L2.
constexpr std::size_t tile_bytes = 64 << 10;

// A share of the places.
struct share {
  std::size_t first;
  std::size_t last;
  std::size_t tile;

  share(thread_team team, std::size_t part, std::size_t count, std::size_t reach)
      : first(team.start(part, count)), last(team.start(part + 1, count)), tile(reach) {}

  bool is_near(std::size_t place, u32 source) const {
    const auto within = [source](std::size_t low, std::size_t length) {
      return static_cast<u32>(source - low) < static_cast<u32>(length);
    };
    return static_cast<int>(within(first, last - first)) & static_cast<int>(within(place - tile, 2 * tile));
  }
};

bool seems_local(const u32* order, const share& all) {
  constexpr std::size_t samples = 64;
  std::size_t near = 0;
  for (std::size_t s = 0; s < samples; ++s) near += all.is_near(all.last / samples * s, order[all.last / samples * s]);
  return near >= samples * 3 / 4;
}

template <class At, class Bytes>
void gather_far(At at, const u32* sources, std::size_t first, std::size_t last, std::byte* saved, Bytes bytes) {
  constexpr std::size_t ahead = 32;  // So many reads are in flight.
  for (std::size_t k = first; k < last; ++k) {
    if (k + ahead < last) __builtin_prefetch(at(sources[k + ahead]));
    std::memcpy(saved + k * bytes, at(sources[k]), bytes);
  }
}

// It fetches the elements `ahead` places on, so that those that come from the next tile are in the cache too.
template <class At, class Bytes>
void gather_near(At at, const std::int16_t* shifts, std::size_t first, std::size_t last, std::size_t ahead,
                 std::byte* stage, Bytes bytes) {
  const std::size_t per_line = larger(64 / bytes, 1);
  const auto gather = [&](std::size_t i) { std::memcpy(stage + (i - first) * bytes, at(i + shifts[i]), bytes); };
  std::size_t line = first;
  for (; line + per_line <= last; line += per_line) {
    __builtin_prefetch(at(line + ahead), 1, 2);
    for (std::size_t i = 0; i < per_line; ++i) gather(line + i);
  }
  for (; line < last; ++line) gather(line);
}

}  // namespace

local_moves::local_moves(thread_team team, const u32* order, std::size_t count, std::size_t widest, std::byte* memory,
                         std::size_t bytes)
    : team_(team.sized_for(count, shortest)), count_(count) {
  if (count < shortest || count > 1U << 31 || widest == 0 || widest > tile_bytes / 64) return;
  // Moving everything once instead of twice does not make up for leaving most threads idle.
  if (2 * team_.threads < team.sized_for(count).threads) return;
  tile_ = tile_bytes / larger(widest, 4);
  if (!seems_local(order, {{}, 0, count, tile_})) return;
  const std::size_t shares = team_.size();
  const std::size_t fixed =
      aligned(count * sizeof(*shifts_)) + aligned((shares + 1) * sizeof(u32)) + shares * 2 * tile_bytes + 2 * alignment;
  if (fixed > bytes) return;
  auto* shifts = take<std::int16_t>(memory, count);
  first_far_ = take<u32>(memory, shares + 1);
  stages_ = take(memory, shares * 2 * tile_bytes);

  first_far_[0] = 0;
  team_.run(shares, [&](std::size_t part, int /*worker*/) {
    const share own(team_, part, count, tile_);
    u32 near = 0;
    for (std::size_t i = own.first; i < own.last; ++i) {
      const bool is_near = own.is_near(i, order[i]);
      shifts[i] = static_cast<std::int16_t>(is_near ? order[i] - static_cast<u32>(i) : 0);
      near += is_near ? 1 : 0;
    }
    first_far_[part + 1] = static_cast<u32>(own.last - own.first) - near;
  });
  std::partial_sum(first_far_, first_far_ + shares + 1, first_far_);
  if (fixed + first_far_[shares] * (2 * sizeof(u32) + widest) > bytes) return;
  far_ = take<u32>(memory, first_far_[shares]);
  far_sources_ = take<u32>(memory, first_far_[shares]);
  saved_ = memory;
  team_.run(shares, [&](std::size_t part, int /*worker*/) {
    const share own(team_, part, count, tile_);
    // It writes every place and advances past the far ones, which needs no branch.
    for (std::size_t i = own.first, next = first_far_[part], end = first_far_[part + 1]; next < end; ++i) {
      far_[next] = static_cast<u32>(i);
      next += own.is_near(i, order[i]) ? 0 : 1;
    }
    for (std::size_t k = first_far_[part]; k < first_far_[part + 1]; ++k) far_sources_[k] = order[far_[k]];
  });
  shifts_ = shifts;
}

template <class Addresses, class Bytes>
void local_moves::apply_to(const flat_view& array, Addresses at, Bytes bytes) const {
  const auto save_far = [&](std::size_t part) {
    gather_far(at, far_sources_, first_far_[part], first_far_[part + 1], saved_, bytes);
  };
  const auto move_tiles = [&](std::size_t part) {
    const share own(team_, part, count_, tile_);
    std::byte* stage = stages_ + part * 2 * tile_bytes;
    std::byte* waiting = stage + tile_bytes;
    std::size_t written = own.first;
    std::size_t k = first_far_[part];
    for (std::size_t first = own.first; first < own.last; first += tile_) {
      const std::size_t last = smaller(first + tile_, own.last);
      gather_near(at, shifts_, first, last, smaller(tile_ + 256, own.last - last), stage, bytes);
      for (; k < first_far_[part + 1] && far_[k] < last; ++k)
        std::memcpy(stage + (far_[k] - first) * bytes, saved_ + k * bytes, bytes);
      spread(waiting, std::exchange(written, first), first, array, bytes);
      std::swap(stage, waiting);
    }
    spread(waiting, written, own.last, array, bytes);
  };
  if (team_.threads > 1) return in_steps(team_, save_far, move_tiles);
  save_far(0);
  move_tiles(0);
}

void local_moves::apply(const flat_view& array, std::size_t bytes) const {
  PSORT_ASSERT(is_planned() && bytes * tile_ <= tile_bytes);
  with_size(bytes, [&](auto size) { with_addresses([&](auto at) { apply_to(array, at, size); }, array); });
}

}  // namespace psort::detail::host
