// How radix passes see a key: as a number of 32 bits, by whose digits they sort.
//
// - A window is a range of the bits of (code - base). If all keys differ only there, the passes sort them.
// - A prefix divides the range of a sample evenly: by code for integers, and by value for floats, whose codes would
//   crowd into a few exponents. It never falls as the keys rise, so the passes leave buckets that are in order.
#pragma once

#include <cmath>
#include <psort/backends/gpu/partition/items.hpp>
#include <psort/backends/gpu/partition/sample/planning.hpp>
#include <psort/base/key_type.hpp>

namespace psort::detail::gpu {

inline constexpr u32 most_digits = 4;

struct digit_map {
  enum class form : u8 { window, prefix_of_codes, prefix_of_values };
  template <class Word>
  using real_of = std::conditional_t<sizeof(Word) == sizeof(float), float, double>;

  form kind;
  u32 passes;  // More than most_digits means that no window will do. A window's digits above those are counted too.
  u32 bits;    // Of a digit.
  u32 shift;
  u64 base;
  // A key is outside a window if (code - base) is above `top`, or has one of the `stray` bits.
  u64 top;
  u64 stray;
  u32 buckets;  // Of a prefix.
  sample_sort::spread of_codes;
  double scale;  // Negative if the keys descend.
  double offset;

  PSORT_FUNCTION bool is_prefix() const { return kind != form::window; }
  // What the passes cost grows about as this does.
  PSORT_FUNCTION u32 span() const { return passes * bits; }

  PSORT_FUNCTION static u64 ones(u32 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }

  // The fewest passes that cover so many bits, with digits that are wider than 8 bits only if that saves one.
  PSORT_FUNCTION static digit_map over_bits(u32 shift, u32 count, u32 widest) {
    const u32 passes = larger(divide_up(count, widest), 1);
    return {form::window, passes, larger(divide_up(count, passes), 8), shift, 0, ~u64{0}, 0, 0, {}, 0, 0};
  }

  // The window for a sample, from its lowest and highest code and the bits in which its codes differ.
  template <class Word>
  PSORT_FUNCTION static digit_map around(Word low, Word high, Word varying, u32 widest) {
    const auto passes_for = [&](Word largest) { return divide_up(static_cast<u32>(bit_width(largest)), widest); };
    const u32 zeros = varying == 0 ? 0 : bit_width(varying & (0 - varying)) - 1;
    const u32 shift = passes_for((high - low) >> zeros) < passes_for(high - low) ? zeros : 0;
    const Word range = (high - low) >> shift;
    const Word ample = range + smaller(range / 16, static_cast<Word>(~range));
    // Keys on both sides of a power of two differ in more bits than their range has.
    const bool is_aligned = passes_for(varying >> shift) <= passes_for(ample);
    digit_map map = over_bits(shift, bit_width(is_aligned ? varying >> shift : ample), widest);
    const auto window = static_cast<Word>(ones(map.span()));
    map.stray = ones(shift);
    map.base = is_aligned ? low & ~(window << shift) : low - (smaller((window - range) / 2, low >> shift) << shift);
    map.top = smaller(ones(shift + 32), static_cast<Word>(~map.base));
    return map;
  }

  // A prefix for a sample. It has no buckets if the range of the sample is empty or not finite.
  template <class Word>
  PSORT_FUNCTION static digit_map spread_over(const codec<Word>& coder, Word low, Word high, u32 samples, u32 buckets,
                                              u32 passes) {
    digit_map map{form::prefix_of_codes,
                  passes,
                  larger(divide_up(static_cast<u32>(bit_width(buckets - 1)), passes), 3),
                  0,
                  0,
                  0,
                  0,
                  buckets,
                  {},
                  0,
                  0};
    if (!coder.is_float()) {
      const auto linear = sample_sort::linear_buckets<Word>::around(low, high, samples, buckets, false);
      map.base = linear.low;
      map.top = linear.width;
      map.shift = linear.dropped_bits;
      map.of_codes = linear.bins;
      return map;
    }
    const auto value_at = [&](Word code) -> double {
      const Word key =
          code < coder.sign ? (coder.sign - code) | (coder.sign ^ coder.flip) : (code - coder.sign) | coder.flip;
      return __builtin_bit_cast(real_of<Word>, key);
    };
    const double margin = 6.0 * buckets / samples;
    map.kind = form::prefix_of_values;
    map.scale = (buckets - 2 * margin) / (value_at(high) - value_at(low));
    map.offset = margin - value_at(low) * map.scale;
    const double most = sizeof(Word) == sizeof(float) ? 1e30 : 1e300;
    if (!(std::fabs(map.scale) > 1 / most && std::fabs(map.scale) < most && std::fabs(map.offset) < most))
      map.buckets = 0;
    return map;
  }

  // Returns whether all keys are inside.
  template <class Word, u32 N>
  PSORT_FUNCTION bool find_numbers(const codec<Word>& coder, const Word (&keys)[N], u32 (&numbers)[N]) const {
    const auto each = [&](auto number_of) {
      PSORT_UNROLL
      for (u32 i = 0; i < N; ++i) numbers[i] = number_of(keys[i]);
    };
    Word highest = 0;
    Word all = 0;
    const auto in_window = [&](Word code) {
      const Word distance = code - static_cast<Word>(base);
      highest = larger(highest, distance);
      all |= distance;
      return static_cast<u32>(distance >> shift);
    };
    if (kind == form::window && !coder.is_float()) {
      each([&](Word key) { return in_window(coder.encode_integer(key)); });
    } else if (kind == form::window) {
      each([&](Word key) { return in_window(coder.encode_float(key)); });
    } else if (kind == form::prefix_of_codes) {
      const sample_sort::linear_buckets<Word> linear{static_cast<Word>(base), static_cast<Word>(top), shift, of_codes};
      each([&](Word key) { return linear(coder.encode_integer(key)); });
    } else {
      using real = real_of<Word>;
      // A NaN gets the last bucket, since fmin ignores it.
      each([factor = static_cast<real>(scale), addend = static_cast<real>(offset),
            last = static_cast<real>(buckets - 1)](Word key) {
        return static_cast<u32>(
            std::fmax(std::fmin(std::fma(__builtin_bit_cast(real, key), factor, addend), last), real{0}));
      });
    }
    return highest <= top && (all & stray) == 0;
  }
};

}  // namespace psort::detail::gpu
