#include <bit>
#include <psort/backends/gpu/partition/radix/radix_sort.hpp>

namespace psort::detail::gpu::radix_sort {

plan::plan(const launcher& launch, const key_format& format, u64 count, counters* totals, arena& memory)
    : launch_(launch) {
  const auto counted = static_cast<u32>(~format.ignored >> 32);
  state_.has_wide_digits = format.bytes == sizeof(u32) && std::popcount(counted) > 16 &&
                           std::popcount(counted) <= int{2 * wide_bits} &&
                           fits_wide_digits(launch.device->limits.shared_bytes);
  state_.lowest_bit = std::countr_zero(counted);
  lay_out<pair>(format, count, totals, memory);
}

plan::plan(const launcher& launch, const key_field& member, u64 count, counters* totals, arena& memory)
    : launch_(launch) {
  state_.has_elements = true;
  state_.key_word = static_cast<u32>(member.offset / sizeof(u32));
  lay_out<element>(member.format, count, totals, memory);
  element_lists_.capacity = smaller(leaf_threads * sample_sort::leaf_items, launch.device->limits.longest_leaf);
  element_lists_.leaves_per_level = prefixes;
  element_lists_.leaves = memory.take<sample_sort::short_range>(suits_prefix() ? smaller(count / 16, prefixes) : 0);
}

// A leaf must have room for the keys of a prefix that is twice as frequent as the mean.
bool plan::suits_prefix() const {
  return state_.count >= launch_.device->limits.least_for_prefix / 4 &&
         state_.count / prefixes <= element_lists_.capacity / 2;
}

void plan::finish_elements(const u32* skip, u32* skips_all_digits, sample_sort::counters* counts) {
  state_.skip = skip;
  state_.skips_all_digits = skips_all_digits;
  element_lists_.counts = counts;
  list_buckets(element_lists_);
  sort_element_leaves(launch_, state_, element_lists_);
  run(state_.input, state_.home, skips_all_digits);
}

template <class Item>
void plan::lay_out(const key_format& format, u64 count, counters* totals, arena& memory) {
  state_.coder = codec<u32>::of(format);
  state_.key_bytes = format.bytes;
  state_.count = static_cast<u32>(count);
  // A processor holds one block. The tiles are cut so that all processors get equally many.
  const auto processors = static_cast<u32>(launch_.device->processors);
  const u32 rounds = divide_up(state_.count, processors * launch_.device->limits.radix_threads * items_of<Item>);
  state_.tile_length = round_up(divide_up(state_.count, rounds * processors), warp_size);
  state_.tiles = divide_up(state_.count, state_.tile_length);
  state_.totals = totals;
  for (u32*& statuses : state_.statuses)
    statuses = memory.take<u32>(std::size_t{state_.tiles} << (state_.has_wide_digits ? wide_bits : 8));
  state_.spare[0] = memory.take<Item>(count);
  if (format.bytes > 2) state_.spare[1] = memory.take<Item>(count);
}

void plan::run(sample_sort::buffer input, sample_sort::buffer home, const u32* skip) {
  state_.input = input;
  state_.home = home;
  state_.skip = skip;
  count_digits(launch_, state_);
  run_passes(launch_, state_);
}

}  // namespace psort::detail::gpu::radix_sort
