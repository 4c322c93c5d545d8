// An exclusive scan in place, for a backend that has no faster way than for_each.
//
// It is the work-efficient scan of Blelloch ("Prefix Sums and Their Applications", 1990), on a tree with 32 children to
// a node. A node keeps its number in the last element that it covers. The up-sweep leaves there the sum of the elements
// that the node covers, and the down-sweep replaces that by the sum of all elements before the node.
#pragma once

#include <psort/base/flat_view.hpp>

namespace psort::detail {

struct scan_sweep {
  static constexpr u64 children = 32;

  integer_view values;
  u64 count;
  u64 stride;  // The number of elements that a child covers.
  bool down;

  PSORT_FUNCTION void operator()(u64 node) const {
    const u64 last = smaller((node + 1) * children * stride, count) - 1;
    u64 sum = children * stride >= count ? 0 : values.load(last);  // Nothing lies before the root.
    for (u64 i = (node * children + 1) * stride - 1; i < last; i += stride) {
      const u64 child = values.load(i);
      if (down) values.store(i, sum);
      sum += child;
    }
    values.store(last, sum);
  }
};

template <class Backend>
void scan_by_for_each(Backend& backend, const integer_view& values, u64 count, u64 stride = 1) {
  const u64 nodes = divide_up(count, stride * scan_sweep::children);
  if (nodes > 1) {
    backend.for_each(nodes, scan_sweep{values, count, stride, false});
    detail::scan_by_for_each(backend, values, count, stride * scan_sweep::children);
  }
  backend.for_each(nodes, scan_sweep{values, count, stride, true});
}

}  // namespace psort::detail
