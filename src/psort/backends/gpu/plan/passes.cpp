#include <bit>
#include <psort/backends/gpu/plan/passes.hpp>

namespace psort::detail::gpu {

key_format format_of_keys(const sort_problem& given) {
  return given.format.bytes > 0 ? given.format : given.fields.list[0].format;
}

digit_map known_window(const sort_problem& given, u32 digit_bits) {
  const key_format format = format_of_keys(given);
  const int word_bits = 8 * larger(format.bytes, 4);
  const u32 padding = word_bits - 8 * format.bytes;
  const u64 counted = (~format.ignored >> (64 - word_bits)) >> padding << padding;
  if (!given.starts.exists())
    return digit_map::over_bits(counted == 0 ? 0 : std::countr_zero(counted), std::popcount(counted), digit_bits);
  const u64 last_bin = smaller(given.bin_limit() - 1, digit_map::ones(8 * format.bytes - (format.is_signed ? 1 : 0)));
  digit_map map = digit_map::over_bits(padding, bit_width(last_bin), digit_bits);
  map.base = format.is_signed ? u64{1} << (word_bits - 1) : 0;
  map.top = last_bin << padding;
  return map;
}

bool may_have_passes(const sort_problem& given) {
  return given.count <= radix_sort::longest && (!given.starts.exists() || given.bin_limit() > 0);
}

void weigh_passes(const sort_problem& given, const radix_sort::state& passes, const tuning& limits, candidates& may) {
  const u64 count = given.count;
  const bool is_bare = passes.format.payload_bytes == 0 && format_of_keys(given).exponent == 0;
  const bool pays = count >= limits.least_for_three_passes && (!is_bare || count <= limits.longest_bare_radix);
  constexpr u32 any = most_digits * widest_digit;
  may.digit_bits = passes.digit_bits;
  may.widest_span = limits.two_passes;
  may.widest_span_if_irregular = pays ? limits.three_passes : limits.two_passes;
  may.widest_span_if_skewed = pays ? any : limits.two_passes;
  may.widest_span_if_clustered = any;
  may.widest_span_to_open_late = count >= limits.least_for_three_passes ? 64 : limits.two_passes;
  if (count < limits.least_for_prefix / (passes.format.has_elements() ? 4 : 1)) return;

  // After one pass a bucket is a leaf, with four standard deviations to spare. After two, several make one.
  const u64 capacity = passes.lists.capacity;
  const u64 needed = divide_up(count, capacity - capacity / 20);
  if (needed <= 1U << may.digit_bits)
    may.buckets[0] = static_cast<u32>(smaller(needed + needed / 8, 1U << may.digit_bits));
  const u64 buckets = smaller(power_of_two_at_least(count / (capacity / 4)), limits.most_prefixes);
  if (!is_bare && count / buckets <= capacity - capacity / 20) may.buckets[1] = static_cast<u32>(buckets);
  may.narrowest_span_for_prefix[0] = limits.two_passes + 1;
  may.narrowest_span_for_prefix[1] = 3 * 8 + 1;
  if (!is_bare && may.buckets[1] == 0) may.widest_span_if_irregular = any;
}

}  // namespace psort::detail::gpu
