#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/keys/word_task.hpp>
#include <psort/backends/gpu/keys/words.hpp>
#include <psort/backends/gpu/reduce/segmented_reduce.cuh>

namespace psort::detail::gpu {
namespace {

constexpr u32 threads = 256;
constexpr u32 per_thread = 5;  // Loads in flight.

// How a part is stored in the word: as its code less `low`, in `bits` bits.
struct bit_field {
  u64 low;
  int bits;
};

PSORT_DEVICE bit_field bit_field_of(const key_word& word, int p) {
  if (word.ranges == nullptr) return {0, word.parts[p].bits};
  const u64 low = ~word.ranges->inverted_low[p];
  return {low, bit_width(word.ranges->high[p] - low)};
}

PSORT_DEVICE integer_view as_stored(const key_word& word, const integer_view& codes) {
  int bits = 0;
  for (int p = 0; p < word.count; ++p) bits += bit_field_of(word, p).bits;
  return word.ranges != nullptr && bits <= 32 ? integer_view{{codes.place.data, sizeof(u32)}, sizeof(u32)} : codes;
}

PSORT_DEVICE u64 low_bits(int count) { return count == 64 ? ~u64{0} : (u64{1} << count) - 1; }

PSORT_DEVICE u64 load_unaligned(const std::byte* from, int bytes) {
  u64 bits = 0;
  PSORT_NO_UNROLL
  while (bytes-- > 0) bits = bits << 8 | static_cast<u64>(from[bytes]);
  return bits;
}

template <u32 N>
PSORT_DEVICE void load_codes(const key_word::part& part, const u64 (&positions)[N], u64 (&codes)[N]) {
  if (part.is_plain_word) {
    const u32* keys = in_global<const u32>(part.keys.place.data);
    PSORT_UNROLL
    for (u32 k = 0; k < N; ++k) codes[k] = keys[positions[k]] ^ static_cast<u32>(part.coder.flip >> 32);
    return;
  }
  const int padding = 64 - 8 * part.keys.bytes;
  const auto load = [&](auto type) {
    PSORT_UNROLL
    for (u32 k = 0; k < N; ++k)
      codes[k] = *reinterpret_cast<const decltype(type)*>(part.keys.place.address(positions[k]));
  };
  if (!part.is_aligned) {
    PSORT_UNROLL
    for (u32 k = 0; k < N; ++k) codes[k] = load_unaligned(part.keys.place.address(positions[k]), part.keys.bytes);
  } else {
    if (part.keys.bytes == 4) load(u32{});
    if (part.keys.bytes == 8) load(u64{});
    if (part.keys.bytes == 2) load(u16{});
    if (part.keys.bytes == 1) load(u8{});
  }
  PSORT_UNROLL
  for (u64& code : codes) code = part.coder.encode(code << padding) >> (padding + part.shift) & low_bits(part.bits);
}

template <u32 N>
PSORT_DEVICE void store_all(const integer_view& to, const u64 (&positions)[N], const u64 (&words)[N]) {
  if (to.bytes == sizeof(u32) && to.place.is_contiguous(sizeof(u32))) {
    PSORT_UNROLL
    for (u32 k = 0; k < N; ++k) in_global<u32>(to.place.data)[positions[k]] = static_cast<u32>(words[k]);
  } else {
    PSORT_UNROLL
    for (u32 k = 0; k < N; ++k) to.store(positions[k], words[k]);
  }
}

template <u32 N>
PSORT_DEVICE void load_words(const key_word& word, const u64 (&positions)[N], u64 (&words)[N]) {
  int shift = 0;
  for (int p = 0; p < word.count; ++p) {
    const bit_field place = bit_field_of(word, p);
    u64 codes[N];
    load_codes(word.parts[p], positions, codes);
    PSORT_ASSERT(shift + place.bits <= 64);
    PSORT_UNROLL
    for (u32 k = 0; k < N; ++k) words[k] |= (codes[k] - place.low) << shift;
    shift += place.bits;
  }
}

// Calls `work(positions)` for each of this thread's batches. A position past the end of the range repeats the first of
// its batch.
template <class Work>
PSORT_DEVICE void for_each_batch(range active, Work work) {
  const u64 own = active.first + u64{block_index()} * threads * per_thread + thread_rank();
  PSORT_NO_UNROLL
  for (u64 first = own; first < active.last; first += grid_threads() * per_thread) {
    u64 positions[per_thread];
    PSORT_UNROLL
    for (u32 k = 0; k < per_thread; ++k) positions[k] = first + k * threads < active.last ? first + k * threads : first;
    work(positions);
  }
}

PSORT_KERNEL(threads, up_to_blocks(4))
void range_kernel(PSORT_GRID_CONSTANT key_word word, u64 count) {
  await_previous_kernel();
  PSORT_SHARED(storage, u64[2 * threads / warp_size]);
  auto* slots = reinterpret_cast<extremes<u64>*>(storage);
  for (int p = 0; p < word.count; ++p) {
    extremes<u64> own;
    for_each_batch({0, count}, [&](const u64(&positions)[per_thread]) {
      u64 codes[per_thread];
      load_codes(word.parts[p], positions, codes);
      PSORT_UNROLL
      for (const u64 code : codes) own.include(code);
    });
    own = block_extremes(own, slots);
    if (thread_rank() == 0) atomic_max(&word.ranges->inverted_low[p], ~own.low);
    if (thread_rank() == 0) atomic_max(&word.ranges->high[p], own.high);
    sync_block();
  }
}

PSORT_KERNEL(threads, up_to_blocks(4))
void pack_kernel(PSORT_GRID_CONSTANT key_word word, integer_view to, guard allowed, integer_view order,
                 bool starts_order) {
  await_previous_kernel();
  to = as_stored(word, to);
  if (word.ranges != nullptr && grid_rank() == 0)
    (to.bytes == sizeof(u32) ? word.ranges->skips_wide : word.ranges->skips_narrow) = 1;
  for_each_batch(allowed.active(), [&](const u64(&positions)[per_thread]) {
    u64 sources[per_thread];
    u64 codes[per_thread] = {};
    PSORT_UNROLL
    for (u32 k = 0; k < per_thread; ++k) sources[k] = positions[k];
    if (order.exists() && !starts_order) {
      PSORT_UNROLL
      for (u64& source : sources) source = order.load(source);
    }
    load_words(word, sources, codes);
    store_all(to, positions, codes);
    if (starts_order) store_all(order, positions, positions);
  });
}

PSORT_KERNEL(threads, up_to_blocks(4))
void unpack_kernel(PSORT_GRID_CONSTANT key_word word, integer_view from, guard allowed, const u64* limit) {
  await_previous_kernel();
  from = as_stored(word, from);
  for_each_batch(limit != nullptr ? range{0, *limit} : allowed.active(), [&](const u64(&positions)[per_thread]) {
    u64 codes[per_thread];
    PSORT_UNROLL
    for (u32 k = 0; k < per_thread; ++k) codes[k] = from.load(positions[k]);
    int shift = 0;
    for (int p = 0; p < word.count; ++p) {
      const key_word::part& part = word.parts[p];
      const u64 flip = part.coder.flip >> (64 - 8 * part.keys.bytes);
      const bit_field place = bit_field_of(word, p);
      const u64 mask = low_bits(place.bits);
      u64 keys[per_thread];
      PSORT_UNROLL
      for (u32 k = 0; k < per_thread; ++k) keys[k] = ((codes[k] >> shift & mask) + place.low) ^ flip;
      store_all(part.keys, positions, keys);
      shift += place.bits;
    }
  });
}

struct words_differ {
  key_word word;

  PSORT_DEVICE bool operator()(u64 i, u64 j) const {
    const u64 positions[2] = {i, j};
    u64 codes[2] = {};
    load_words(word, positions, codes);
    return codes[0] != codes[1];
  }
};

}  // namespace

void pack_word(const launcher& launch, const key_word& word, const integer_view& codes, u64 count, const guard& allowed,
               const integer_view& order, bool starts_order) {
  if (word.pack != nullptr)
    return word.pack(word.keys, {launch, count, allowed, codes, order, starts_order, word.low_byte, word.from_sources});
  if (word.ranges != nullptr) launch.chained(range_kernel, {u64{4} * launch.device->processors, threads}, word, count);
  launch.chained(pack_kernel, launch.cover(count, threads, per_thread), word, codes, allowed, order, starts_order);
}

void unpack_word(const launcher& launch, const key_word& word, const integer_view& codes, u64 count,
                 const guard& allowed, const u64* limit) {
  launch.chained(unpack_kernel, launch.cover(count, threads, per_thread), word, codes, allowed, limit);
}

void mark_word_heads(const launcher& launch, key_word word, const run_marks& marks, bool adds) {
  if (word.lone.bytes > 0) word.parts[0].coder = codec<u64>::of(word.lone);  // Equal floats can differ in their bits.
  launch(mark_heads<words_differ>, launch.cover(marks.length), marks, words_differ{word}, adds);
}

}  // namespace psort::detail::gpu
