// Brings a list of ranges into L2 in small bursts, which a loop that only computes can place between its steps. The
// hardware does not foresee the many short streams of a merge, and a long burst would wait for memory as a read does.
#pragma once

#include <cstddef>
#include <psort/base/flat_view.hpp>

namespace psort::detail::host {

class prefetcher {
 public:
  void clear() { left_ = 0; }

  // It ignores rows that lie far apart, and ranges for which it has no room.
  void add(const raw_array& array, range rows) {
    rows.last = smaller(rows.last, array.extent[0]);
    if (left_ == std::size(ranges_) || rows.first >= rows.last || array.stride[0] <= 0 || array.stride[0] > line)
      return;
    ranges_[left_++] = {array.address(rows.first), static_cast<std::ptrdiff_t>(rows.size()) * array.stride[0], 0};
  }

  void fetch_burst() {
    if (left_ == 0) return;
    byte_range& open = ranges_[left_ - 1];
    const std::ptrdiff_t end = smaller(open.done + burst, open.size);
    for (std::ptrdiff_t offset = open.done; offset < end; offset += line) __builtin_prefetch(open.data + offset, 0, 2);
    open.done = end;
    if (end == open.size) --left_;
  }

 private:
  static constexpr std::ptrdiff_t line = 64;
  static constexpr std::ptrdiff_t burst = 8 * line;

  struct byte_range {
    const std::byte* data;
    std::ptrdiff_t size;
    std::ptrdiff_t done;
  };

  byte_range ranges_[256];
  std::size_t left_ = 0;
};

}  // namespace psort::detail::host
