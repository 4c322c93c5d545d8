// A stable bottom-up merge sort of flat indices, on for_each alone.
//
// Before each pass, the indices form runs of one width, and within a run those of each segment are in order. The pass
// merges neighbouring runs. Only the segment that spans the boundary of two runs has anything to merge, and all other
// indices are copied. Each work item writes a fixed share of the output, and finds its inputs along the merge path
// (psort/base/merge_path.hpp).
//
// The work items search on their own, so two of them can take the same index if a comparator contradicts itself. A
// segment in which that has happened is left in the order in which it came.
#pragma once

#include <psort/base/compare.hpp>
#include <psort/base/merge_path.hpp>
#include <psort/operations/contents.hpp>

namespace psort::detail::kokkos {
inline namespace PSORT_COMPILER {

// If one word orders a key, that code travels with the index.
struct sorted_runs {
  integer_view order;
  integer_view codes;
};

struct by_codes {};

template <bool OnDevice, class Keys>
struct start_runs {
  Keys keys;
  sorted_runs to;

  PSORT_FUNCTION void operator()(u64 i) const {
    to.order.store(i, i);
    if constexpr (Keys::coded && is_compiled_for<OnDevice>)
      to.codes.store(i, code_at(keys, i) >> 8 * (sizeof(code_word<Keys>) - Keys::bytes));
  }
};

template <class Less>
struct merge_share {
  Less less_at;
  segments parts;
  range active;
  u64 share;
  u64 width;
  sorted_runs from;
  sorted_runs to;

  PSORT_FUNCTION bool operator()(u64 i, u64 j) const {
    if constexpr (std::is_same_v<Less, by_codes>) {
      return from.codes.load(i) < from.codes.load(j);
    } else {
      return less_at(from.order.load(i), from.order.load(j));
    }
  }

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
        to.order.store(out, from.order.load(taken));
        if constexpr (std::is_same_v<Less, by_codes>) to.codes.store(out, from.codes.load(taken));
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
  const std::size_t code_bytes = Keys::coded ? power_of_two_at_least(Keys::bytes) : 0;
  const sorted_runs sides[] = {{order, take_integers(memory, count, code_bytes)},
                               {take_integers(memory, count, order.bytes), take_integers(memory, count, code_bytes)}};
  auto* spoiled = reinterpret_cast<bool*>(memory.take(Keys::built_in ? 0 : count));
  return [=, &backend](range active) {
    constexpr u64 share = Backend::on_device ? 8 : 1024;
    PSORT_ASSERT(active.size() > 0);
    int passes = bit_width(active.size() - 1);
    backend.for_each(active.last, start_runs<Backend::on_device, Keys>{keys, sides[passes % 2]});
    for (u64 width = 1; passes > 0; width *= 2, --passes) {
      const auto merge_by = [&]<class Less>(const Less& less) {
        backend.for_each(divide_up(active.size(), share), merge_share<Less>{less, parts, active, share, width,
                                                                            sides[passes % 2], sides[1 - passes % 2]});
      };
      if constexpr (Keys::coded) {
        merge_by(by_codes{});
      } else {
        merge_by(flat_order<Backend::on_device, Keys>{keys});
      }
    }
    if constexpr (!Keys::built_in) {
      const claim_index claims{sides[0].order.from(active.first), sides[1].order};
      backend.for_each(active.last, clear_flag{spoiled});
      backend.for_each(active.size(), claims);
      backend.for_each(active.size(), find_repeats{claims, parts, active.first, spoiled});
      backend.for_each(active.size(), undo_spoiled{sides[0].order, parts, active.first, spoiled});
    }
  };
}

}  // namespace PSORT_COMPILER
}  // namespace psort::detail::kokkos
