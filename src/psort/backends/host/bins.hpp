// The order of bins and their starts, by counting. The threads first scatter the indices into buckets of neighbouring
// bins, and then each counts out whole buckets. After a time step, a thread feeds only a few buckets at a time, so both
// steps stay in the cache however many elements have moved.
#pragma once

#include <psort/backends/host/team.hpp>
#include <psort/base/flat_view.hpp>

namespace psort::detail::host {

struct bins_task {
  integer_view bins;
  u32 count;
  u32 count_of_bins;
  integer_view starts;
  u32* order;
};

// With many more bins than elements, a radix sort and a search are faster.
constexpr bool suits_counting(std::size_t count, std::size_t bins) {
  return count >= 2048 && count < ~u32{0} && bins <= 8 * count && bins < std::size_t{1} << 27;
}

std::size_t counting_bytes(thread_team team, std::size_t count, std::size_t bins);

// Returns false, and has written nothing, if a bin is outside and `keeps_outside` is not set.
bool order_bins(thread_team team, const bins_task& task, bool keeps_outside, std::byte* memory);

}  // namespace psort::detail::host
