// Merges two adjacent sorted runs stably, starting from any point of the output. A binary search finds how many
// elements of each run lie before that point, so that many threads can share one merge (Odeh, Green, Mwassi, Shmueli
// and Birk, "Merge Path: Parallel Merging Made Simple", 2012).
#pragma once

#include <psort/base/arithmetic.hpp>

namespace psort::detail {

// The runs are [first, middle) and [middle, last); `less(i, j)` compares the keys at two positions.
template <class Index>
struct merge_cursor {
  Index a;
  Index middle;
  Index b;
  Index last;

  // The cursor from which output position `out` is produced.
  PSORT_EITHER_SIDE
  template <class Less>
  PSORT_FUNCTION static merge_cursor at(Index first, Index middle, Index last, Index out, const Less& less) {
    const Index done = out - first;
    Index from_a = done > last - middle ? done - (last - middle) : 0;
    for (Index most = smaller(done, middle - first); from_a < most;) {
      const Index i = from_a + (most - from_a) / 2;
      if (less(middle + (done - 1 - i), first + i)) {
        most = i;
      } else {
        from_a = i + 1;
      }
    }
    return {first + from_a, middle, middle + (done - from_a), last};
  }

  // Returns the position of the next element of the output. At least one element must be left.
  PSORT_EITHER_SIDE
  template <class Less>
  PSORT_FUNCTION Index next(const Less& less) {
    PSORT_ASSERT(a < middle || b < last);
    const bool right = a >= middle || (b < last && less(b, a));
    const Index taken = right ? b : a;
    b += right ? 1 : 0;
    a += right ? 0 : 1;
    return taken;
  }
};

}  // namespace psort::detail
