// The sort of keys and payloads of 4 bytes each, on one thread and past the cache. A pass that writes to one array is
// much faster than one that writes to two, so the first pass packs each pair into a word. Each bucket is then sorted as
// words, and unpacked. The words that have been unpacked, which are still in the cache, serve as its second buffer.
#pragma once

#include <psort/backends/host/serial/radix_sort.hpp>

namespace psort::detail::serial {

template <class Coder>
struct packed_coder {
  using code = u32;
  Coder coder;

  code operator()(u64 word) const { return coder(static_cast<u32>(word)); }
};

// `words` has room for `count` of them.
template <class Coder>
void sort_packed(items<u32, u32> home, u64* words, std::size_t count, Coder coder) {
  using pairs = items<u32, u32>;
  using packed = items<u64, no_payload>;
  const auto seen = look_at(home.keys, count, coder);
  if (seen.falls) home.mirror(0, count / 2, count);
  if (seen.rises || seen.falls) return;

  const top_digit digit(coder, seen, smaller(bit_width(count * sizeof(u64) / cached_bytes) + 3, partition_bits));
  std::size_t next[partition_buckets];
  count_digits(home.keys, count, digit, next);
  std::size_t start = 0;
  for (std::size_t& slot : next) start += std::exchange(slot, start);
  for (std::size_t i = 0; i < count; ++i) {
    const u32 key = home.keys[i];
    u64* word = words + next[digit(key)]++;
    *word = u64{home.payloads[i]} << 32 | key;
    fetch_next_line(word);
  }

  std::size_t first = 0;
  for (const std::size_t last : next) {
    const std::size_t length = last - first;
    const bool has_buffer = length <= first;
    u64* own = words + first;
    if (has_buffer) radix_sort(buffers<packed>{{own}, {own - length}, true}, length, packed_coder<Coder>{coder});
    const pairs target = home.from(std::exchange(first, last));
    for (std::size_t i = 0; i < length; ++i) {
      target.keys[i] = static_cast<u32>(own[i]);
      target.payloads[i] = static_cast<u32>(own[i] >> 32);
    }
    auto* halves = reinterpret_cast<u32*>(own);
    if (!has_buffer) radix_sort(buffers<pairs>{target, {halves, halves + length}, true}, length, coder);
  }
}

}  // namespace psort::detail::serial
