// The second step of the near sort for buckets of one width: a counting sort by the value within the bucket. A long
// bucket is counted first, and then placed a chunk at a time.
#include <psort/backends/gpu/partition/near/runs.cuh>

namespace psort::detail::gpu::near_sort {
namespace {

constexpr u32 items = 9;
constexpr u32 chunk_length = threads * items;

struct bucket_memory {
  bucket_runs runs;
  digit_ranks ranks;
  u32 shifts[threads];  // For each value: where its keys of a chunk go, less where they are staged.
  u32 sources[chunk_length];
  u8 values[chunk_length];
};

// A warp's share of a chunk. Keys past the end have the highest value.
struct warp_share {
  u32 sources[items] = {};
  u32 values[items] = {};  // As offsets of their counters.

  // Returns whether the warp has any keys.
  PSORT_DEVICE bool pull(const state& given, bucket_runs& runs, const opened_bucket& bucket, u32 chunk, u32 bits) {
    const u32 first = chunk + warp_index() * items * warp_size;
    if (first >= bucket.length) return false;
    runs.pull(given, bucket.runs, first, bucket.length, sources, values);
    PSORT_UNROLL
    for (u32& value : values) value = digit_ranks::offset_of(value / tile_length & ((1U << bits) - 1));
    return true;
  }
};

// Returns where the keys of this thread's value start in the bucket.
PSORT_DEVICE u32 count_long_bucket(const state& given, bucket_memory& memory, const opened_bucket& bucket, u32 bits) {
  memory.ranks.clear();
  warp_share own;
  for (u32 chunk = 0; own.pull(given, memory.runs, bucket, chunk, bits); chunk += chunk_length) {
    PSORT_UNROLL
    for (const u32 value : own.values) atomic_add(&memory.ranks.counter(value), 1);
  }
  sync_block();
  return block_exclusive_sum(memory.ranks.total(), memory.ranks.slots);
}

template <class Word>
PSORT_DEVICE void count_out(const state& given, bucket_memory& memory, const bucket_map& map, u32 number) {
  const opened_bucket bucket = memory.runs.open(given, number);
  const bool is_long = bucket.length > chunk_length;
  u32 next = is_long ? count_long_bucket(given, memory, bucket, map.width_bits) : 0;
  const u32 lowest = number << map.width_bits;
  for (u32 chunk = 0; chunk == 0 || chunk < bucket.length; chunk += chunk_length) {
    memory.ranks.clear();
    warp_share own;
    const bool has_keys = own.pull(given, memory.runs, bucket, chunk, map.width_bits);
    if (has_keys) memory.ranks.rank(own.values);
    sync_block();
    const u32 total = memory.ranks.total();
    const u32 start = memory.ranks.scan(total);
    if (!is_long) next = start;
    if (chunk == 0 && given.starts.exists() && thread_rank() >> map.width_bits == 0 &&
        lowest + thread_rank() <= given.bins)
      given.starts.store(lowest + thread_rank(), bucket.first + next);
    if (is_long) memory.shifts[thread_rank()] = next - start;
    next += total;
    const auto stage = [&](bool with_values) {
      PSORT_UNROLL
      for (u32 i = 0; i < items; ++i) {
        const u32 place = memory.ranks.place(own.values[i]);
        memory.sources[place] = own.sources[i];
        if (with_values) memory.values[place] = static_cast<u8>(own.values[i] / sizeof(u32));
      }
    };
    if (has_keys) is_long || given.home.keys != nullptr ? stage(true) : stage(false);
    sync_block();
    const auto write = [&](auto place) {
      write_result<Word>(
          given, bucket.first, smaller(bucket.length - chunk, chunk_length), place,
          [&](u32 i) { return memory.sources[i]; },
          [&](u32 i) {
            return given.coder<Word>().decode_integer(static_cast<Word>(map.base) + lowest + memory.values[i]);
          });
    };
    if (!is_long) return write([](u64 i) { return i; });
    write([&](u64 i) { return static_cast<u32>(i) + memory.shifts[memory.values[i]]; });
  }
}

template <class Word>
PSORT_KERNEL(threads, up_to_blocks(6))
void count_out_kernel(PSORT_GRID_CONSTANT state given) {
  await_previous_kernel();
  PSORT_SHARED(memory, bucket_memory);
  if (given.decided->route != route::near_widths) return;
  const bucket_map map = given.shared->map;
  // The bins outside come first, since they may be long, and then those whose entries L2 still holds.
  tile_queue{map.buckets + given.outside_buckets, given.shared->tickets + 1}.for_each([&](u64 item) {
    const auto number = static_cast<u32>(item);
    count_out<Word>(given, memory, map,
                    number < given.outside_buckets ? map.buckets + number : number - given.outside_buckets);
  });
}

}  // namespace

void count_out_buckets(const launcher& launch, const state& given) {
  const auto kernel = given.keys.bytes == sizeof(u64) ? count_out_kernel<u64> : count_out_kernel<u32>;
  const u32 resident = launch.resident_blocks(reinterpret_cast<const void*>(kernel), threads, 0);
  launch.chained(kernel, {smaller(given.most_buckets + given.outside_buckets, resident), threads}, given);
}

}  // namespace psort::detail::gpu::near_sort
