// The rules by which rebin decides on a new layout and shares out the spare room. They are part of its definition, and
// are in integers, so that every backend gets the same bits.
#pragma once

#include <psort/base/arithmetic.hpp>

namespace psort::detail {

// A bin has 32 bits, and two more numbers stand for none.
inline constexpr u64 most_rebinned = ~u32{0} - 2;

// Sums over some bins.
struct bin_sums {
  u64 particles = 0;
  u64 growth = 0;
  u64 movers = 0;   // Into these bins, if the layout stays.
  u64 lacking = 0;  // The bins that have too little room.

  // `lying` is the number of particles of any bin that lie in its places. What a bin holds more is taken as its growth.
  PSORT_FUNCTION static bin_sums of_bin(u64 room, u64 particles, u64 lying, u64 staying) {
    const u64 growth = room > 0 && particles > lying ? smaller(particles - lying, particles / 8) : 0;
    return {particles, growth, particles - staying, particles > room ? 1U : 0U};
  }

  // Of all bins. Past a fifth of the places, to move only the movers is no faster.
  PSORT_FUNCTION bool need_new_layout(u64 places) const { return lacking > 0 || movers > places / 5; }
};

// The weight of a bin is its count, plus the mean count, plus its growth times about four roots of the mean. Chance
// moves a bin by the root of its count, so that adds little to a bin that does not grow.
class spare_room {
 public:
  PSORT_FUNCTION spare_room(u64 places, u64 bins, const bin_sums& all)
      : spare_(places - all.particles),
        mean_(all.particles / larger(bins, 1) + 1),
        growth_bits_(bit_width(mean_) / 2 + 2),
        dropped_bits_(bit_width(weight_of(bins, all) >> 31)),
        total_(larger(weight_of(bins, all) >> dropped_bits_, 1)) {}

  // `before` sums the earlier bins.
  PSORT_FUNCTION u64 start_of(u64 bin, const bin_sums& before) const {
    const u64 weight = weight_of(bin, before) >> dropped_bits_;
    return before.particles + spare_ / total_ * weight + spare_ % total_ * weight / total_;
  }

 private:
  PSORT_FUNCTION u64 weight_of(u64 bins, const bin_sums& sums) const {
    return sums.particles + bins * mean_ + (sums.growth << growth_bits_);
  }

  u64 spare_;
  u64 mean_;
  int growth_bits_;
  int dropped_bits_;
  u64 total_;
};

}  // namespace psort::detail
