// How the device chooses a route from what a sample shows. Only speed rests on the choice, since every route checks
// what it assumes. These are plain functions, which the tests also call on the host.
#pragma once

#include <psort/backends/gpu/partition/radix/digit_map.hpp>
#include <psort/backends/gpu/plan/route.hpp>

namespace psort::detail::gpu {

// Each of so many probes is a key, its neighbour, the key `reach` further on, and the next probe, which is far away.
inline constexpr u32 probes = 512;
// Disorder that does not reach this far is mostly within a tile of the split sort.
inline constexpr u32 reach = 256;
// For the near sort, each warp also looks at a key for each lane within one tile, in so many tiles.
inline constexpr u32 looks_per_warp = 4;

struct findings {
  // The probes that found each relation.
  u32 descents;
  u32 near_descents;
  u32 far_descents;
  u32 far_ascents;
  u32 distinct;  // About how many values the probes have.
  // The probes that fell on an earlier one, and those in the fullest eighth, when spread over 2^16 buckets.
  u32 collisions;
  u32 fullest_eighth;

  // Shuffled keys rise as often as they fall, however few values they have.
  PSORT_FUNCTION bool rises() const { return 2 * far_descents <= far_ascents || far_descents <= probes / 16; }
  PSORT_FUNCTION bool is_local() const { return descents >= probes / 8 && near_descents <= descents / 8; }
  // Few keys come from far away, and none has so many copies that it would overfill a leaf.
  PSORT_FUNCTION bool suits_splitters() const {
    return far_descents <= probes / 24 && distinct >= probes - probes / 16;
  }
  // A small share of outliers makes about as many descents.
  PSORT_FUNCTION bool may_fit(u64 capacity, u64 count) const { return descents * count <= capacity * (probes * 3 / 4); }
  // The sample sort needs only one level for few values. Keys in a regular order cause bank conflicts in the passes.
  PSORT_FUNCTION bool suits_passes() const {
    return distinct > sample_sort::most_listed && smaller(far_ascents, far_descents) > probes / 8;
  }
  // Evenly spread keys have 2 collisions on average, and more than 11 once in a million samples.
  PSORT_FUNCTION bool has_clusters() const { return collisions > 11; }
  // An eighth of evenly spread keys is five standard deviations short of this.
  PSORT_FUNCTION bool is_skewed() const { return fullest_eighth > probes / 8 * 13 / 8; }
};

// If a tile feeds few buckets of the near sort, many keys of a look share their bucket with another.
struct tile_findings {
  u32 looks;
  u32 scattered;  // The looks in which hardly any do, as among appended keys.
  u32 spread;     // Those in which less than half do. Such a tile feeds some 200 buckets or more, if there are so many.

  // Each key is also compared with its lane's key of a look that is a quarter of the array further on.
  u32 mixed;  // The looks in which they go both ways, or stay.
  u32 equal;  // The keys whose buckets are the same.

  // With few buckets, even shuffled keys will do, unless one bucket has many of them.
  PSORT_FUNCTION bool suit(u32 buckets, u32 keys) const {
    if (buckets == 0 || 12 * scattered > looks) return false;
    return (2 * spread <= looks && 2 * mixed <= looks) ||
           (buckets <= 192 && (2 * mixed <= looks || equal * buckets <= 2 * keys));
  }
};

// What the planner has queued, and where each route pays. The spans are those of digit_map.
struct candidates {
  u32 fallback;  // levels or all_digits.
  bool has_passes;
  u32 digit_bits;
  u32 widest_span;
  u32 widest_span_if_irregular;
  u32 widest_span_if_skewed;
  u32 widest_span_if_clustered;
  u32 buckets[2];  // For a prefix in one pass and in two, or 0.
  u32 narrowest_span_for_prefix[2];
  u32 most_descents_to_split;  // If the near sort would do too.
  u32 descents_per_pass;       // If not 0, the split must be faster than the passes.
  // Keys of such a range may well get passes, so the survey does not sort samples for the sample sort.
  u32 widest_span_to_open_late;
};

struct full_sort {
  u32 route;
  u32 prefix_passes = 0;
};

// `window` is the one that fits the sample.
PSORT_FUNCTION full_sort choose_full_sort(const findings& found, const digit_map& window, const candidates& may) {
  if (!may.has_passes) return {may.fallback};
  const bool has_levels = may.fallback == route::levels;
  const u32 span = window.passes > most_digits ? ~0U : window.span();
  if (found.suits_passes() && !found.has_clusters()) {
    if (may.buckets[0] > 0 && span >= may.narrowest_span_for_prefix[0] && !found.is_skewed()) return {route::prefix, 1};
    if (may.buckets[1] > 0 && span >= may.narrowest_span_for_prefix[1] && (has_levels || !found.is_skewed()))
      return {route::prefix, 2};
  }
  // Skew, clusters and copies slow down the sample sort and its leaves, but not the passes.
  const u32 widest = !has_levels             ? most_digits * widest_digit
                     : !found.suits_passes() ? may.widest_span
                     : found.has_clusters()  ? may.widest_span_if_clustered
                     : found.is_skewed()     ? may.widest_span_if_skewed
                                             : may.widest_span_if_irregular;
  return {span <= widest ? route::digits : may.fallback};
}

}  // namespace psort::detail::gpu
