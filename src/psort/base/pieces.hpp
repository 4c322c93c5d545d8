// Compiled code knows arrays of up to three dimensions (raw_array.hpp). It gets values of a higher rank as pieces of
// rank 3, and treats each as a value of its own. A piece has the first two dimensions of the array, so that it suits
// the operations on rows too. Its third is a run of the others that one stride walks through, and there is a piece for
// each index of those that are left. Row-major and column-major arrays are therefore one piece.
#pragma once

#include <cstddef>
#include <psort/base/overlap.hpp>
#include <psort/base/raw_array.hpp>

namespace psort::detail {

template <class Array>
inline constexpr bool has_pieces = requires { requires Array::rank > raw_array::max_rank; };

// In which sequence the pieces hold the components. Whoever copies them to a place that does not know the strides, such
// as another process, needs `row_major`.
enum class sequence : u8 { any, row_major };

class pieces {
 public:
  // Divides two arrays in the same way. They have the same extents from the third on, and may be one array.
  template <class First, class Second>
  PSORT_FUNCTION pieces(const First& a, const Second& b, [[maybe_unused]] sequence wanted) {
    if constexpr (has_pieces<First>) {
      inner_ = run_from(First::rank - 1, -1, a, b);
      if (wanted == sequence::any) {
        const run forwards = run_from(2, 1, a, b);
        if (forwards.length > inner_.length) inner_ = forwards;
      }
      for (int d = 2; d < First::rank; ++d) count_ *= holds(d) ? 1 : a.extent[d];
      if (count_ == 0) inner_ = {2, First::rank - 1, 2, 0};
      count_ = larger(count_, 1);
    }
  }

  // At least 1, since an empty array has to be checked too.
  PSORT_FUNCTION std::size_t count() const { return count_; }
  // Whether a dimension is part of the third of a piece.
  PSORT_FUNCTION bool holds(int dimension) const { return inner_.first <= dimension && dimension <= inner_.last; }

  template <class T, int Rank, space Where>
  PSORT_FUNCTION raw_array of(const span<T, Rank, Where>& array, [[maybe_unused]] std::size_t piece) const {
    if constexpr (Rank <= raw_array::max_rank) {
      return raw_array_of(array);
    } else {
      span<T, 3, Where> part{array.data,
                             {array.extent[0], array.extent[1], inner_.length},
                             {array.stride[0], array.stride[1], inner_.length > 1 ? array.stride[inner_.fastest] : 0}};
      const bool has_elements = array.data != nullptr && array.size() * part.components() > 0;
      for (int d = Rank - 1; d >= 2 && has_elements; --d) {
        if (holds(d)) continue;
        part.data += static_cast<std::ptrdiff_t>(piece % array.extent[d]) * array.stride[d];
        piece /= array.extent[d];
      }
      return raw_array_of(part);
    }
  }

 private:
  // The dimensions from `first` to `last`, whose `length` components lie at the stride of `fastest` from each other.
  struct run {
    int first;
    int last;
    int fastest;
    std::size_t length;
  };

  template <class First, class Second>
  PSORT_FUNCTION static run run_from(int start, int step, const First& a, const Second& b) {
    run found{start, start, start, 1};
    for (int d = start; d >= 2 && d < First::rank; d += step) {
      const auto length = static_cast<std::ptrdiff_t>(found.length);
      // Every stride of an empty column-major array may be 0, which must not make it look row-major.
      const bool continues = a.stride[d] != 0 && a.stride[d] == a.stride[found.fastest] * length &&
                             b.stride[d] == b.stride[found.fastest] * length;
      if (length > 1 && a.extent[d] != 1 && !continues) break;
      found = {smaller(start, d), larger(start, d), length == 1 ? d : found.fastest, found.length * a.extent[d]};
    }
    return found;
  }

  run inner_{};
  std::size_t count_ = 1;
};

// Returns the first dimension, from the third on, in which two arrays of one rank differ, or 0.
template <class First, class Second>
int differing_dimension(const First& a, const Second& b) {
  for (int d = 2; d < First::rank; ++d) {
    if (a.extent[d] != b.extent[d]) return d;
  }
  return 0;
}

// share_bytes for arrays of any rank.
template <class First, class Second>
PSORT_FEW_REGISTERS PSORT_COLD bool pieces_share_bytes(First a, Second b) {
  const pieces of_a(a, a, sequence::any);
  const pieces of_b(b, b, sequence::any);
  for (std::size_t p = 0; p < of_a.count() * of_b.count(); ++p) {
    if (share_bytes(of_a.of(a, p / of_b.count()), of_b.of(b, p % of_b.count()))) return true;
  }
  return false;
}

}  // namespace psort::detail
