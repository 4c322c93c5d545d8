#include <algorithm>
#include <cstring>
#include <psort/backends/mpi/splitters.hpp>

namespace psort::detail::mpi {
namespace {

constexpr int most_rounds = 100;  // Enough for far more than 2^64 keys.

}  // namespace

splitter_search::splitter_search(ranks& all, std::size_t parts, std::size_t key_bytes)
    : all_(all),
      probes_each_(probes_each(all)),
      part_count_(parts),
      record_words_(2 + divide_up(key_bytes, sizeof(u64))),
      windows_(all.count()),
      offsets_(all.count()),
      records_(probe_count(all) * record_words_),
      counts_(probe_count(all)),
      totals_(probe_count(all) + 1),
      cuts_(all.count() + 1) {
  open_.reserve(all.count());
  boundaries_.reserve(probe_count(all));
}

int splitter_search::run(std::span<const u64> starts, buffers& memory, const local_work& local) {
  parts_ = std::span(memory.sorted).first(part_count_);
  probes_ = std::span(memory.probes).first(part_count_);
  const u64 length = parts_[0].extent[0];
  std::ranges::fill(windows_, window{0, length, 0, starts.back()});
  int round = 0;
  for (; !settle(starts) && round < most_rounds; ++round) {
    draw_probes(round, memory);
    const std::size_t drawn = boundaries_.size();
    // The entry after the counts says how many ranks have failed.
    totals_[drawn] = 1;
    all_.attempt([&] {
      count_before_probes(memory, local);
      totals_[drawn] = 0;
    });
    std::copy_n(counts_.begin(), drawn, totals_.begin());
    all_.check(MPI_Allreduce(MPI_IN_PLACE, totals_.data(), static_cast<int>(drawn + 1), MPI_UINT64_T, MPI_SUM,
                             all_.communicator()));
    if (totals_[drawn] != 0) all_.agree();
    narrow(starts);
  }
  cuts_.back() = length;
  int found = open_.empty() && std::ranges::is_sorted(cuts_) ? 1 : 0;
  all_.check(MPI_Allreduce(MPI_IN_PLACE, &found, 1, MPI_INT, MPI_MIN, all_.communicator()));
  found_ = found == 1;
  return round;
}

// Lists the boundaries that are still open, and returns whether there are none.
bool splitter_search::settle(std::span<const u64> starts) {
  open_.clear();
  for (std::size_t r = 0; r < all_.count(); ++r) {
    const window& own = windows_[r];
    if (own.total_low != starts[r] && own.total_high != starts[r]) open_.push_back(r);
    cuts_[r] = own.total_low == starts[r] ? own.low : own.high;
  }
  return open_.empty();
}

// The windows of all ranks, end to end, are cut into equal strata, which tells each rank its share of the probes. It
// takes them at equal distances and gives their keys to the others. Each rank starts at a place of its own, since
// windows that are alike would otherwise all yield the same keys.
void splitter_search::draw_probes(int round, buffers& memory) {
  const auto size_of = [&](std::size_t b) {
    return windows_[open_[b]].high - smaller(windows_[open_[b]].low, windows_[open_[b]].high);
  };
  for (std::size_t b = 0; b < open_.size(); ++b) offsets_[b] = size_of(b);
  all_.check(MPI_Exscan(MPI_IN_PLACE, offsets_.data(), static_cast<int>(open_.size()), MPI_UINT64_T, MPI_SUM,
                        all_.communicator()));

  boundaries_.clear();
  std::size_t owned = 0;
  for (std::size_t b = 0; b < open_.size(); ++b) {
    const window& own = windows_[open_[b]];
    const u64 total = own.total_high - own.total_low;
    const u64 step = divide_up(total, probes_each_);
    const u64 offset = all_.own() == 0 ? 0 : offsets_[b];
    const std::size_t first = owned;
    const u64 seed = scramble(b + (u64{1} << 40) * round);
    for (u64 place = seed % step; place < total; place += step) {
      u64* own_record = record(boundaries_.size());
      std::fill_n(own_record, record_words_, 0);
      if (place - offset < size_of(b)) {
        own_record[0] = all_.own();
        counts_[owned++] = boundaries_.size();
      }
      boundaries_.push_back(open_[b]);
    }
    if (owned == first) continue;
    const u64 start = own.low + scramble(seed + all_.own() + 1) % (size_of(b) - (owned - first - 1) * step);
    for (std::size_t i = first; i < owned; ++i) record(counts_[i])[1] = start + (i - first) * step;
    for (std::size_t p = 0; p < part_count_; ++p) {
      raw_array spaced = parts_[p].slice(start, owned - first);
      spaced.stride[0] *= static_cast<std::ptrdiff_t>(step);
      all_.attempt([&] { memory.copy(spaced, probes_[p].slice(first, owned - first)); });
    }
  }
  all_.attempt([&] { memory.wait(); });
  share_probes(owned);
}

// This rank's probes lie at the front of their arrays, and counts_ has their numbers.
void splitter_search::share_probes(std::size_t owned) {
  const auto for_each_part = [&](std::size_t probe, const auto& copy) {
    auto* bytes = reinterpret_cast<std::byte*>(record(probe) + 2);
    for (const raw_array& part : probes_) {
      copy(part, bytes);
      bytes += part.element_bytes;
    }
  };
  for (std::size_t i = 0; i < owned; ++i) {
    for_each_part(counts_[i], [&](const raw_array& part, std::byte* bytes) {
      std::memcpy(bytes, part.address(i), part.element_bytes);
    });
  }
  all_.check(MPI_Allreduce(MPI_IN_PLACE, records_.data(), static_cast<int>(boundaries_.size() * record_words_),
                           MPI_UINT64_T, MPI_BOR, all_.communicator()));
  for (std::size_t probe = 0; probe < boundaries_.size(); ++probe) {
    for_each_part(probe, [&](const raw_array& part, const std::byte* bytes) {
      std::memcpy(part.address(probe), bytes, part.element_bytes);
    });
  }
}

void splitter_search::count_before_probes(buffers& memory, const local_work& local) {
  const std::size_t drawn = boundaries_.size();
  if (memory.is_on_device()) {
    for (raw_array& part : std::span(memory.probes).first(part_count_)) part.extent[0] = drawn;
    local.find_bounds(memory.sorted.data(), probes_.data(), memory.lower_bounds.first(drawn),
                      memory.upper_bounds.first(drawn), memory.for_search);
    memory.wait();
  }
  for (std::size_t probe = 0; probe < drawn; ++probe) {
    const window& own = windows_[boundaries_[probe]];
    const u64 owner = record(probe)[0];
    const auto is_before = [&](u64 i) {
      return all_.own() < owner ? !local.precedes(probes_.data(), probe, parts_.data(), i)
                                : local.precedes(parts_.data(), i, probes_.data(), probe);
    };
    const std::span<const u64> found = all_.own() < owner ? memory.upper_bounds : memory.lower_bounds;
    counts_[probe] = owner == all_.own()     ? record(probe)[1]
                     : memory.is_on_device() ? larger(own.low, smaller(found[probe], own.high))
                                             : partition_point(own.low, own.high, is_before);
  }
}

void splitter_search::narrow(std::span<const u64> starts) {
  for (std::size_t probe = 0; probe < boundaries_.size(); ++probe) {
    const std::size_t r = boundaries_[probe];
    window& own = windows_[r];
    const u64 before = totals_[probe];
    if (before < starts[r] && before >= own.total_low) {
      own.low = counts_[probe] + (record(probe)[0] == all_.own() ? 1 : 0);
      own.total_low = before + 1;
    } else if (before >= starts[r] && before < own.total_high) {
      own.high = counts_[probe];
      own.total_high = before;
    }
  }
}

}  // namespace psort::detail::mpi
