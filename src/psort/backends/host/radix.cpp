// A stable parallel radix sort that starts with the most significant digit. For a long range, the team takes these
// steps:
//
// 1. Each thread surveys its share for the lowest and the highest code, and for keys that are in order already.
// 2. Each thread counts its keys by the top digit of that extent.
// 3. A scan over the buckets, and within each over the threads, gives every thread its places. This keeps ties in
//    order.
// 4. Each thread scatters its keys to the other buffer.
// 5. Short buckets go to one thread each, and the team sorts each long bucket in the same way.
//
// Shorter ranges are sorted twice instead, in the manner of Shi and Schaeffer, "Parallel Sorting by Regular Sampling"
// (1992). Keys that are nearly in order get the split sort, which leaves only its outliers to these steps.
#include <algorithm>
#include <psort/backends/host/memory.hpp>
#include <psort/backends/host/radix.hpp>
#include <psort/backends/host/serial/packed_sort.hpp>
#include <psort/backends/host/serial/vector_sort.hpp>
#include <psort/backends/host/split_sort.hpp>

namespace psort::detail::host {
namespace {

using serial::buffers;
using serial::partition_buckets;

template <class Code>
struct alignas(alignment) thread_counters {
  std::size_t next[partition_buckets];
  serial::survey<Code> seen;
};
static_assert(radix_counter_bytes({2}, 1 << 20) == 3 * sizeof(thread_counters<u64>));

template <class Items>
void copy_together(thread_team team, const Items& to, const Items& from, std::size_t count) {
  if (to.keys == from.keys) return;
  team.share(count, [&](std::size_t first, std::size_t last) { to.from(first).copy(from.from(first), last - first); });
}

// Up to this length, and with at least so many threads, sorting everything twice costs less than the barriers of a
// partition.
constexpr std::size_t most_sorted_twice = 1 << 17;
constexpr int least_to_sort_twice = 4;
// Fewer threads than that do not beat the vector sort on one of them, up to this length.
constexpr std::size_t most_for_vectors_alone = 1 << 22;

// Finds where boundary `part` cuts each sorted share. The splitter is the median of the keys that lie that far into
// their shares, and positions break ties.
template <class Key, class Coder>
void cut_shares(thread_team team, const Key* keys, std::size_t count, std::size_t part, Coder coder,
                std::size_t* cuts) {
  std::pair<typename Coder::code, std::size_t> samples[most_threads];
  for (std::size_t s = 0; s < team.size(); ++s) {
    const std::size_t first = team.start(s, count);
    cuts[s] = first + team.start(part, team.start(s + 1, count) - first);
    if (part < team.size()) samples[s] = {coder(keys[smaller(cuts[s], team.start(s + 1, count) - 1)]), cuts[s]};
  }
  if (part == 0 || part == team.size()) return;
  auto* median = samples + team.size() / 2;
  std::nth_element(samples, median, samples + team.size());
  for (std::size_t s = 0; s < team.size(); ++s) {
    cuts[s] = partition_point(team.start(s, count), team.start(s + 1, count),
                              [&](std::size_t i) { return std::pair{coder(keys[i]), i} < *median; });
  }
}

// Each thread sorts a share. Then each collects a range of keys from all the shares, and sorts that.
template <class Items, class Coder>
void sort_twice(thread_team team, const buffers<Items>& data, std::size_t count, Coder coder) {
  const Items home = data.home();
  const Items spare = data.spare();
  std::size_t starts[most_threads + 1] = {};
  const auto sort_share = [&](std::size_t part) {
    const buffers<Items> to_spare{data.current, data.other, !data.ends_in_current};
    const std::size_t first = team.start(part, count);
    serial::radix_sort(to_spare.from(first), team.start(part + 1, count) - first, coder);
  };
  const auto collect_range = [&](std::size_t part) {
    std::size_t begins[most_threads];
    std::size_t ends[most_threads];
    cut_shares(team, spare.keys, count, part, coder, begins);
    cut_shares(team, spare.keys, count, part + 1, coder, ends);
    std::size_t place = 0;
    for (std::size_t s = 0; s < team.size(); ++s) place += begins[s] - team.start(s, count);
    for (std::size_t s = 0; s < team.size(); place += ends[s] - begins[s], ++s) {
      home.from(place).copy(spare.from(begins[s]), ends[s] - begins[s]);
    }
    starts[part + 1] = place;
  };
  const auto sort_range = [&](std::size_t part) {
    serial::radix_sort(buffers<Items>{home, spare, true}.from(starts[part]), starts[part + 1] - starts[part], coder);
  };
  in_steps(team, sort_share, collect_range, sort_range);
}

template <class Items, class Coder>
void sort_together(thread_team all, const buffers<Items>& data, std::size_t count, Coder coder,
                   thread_counters<typename Coder::code>* counters) {
  const auto* keys = data.current.keys;
  // Keys that are in order need no sort. For a long range, the survey below finds that out sooner.
  const bool is_short = count <= 4 * least_share;
  const std::size_t begin = is_short ? count : least_sorted_together;
  const bool falls = serial::is_falling(keys, begin, coder);
  if (!falls && !serial::is_rising(keys, begin, coder)) {
    const thread_team many = all.sized_to_sort(count);
    if (many.threads >= least_to_sort_twice && count <= most_sorted_twice) return sort_twice(many, data, count, coder);
  } else if (is_short) {
    if (falls) data.current.mirror(0, count / 2, count);
    return data.home().copy(data.current, count);
  }
  const thread_team team = all.sized_for(count, least_share / 2);
  if (team.threads == 1 || count < 2 * least_share) return serial::radix_sort(data, count, coder);
  const auto for_each_share = [&](auto work) {
    team.run(team.size(), [&](std::size_t part, int /*worker*/) {
      const std::size_t first = team.start(part, count);
      work(counters[part], first, team.start(part + 1, count) - first);
    });
  };

  for_each_share([&](auto& own, std::size_t first, std::size_t length) {
    own.seen = serial::look_at(data.current.keys + first, smaller(length + 1, count - first), coder);
  });
  serial::survey<typename Coder::code> seen;
  for (std::size_t part = 0; part < team.size(); ++part) seen.include(counters[part].seen);
  if (seen.falls)
    team.share(count / 2, [&](std::size_t first, std::size_t last) { data.current.mirror(first, last, count); });
  if (seen.rises || seen.falls) return copy_together(team, data.home(), data.current, count);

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
    for (std::size_t part = 0; part < team.size(); ++part)
      starts[b + 1] += std::exchange(counters[part].next[b], starts[b + 1]);
  }
  PSORT_ASSERT(starts[buckets] == count);
  for_each_share([&](auto& own, std::size_t first, std::size_t length) {
    serial::scatter(data.current.from(first), length, digit, own.next, data.other);
  });
  if (digit.shift == 0) return copy_together(team, data.home(), data.other, count);

  const std::size_t longest_alone = larger(count / team.size() / 2, least_share);
  const auto length_of = [&](std::size_t b) { return starts[b + 1] - starts[b]; };
  team.run(buckets, [&](std::size_t b, int /*worker*/) {
    if (length_of(b) <= longest_alone) serial::radix_sort(data.flipped().from(starts[b]), length_of(b), coder);
  });
  for (std::size_t b = 0; b < buckets; ++b) {
    if (length_of(b) > longest_alone) sort_together(all, data.flipped().from(starts[b]), length_of(b), coder, counters);
  }
}

template <class Key, class Payload, bool Float>
void sort_items(thread_team team, const radix_task& task, std::byte* memory) {
  using items = serial::items<Key, Payload>;
  using coder = serial::key_coder<Key, Float>;
  using code = typename coder::code;
  const items spare{take<Key>(memory, task.count), take<Payload>(memory, items::carries ? task.count : 0)};
  const items home{static_cast<Key*>(task.keys), static_cast<Payload*>(task.payloads)};
  const coder encode{codec<code>::of(task.format)};
  const auto sort = [&](const buffers<items>& data, std::size_t count) {
    // One thread is so fast on bare keys that a team pays only later.
    const bool are_few = team.threads < least_to_sort_twice;
    const bool together = team.threads > 1 && count >= (are_few ? most_sorted_twice : items::carries ? 6000 : 11000);
    if constexpr (!items::carries && sizeof(Key) >= 4) {
      if ((!together || (are_few && count <= most_for_vectors_alone)) &&
          serial::suits_vector_sort(task.format, count) && !serial::is_falling(data.current.keys, count, encode)) {
        PSORT_ASSERT(data.ends_in_current);
        if (Float) return serial::vector_sort_floats(task.format, data.current.keys, data.other.keys, count, encode);
        return serial::vector_sort(task.format, data.current.keys, count);
      }
    }
    if (together) return sort_together(team, data, count, encode, reinterpret_cast<thread_counters<code>*>(memory));
    serial::radix_sort(data, count, encode);
  };
  // Narrower keys need only one or two passes.
  if constexpr (sizeof(Key) >= 4) {
    if (split::looks_nearly_sorted(home.keys, task.count, encode) &&
        split::try_sort(team, home, spare, task.count, encode, sort)) {
      return;
    }
  }
  if constexpr (std::is_same_v<items, serial::items<u32, u32>>) {
    if (team.threads == 1 && task.count * items::bytes > 2 * serial::cached_bytes)
      return serial::sort_packed(home, reinterpret_cast<u64*>(spare.keys), task.count, encode);
  }
  sort({home, spare, true}, task.count);
}

template <class Key, bool Float>
void sort_keys_of(thread_team team, const radix_task& task, std::byte* memory) {
  if (task.payload_bytes == sizeof(u64)) return sort_items<Key, u64, Float>(team, task, memory);
  if (task.payload_bytes == sizeof(u32)) return sort_items<Key, u32, Float>(team, task, memory);
  sort_items<Key, serial::no_payload, Float>(team, task, memory);
}

}  // namespace

void radix_sort(thread_team team, const radix_task& task, std::byte* memory) {
  with_unsigned(task.format.bytes, [&]<class Key>(Key /*type*/) {
    if (task.format.exponent > 0) return sort_keys_of<Key, true>(team, task, memory);
    sort_keys_of<Key, false>(team, task, memory);
  });
}

}  // namespace psort::detail::host
