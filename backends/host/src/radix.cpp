// The threads partition a range together, until its buckets are small enough to be sorted by one thread each.
#include <psort/backends/host/memory.hpp>
#include <psort/backends/host/radix.hpp>

#include "radix_sort.hpp"
#include "vector_sort.hpp"

namespace psort::detail::host {
namespace {

using serial::buffers;
using serial::partition_buckets;

template <class Code>
struct alignas(alignment) thread_counters {
  std::size_t next[partition_buckets];
  serial::survey<Code> seen;
};
static_assert(radix_counter_bytes({2}) == 3 * sizeof(thread_counters<u64>));

template <class Items>
void copy_together(team crew, const Items& to, const Items& from, std::size_t count) {
  if (to.keys == from.keys) return;
  crew.share(count, [&](std::size_t first, std::size_t last) { to.from(first).copy(from.from(first), last - first); });
}

template <class Items, class Coder>
void sort_together(team all, const buffers<Items>& data, std::size_t count, Coder coder,
                   thread_counters<typename Coder::code>* counters) {
  const team crew = all.sized_for(count);
  if (crew.threads == 1) return serial::radix_sort(data, count, coder);
  const auto for_each_share = [&](auto work) {
    crew.run(crew.size(), [&](std::size_t part, int /*worker*/) {
      const std::size_t first = crew.start(part, count);
      work(counters[part], first, crew.start(part + 1, count) - first);
    });
  };

  for_each_share([&](auto& own, std::size_t first, std::size_t length) {
    own.seen = serial::look_at(data.current.keys + first, smaller(length + 1, count - first), coder);
  });
  serial::survey<typename Coder::code> seen;
  for (std::size_t part = 0; part < crew.size(); ++part) seen.include(counters[part].seen);
  if (seen.falls)
    crew.share(count / 2, [&](std::size_t first, std::size_t last) { data.current.mirror(first, last, count); });
  if (seen.rises || seen.falls) return copy_together(crew, data.home(), data.current, count);

  const int bits = seen.bits() <= serial::partition_bits ? serial::partition_bits
                                                         : smaller(bit_width(count / 1024), serial::partition_bits);
  const serial::top_digit digit(coder, seen, bits);
  for_each_share([&](auto& own, std::size_t first, std::size_t length) {
    serial::count_digits(data.current.keys + first, length, digit, own.next);
  });
  const std::size_t buckets = std::size_t{1} << bits;
  std::size_t starts[partition_buckets + 1] = {};
  for (std::size_t b = 0; b < buckets; ++b) {
    starts[b + 1] = starts[b];
    for (std::size_t part = 0; part < crew.size(); ++part)
      starts[b + 1] += std::exchange(counters[part].next[b], starts[b + 1]);
  }
  for_each_share([&](auto& own, std::size_t first, std::size_t length) {
    serial::scatter(data.current.from(first), length, digit, own.next, data.other);
  });
  if (digit.shift == 0) return copy_together(crew, data.home(), data.other, count);

  const std::size_t longest_alone = larger(count / crew.size() / 2, 4 * least_share);
  const auto length_of = [&](std::size_t b) { return starts[b + 1] - starts[b]; };
  crew.run(buckets, [&](std::size_t b, int /*worker*/) {
    if (length_of(b) <= longest_alone) serial::radix_sort(data.flipped().from(starts[b]), length_of(b), coder);
  });
  for (std::size_t b = 0; b < buckets; ++b) {
    if (length_of(b) > longest_alone)
      sort_together(crew, data.flipped().from(starts[b]), length_of(b), coder, counters);
  }
}

template <class Key, class Payload, bool Float>
void sort_items(team crew, const radix_task& task, std::byte* memory) {
  using items = serial::items<Key, Payload>;
  using coder = serial::key_coder<Key, Float>;
  using code = typename coder::code;
  const items spare{take<Key>(memory, task.count), take<Payload>(memory, items::carries ? task.count : 0)};
  const buffers<items> data{{static_cast<Key*>(task.keys), static_cast<Payload*>(task.payloads)}, spare, true};
  const coder encode{codec<code>::of(task.format)};
  if (crew.threads == 1) return serial::radix_sort(data, task.count, encode);
  sort_together(crew, data, task.count, encode, reinterpret_cast<thread_counters<code>*>(memory));
}

template <class Key, bool Float>
void sort_keys_of(team crew, const radix_task& task, std::byte* memory) {
  if (task.payload_bytes == sizeof(u64)) return sort_items<Key, u64, Float>(crew, task, memory);
  if (task.payload_bytes == sizeof(u32)) return sort_items<Key, u32, Float>(crew, task, memory);
  sort_items<Key, serial::no_payload, Float>(crew, task, memory);
}

template <class Key>
void sort_words(team crew, const radix_task& task, std::byte* memory) {
  if constexpr (sizeof(Key) > 1) {
    if (task.format.exponent > 0) return sort_keys_of<Key, true>(crew, task, memory);
  }
  sort_keys_of<Key, false>(crew, task, memory);
}

}  // namespace

void radix_sort(team crew, const radix_task& task, std::byte* memory) {
  if (crew.threads == 1 && task.payload_bytes == 0 && serial::try_vector_sort(task.format, task.keys, task.count))
    return;
  if (task.format.bytes == 8) return sort_words<u64>(crew, task, memory);
  if (task.format.bytes == 4) return sort_words<u32>(crew, task, memory);
  if (task.format.bytes == 2) return sort_words<u16>(crew, task, memory);
  sort_words<u8>(crew, task, memory);
}

}  // namespace psort::detail::host
