// Stable merging of two adjacent sorted runs, from any point of the output.
#pragma once

#include <psort/detail/arithmetic.hpp>

namespace psort::detail::group {

// The runs are [first, middle) and [middle, last); `less(i, j)` compares the keys at two positions.
template <class Index>
struct merge_cursor {
  Index a;
  Index middle;
  Index b;
  Index last;

  // The cursor from which output position `out` is produced.
  template <class Less>
  PSORT_DEVICE static merge_cursor at(Index first, Index middle, Index last, Index out, const Less& less) {
    const Index done = out - first;
    const Index least = done > last - middle ? done - (last - middle) : 0;
    const Index from_a = partition_point(least, smaller(done, middle - first),
                                         [&](Index i) { return !less(middle + (done - 1 - i), first + i); });
    return {first + from_a, middle, middle + (done - from_a), last};
  }

  // The position that goes next. One must be left.
  template <class Less>
  PSORT_DEVICE Index next(const Less& less) {
    const bool right = a >= middle || (b < last && less(b, a));
    const Index taken = right ? b : a;
    b += right ? 1 : 0;
    a += right ? 0 : 1;
    return taken;
  }
};

}  // namespace psort::detail::group
