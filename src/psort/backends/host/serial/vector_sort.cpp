#include <psort/backends/host/serial/vector_sort.hpp>

#ifdef PSORT_HAS_HIGHWAY
#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

#include <algorithm>
#include <span>

namespace psort::detail::serial {
namespace {

// Before Highway 1.0.5, which brought this target, every call asks the system for a seed.
#ifdef HWY_AVX3_SPR
constexpr std::size_t least_count = 8;
#else
constexpr std::size_t least_count = 160;
#endif
// AVX2 has no minimum of 8-byte integers, so the radix sort is faster on more of them than this.
constexpr std::size_t most_long_integers = 2048;

// In bits. It is 0 if the radix sort is as fast for all keys.
int width_of_vectors() {
#if defined(__x86_64__) && !defined(HWY_AVX3_ZEN4)
  // Zen 4 runs the compressing stores of AVX-512 in microcode, and a Highway without a target for it partitions with
  // them: several times slower than the radix sort.
  __builtin_cpu_init();
  if (__builtin_cpu_is("amdfam19h") && __builtin_cpu_supports("avx512f")) return 0;
#endif
  const std::int64_t targets = hwy::SupportedTargets();
  return (targets & HWY_AVX3) != 0 ? 512 : (targets & HWY_AVX2) != 0 ? 256 : 0;
}

template <class Key>
void sort_as(void* keys, std::size_t count, bool descending) {
  const hwy::Sorter sorter;
  descending ? sorter(static_cast<Key*>(keys), count, hwy::SortDescending{})
             : sorter(static_cast<Key*>(keys), count, hwy::SortAscending{});
}

// Sorts floats as signed integers, which leaves only the negative ones in the wrong direction.
template <class Signed>
void sort_as_integers(void* keys, std::size_t count, bool descending) {
  sort_as<Signed>(keys, count, descending);
  const std::span all(static_cast<Signed*>(keys), count);
  const auto middle = std::ranges::partition_point(all, [=](Signed key) { return (key < 0) != descending; });
  descending ? std::reverse(middle, all.end()) : std::reverse(all.begin(), middle);
}

// Doubles are compared sooner than integers of their size, but Highway 1.0.3 misplaces infinities and takes those that
// differ by less than epsilon for equal. Its library has the same file name, and lacks VQSort, so it cannot stand in.
void sort_doubles(void* keys, std::size_t count, bool descending) {
#if defined(HWY_MINOR) && HWY_MAJOR * 100 + HWY_MINOR >= 102
  descending ? hwy::VQSort(static_cast<double*>(keys), count, hwy::SortDescending{})
             : hwy::VQSort(static_cast<double*>(keys), count, hwy::SortAscending{});
#else
  sort_as_integers<std::int64_t>(keys, count, descending);
#endif
}

}  // namespace

bool suits_vector_sort(const key_format& format, std::size_t count) {
  // The codes of floats cluster, so the radix sort takes longer for them.
  if (count < (format.exponent > 0 ? smaller(least_count, short_limit) : least_count)) return false;
  static const int width = width_of_vectors();
  const bool has_long_integers = format.bytes == sizeof(u64) && format.exponent == 0;
  return width >= (has_long_integers && count > most_long_integers ? 512 : 256);
}

void vector_sort(const key_format& format, void* keys, std::size_t count) {
  const bool is_wide = format.bytes == sizeof(u64);
  const auto sort = format.exponent > 0 ? (is_wide ? sort_doubles : sort_as_integers<std::int32_t>)
                    : format.is_signed  ? (is_wide ? sort_as<std::int64_t> : sort_as<std::int32_t>)
                                        : (is_wide ? sort_as<u64> : sort_as<u32>);
  sort(keys, count, format.descending);
}

}  // namespace psort::detail::serial
#else
bool psort::detail::serial::suits_vector_sort(const key_format& /*format*/, std::size_t /*count*/) { return false; }
void psort::detail::serial::vector_sort(const key_format& /*format*/, void* /*keys*/, std::size_t /*count*/) {}
#endif
