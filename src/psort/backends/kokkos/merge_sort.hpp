// A stable bottom-up merge sort of flat indices, for keys with a comparator. It is written on for_each alone.
//
// Before each pass, the indices form runs of one width, and within a run those of each segment are in order. The pass
// merges neighbouring runs. Only the segment that spans the boundary of two runs has anything to merge, and all other
// indices are copied. Each work item writes a fixed share of the output, and finds its inputs along the merge path
// (psort/base/merge_path.hpp).
//
// The work items search on their own, so two of them can take the same index if a comparator contradicts itself. A
// segment in which that has happened is left in the order in which it came.
#pragma once

#include <psort/backends/kokkos/radix_sort.hpp>
#include <psort/base/merge_path.hpp>
#include <psort/operations/comparer.hpp>
#include <psort/operations/contents.hpp>

namespace psort::detail::kokkos {
inline namespace PSORT_COMPILER {

template <class Less>
struct merge_share {
  Less less_at;
  segments parts;
  range active;
  u64 share;
  u64 width;
  integer_view from;
  integer_view to;

  PSORT_FUNCTION bool operator()(u64 i, u64 j) const { return less_at(from.load(i), from.load(j)); }

  PSORT_FUNCTION void operator()(u64 item) const {
    const u64 end = smaller(active.first + (item + 1) * share, active.last);
    for (u64 out = active.first + item * share; out < end;) {
      const u64 first = active.first + ((out - active.first) & ~(2 * width - 1));
      const u64 middle = smaller(first + width, active.last);
      const u64 last = smaller(middle + width, active.last);
      const range part = merging_part(parts, first, middle, last);
      auto cursor =
          merge_cursor<u64>::at(part.first, middle, part.last, smaller(larger(out, part.first), part.last), *this);
      for (; out < smaller(last, end); ++out) {
        const u64 taken = out >= part.first && out < part.last ? cursor.next(*this) : out;
        to.store(out, from.load(taken));
      }
    }
  }
};

// Works on the active range, once each position has claimed its index (psort/operations/contents.hpp).
struct find_repeats {
  claim_index claims;
  segments parts;
  u64 first;
  bool* spoiled;  // For the first position of each segment.

  PSORT_FUNCTION void operator()(u64 i) const {
    if (claims.owners.load(claims.order.load(i)) != i) spoiled[segment_around(parts, first + i).first] = true;
  }
};

struct undo_spoiled {
  integer_view order;
  segments parts;
  u64 first;
  const bool* spoiled;

  PSORT_FUNCTION void operator()(u64 i) const {
    if (spoiled[segment_around(parts, first + i).first]) order.store(first + i, first + i);
  }
};

struct clear_flag {
  bool* flags;

  PSORT_FUNCTION void operator()(u64 i) const { flags[i] = false; }
};

// The passes alternate between two sides, and start on the side from which the last one ends in `order`.
template <class Backend, class Keys>
auto plan_merge_sort(Backend& backend, arena& memory, const Keys& keys, const segments& parts, u64 count,
                     const integer_view& order) {
  const integer_view sides[] = {order, take_integers(memory, count, order.bytes)};
  auto* spoiled = memory.take<bool>(count);
  return [=, &backend](range active) {
    using less = typed_comparer<Backend::on_device, Keys, Keys>;
    constexpr u64 share = Backend::on_device ? 8 : 1024;
    PSORT_ASSERT(active.size() > 0);
    int passes = bit_width(active.size() - 1);
    backend.for_each(active.last, write_indices{sides[passes % 2], 0});
    for (u64 width = 1; passes > 0; width *= 2, --passes) {
      backend.for_each(
          divide_up(active.size(), share),
          merge_share<less>{{keys, keys}, parts, active, share, width, sides[passes % 2], sides[1 - passes % 2]});
    }
    const claim_index claims{order.from(active.first), sides[1]};
    backend.for_each(active.last, clear_flag{spoiled});
    backend.for_each(active.size(), claims);
    backend.for_each(active.size(), find_repeats{claims, parts, active.first, spoiled});
    backend.for_each(active.size(), undo_spoiled{order, parts, active.first, spoiled});
  };
}

}  // namespace PSORT_COMPILER
}  // namespace psort::detail::kokkos
