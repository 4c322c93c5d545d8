// After the passes by a prefix, the keys form buckets that are in order among each other. This kernel finds their ends
// by binary search, and lists them for the sample sort just as one of its own levels would.
#include <psort/backends/gpu/partition/radix/radix_sort.hpp>
#include <psort/backends/gpu/partition/sample/bucket_offsets.cuh>

namespace psort::detail::gpu::radix_sort {
namespace {

constexpr u32 threads = 64;

// A thread's bucket has `1 << shift` prefixes.
PSORT_KERNEL(threads)
void list_buckets_kernel(PSORT_GRID_CONSTANT state given, sample_sort::work_lists lists, int shift) {
  await_previous_kernel();
  const prefix_map prefix = given.totals->prefix;
  if (*given.skip != 0 || !prefix.is_used) return;
  const u32* keys = given.has_elements ? static_cast<const u32*>(given.spare[1]) + given.key_word
                                       : static_cast<const u32*>(given.home.keys);
  const u64 stride = given.has_elements ? sizeof(element) / sizeof(u32) : 1;
  const auto bucket = static_cast<u32>(grid_rank());
  u32 ends[2] = {};
  prefix.with_digits(given.coder, [&](auto prefix_of) {
    for (u32 step = 1U << (bit_width(given.count) - 1); step > 0; step /= 2) {
      PSORT_UNROLL
      for (u32 k = 0; k < 2; ++k) {
        const bool is_before =
            prefix_of(keys[(smaller(ends[k] + step, given.count) - 1) * stride]) >> shift < bucket + k;
        if (is_before) ends[k] = smaller(ends[k] + step, given.count);
      }
    }
  });
  const u32 size = ends[1] - ends[0];
  const bool too_long = size > lists.capacity;
  if (too_long && given.has_elements) *given.skips_all_digits = 0;
  if (too_long && !given.has_elements) lists.add_subarray(resumed_depth % 2, ends[0], size);
  const u64 joined = sample_sort::joined_size(ends[0], size, !too_long, lists.capacity);
  sample_sort::add_leaves(lists, sample_sort::source::home, ends[0], joined, too_long || joined == 0 ? 0 : 1);
}

}  // namespace

void plan::list_buckets(const sample_sort::work_lists& lists) const {
  // Several buckets make a leaf, so that the leaves are nearly full.
  const u32 buckets = smaller(power_of_two_at_least(larger(state_.count / (lists.capacity / 4), threads)), prefixes);
  PSORT_ASSERT(buckets <= lists.leaves_per_level);
  launch_.chained(list_buckets_kernel, {buckets / threads, threads}, state_, lists,
                  prefix_bits - bit_width(buckets - 1));
}

}  // namespace psort::detail::gpu::radix_sort
