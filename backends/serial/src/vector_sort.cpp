#include "vector_sort.hpp"

#ifdef PSORT_HAS_HIGHWAY
#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

namespace psort::detail::serial {
namespace {

// Every call asks the system for a seed.
constexpr std::size_t least_count = 1024;
// On narrower vectors, and for longer arrays of 8-byte keys, the radix sort is as fast.
constexpr std::int64_t wide_targets = HWY_AVX2 | HWY_AVX3 | HWY_AVX3_DL;
constexpr std::size_t most_wide_keys = 4096;

template <class Key>
void sort_as(void* keys, std::size_t count, bool descending) {
  const hwy::Sorter sorter;
  descending ? sorter(static_cast<Key*>(keys), count, hwy::SortDescending{})
             : sorter(static_cast<Key*>(keys), count, hwy::SortAscending{});
}

}  // namespace

bool try_vector_sort(const key_format& format, void* keys, std::size_t count) {
  if (count < least_count || format.exponent > 0 || format.bytes < 4) return false;
  static const bool has_wide_vectors = (hwy::SupportedTargets() & wide_targets) != 0;
  if (!has_wide_vectors || (format.bytes == 8 && count > most_wide_keys)) return false;
  const auto sort = format.bytes == 4 ? (format.is_signed ? sort_as<std::int32_t> : sort_as<u32>)
                                      : (format.is_signed ? sort_as<std::int64_t> : sort_as<u64>);
  sort(keys, count, format.descending);
  return true;
}

}  // namespace psort::detail::serial
#else
bool psort::detail::serial::try_vector_sort(const key_format& /*format*/, void* /*keys*/, std::size_t /*count*/) {
  return false;
}
#endif
