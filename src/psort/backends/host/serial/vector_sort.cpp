#include <psort/backends/host/serial/short_sorts.hpp>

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

bool has_fast_vectors() {
#if defined(__x86_64__) && !defined(HWY_AVX3_ZEN4)
  // Zen 4 runs the compressing stores of AVX-512 in microcode, and a Highway without a target for it partitions with
  // them: several times slower than the radix sort.
  __builtin_cpu_init();
  if (__builtin_cpu_is("amdfam19h") && __builtin_cpu_supports("avx512f")) return false;
#endif
  return (hwy::SupportedTargets() & wide_targets) != 0;
}

template <class Key>
void sort_as(void* keys, std::size_t count, bool descending) {
  const hwy::Sorter sorter;
  descending ? sorter(static_cast<Key*>(keys), count, hwy::SortDescending{})
             : sorter(static_cast<Key*>(keys), count, hwy::SortAscending{});
}

}  // namespace

bool try_vector_sort(const key_format& format, void* keys, std::size_t count) {
  if (count < least_count || format.exponent > 0 || format.bytes < 4) return false;
  static const bool is_fast = has_fast_vectors();
  if (!is_fast || (format.bytes == 8 && count > most_wide_keys)) return false;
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
