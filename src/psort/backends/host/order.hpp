// Sorts a list of indices by their keys, stably. The keys stay as they are, so a comparator that throws loses nothing.
//
// Built-in keys become codes, which the radix sort orders along with the indices. A code of more than 8 bytes is sorted
// by 8 at a time, from the lowest. Other keys are compared (compared.hpp).
#pragma once

#include <cstddef>
#include <psort/backends/host/compared.hpp>
#include <psort/backends/host/memory.hpp>
#include <psort/backends/host/radix.hpp>
#include <psort/backends/host/team.hpp>
#include <psort/base/compare.hpp>
#include <psort/base/flat_view.hpp>

namespace psort::detail::host {

// The host also stores counts in its index type, so that type must hold the length itself.
constexpr std::size_t index_bytes(std::size_t longest) { return detail::index_bytes(longest + 1); }

// Calls `work(Index{})`.
template <class Work>
void with_index_type(std::size_t longest, const Work& work) {
  if (index_bytes(longest) == sizeof(u64)) return work(u64{});
  work(u32{});
}

// Each 8 bytes of a code take a sort of their own, whereas a comparison mostly ends at the first.
template <class Keys>
inline constexpr bool goes_by_codes = Keys::built_in && Keys::bytes <= 64;

template <class Keys>
using narrow_code = unsigned_of<power_of_two_at_least(Keys::bytes)>;

// Returns the memory that order_by needs, including the list.
template <class Keys>
std::size_t order_bytes(thread_team team, std::size_t count, std::size_t index) {
  if constexpr (goes_by_codes<Keys>) {
    const std::size_t codes = aligned(count * sizeof(narrow_code<Keys>));
    return 2 * (aligned(count * index) + codes) + radix_counter_bytes(team, count);
  } else {
    return compared_bytes<Keys>(team, count, index);
  }
}

template <class Index, class Keys>
void order_by_codes(thread_team team, const Keys& keys, std::size_t count, std::byte* memory) {
  using code = narrow_code<Keys>;
  auto* order = take<Index>(memory, count);
  auto* codes = take<code>(memory, count);
  for (int low = 0; low < static_cast<int>(Keys::bytes); low += sizeof(code)) {
    team.for_each(count, [&](std::size_t i) {
      codes[i] = static_cast<code>(code_bytes_at(keys, order[i], Keys::coded ? 0 : low));
    });
    radix_sort(team, {{sizeof(code), 0, false, false}, count, codes, order, sizeof(Index)}, memory);
  }
}

// Sorts the list of `count` indices that stands at the front of `memory`.
template <class Index, class Keys>
void order_by(thread_team team, const Keys& keys, std::size_t count, std::byte* memory) {
  if constexpr (goes_by_codes<Keys>) {
    order_by_codes<Index>(team.sized_to_sort(count), keys, count, memory);
  } else {
    order_by_comparing<Index>(team, keys, count, memory);
  }
}

template <class Index>
Index* list_all(thread_team team, std::size_t count, std::byte* memory) {
  auto* order = reinterpret_cast<Index*>(memory);
  team.for_each(count, [&](std::size_t i) { order[i] = static_cast<Index>(i); });
  return order;
}

}  // namespace psort::detail::host
