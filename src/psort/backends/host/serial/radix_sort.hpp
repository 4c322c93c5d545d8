// A stable radix sort on one thread (Knuth, The Art of Computer Programming, volume 3, section 5.2.5). It takes these
// steps on a range:
//
// 1. It surveys the keys, and is done if they rise or strictly fall. A few far outliers are split off.
// 2. If the range is larger than the cache, it partitions by the most significant digit that varies, and sorts each
//    bucket.
// 3. In the cache, two passes from the least significant digit order the highest bits that vary. They take enough bits
//    that few keys still tie, and each run of ties is then sorted in the same way. Keys that cluster, as floats do,
//    are compared instead where that is faster (short_sorts.hpp).
//
// Every pass is stable, and each level narrows the range of the codes.
#pragma once

#include <psort/backends/host/serial/radix_items.hpp>
#include <psort/backends/host/serial/short_sorts.hpp>
#include <utility>

namespace psort::detail::serial {

inline constexpr std::size_t cached_bytes = 512 << 10;
inline constexpr int widest_digit = 12;

// Orders the items by the digit, which has up to twice `bits` bits, and returns in which of the two buffers they end.
// It is not inlined, so that the counters are off the stack during the recursion.
template <class Items, class Digit>
[[gnu::noinline]] Items sort_by_two_digits(Items from, Items to, std::size_t count, Digit digit, int bits) {
  PSORT_ASSERT(bits <= widest_digit);
  const std::size_t mask = (std::size_t{1} << bits) - 1;
  u32 next[2][1 << widest_digit];
  for (u32* counts : next) std::fill_n(counts, mask + 1, 0);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t both = digit(from.keys[i]);
    ++next[0][both & mask];
    ++next[1][both >> bits];
  }
  for (u32* places : next) {
    if (places == next[1] && places[0] == count) break;
    u32 start = 0;
    for (std::size_t b = 0; b <= mask; ++b) start += std::exchange(places[b], start);
    for (std::size_t i = 0; i < count; ++i) {
      const auto key = from.keys[i];
      const std::size_t place = places[digit(key) & mask]++;
      to.set(place, key, from, i);
      to.fetch(place + 1);
    }
    digit.shift += bits;
    std::swap(from, to);
  }
  return from;
}

template <class Items, class Coder>
void radix_sort(const buffers<Items>& data, std::size_t count, Coder coder);

// A few far outliers would leave all other keys in one bucket. If a sample shows that, the keys outside its range are
// moved to either side, and the three parts are sorted on their own. It does nothing unless the middle part has most of
// the keys, whose range it then narrows, so the sort stays linear.
template <class Items, class Coder>
bool split_off_outliers(const buffers<Items>& data, std::size_t count, Coder coder,
                        const survey<typename Coder::code>& seen) {
  using code = typename Coder::code;
  constexpr std::size_t samples = 16;
  if (count < 16 * samples || seen.bits() <= widest_digit) return false;
  survey<code> usual;
  for (std::size_t s = 0; s < samples; ++s) {
    const code sampled = coder(data.current.keys[count / samples * s]);
    usual.include({sampled, sampled});
  }
  if (usual.bits() + 6 > seen.bits()) return false;
  const code margin = 2 * (usual.high - usual.low);
  const code low = usual.low - smaller(margin, usual.low - seen.low);
  const code high = usual.high + smaller(margin, seen.high - usual.high);
  std::size_t below = 0;
  std::size_t above = 0;
  for (std::size_t i = 0; i < count; ++i) {
    below += coder(data.current.keys[i]) < low ? 1 : 0;
    above += coder(data.current.keys[i]) > high ? 1 : 0;
  }
  if (below + above > count / 8) return false;
  std::size_t ends[3] = {0, below, count - above};
  std::size_t middle = below;
  for (std::size_t i = 0; i < count; ++i) {
    const auto key = data.current.keys[i];
    data.other.set(coder(key) < low ? ends[0]++ : coder(key) > high ? ends[2]++ : middle++, key, data.current, i);
  }
  radix_sort(data.flipped(), below, coder);
  radix_sort(data.flipped().from(below), middle - below, coder);
  radix_sort(data.flipped().from(middle), above, coder);
  return true;
}

// Returns whether different keys of a small sample share their digit, which hardly happens among evenly spread keys.
// Such keys would need many levels of passes.
template <class Key, class Digit>
bool are_clustered(const Key* keys, std::size_t count, const Digit& digit) {
  constexpr std::size_t samples = 16;
  const std::size_t step = count / samples;
  int pairs = 0;
  for (std::size_t a = 1; a < samples; ++a) {
    for (std::size_t b = 0; b < a; ++b)
      pairs += static_cast<int>(digit(keys[a * step]) == digit(keys[b * step])) &
               static_cast<int>(keys[a * step] != keys[b * step]);
  }
  return pairs > 2;
}

// The items are at home in the order of their digits. Sorts each run that shares one.
template <class Items, class Coder>
void sort_ties(const buffers<Items>& data, std::size_t count, const top_digit<Coder> digit) {
  const buffers<Items> at_home{data.home(), data.spare(), true};
  const Items home = at_home.current;
  for (std::size_t i = 1; digit.shift > 0 && i < count; ++i) {
    const std::size_t shared = digit(home.keys[i - 1]);
    if (digit(home.keys[i]) != shared) continue;
    const std::size_t first = i - 1;
    while (i < count && digit(home.keys[i]) == shared) ++i;
    if (i - first > 2) {
      radix_sort(at_home.from(first), i - first, digit.coder);
    } else if (digit.coder(home.keys[first + 1]) < digit.coder(home.keys[first])) {
      home.from(first).mirror(0, 1, 2);
    }
  }
}

template <class Items, class Coder>
void sort_in_cache(const buffers<Items>& data, std::size_t count, Coder coder,
                   const survey<typename Coder::code>& seen) {
  const int affordable = smaller(bit_width(count) - 1, widest_digit);  // No more counters than keys.
  const int bits = seen.bits() <= affordable ? seen.bits()
                   : seen.bits() <= 2 * affordable
                       ? divide_up(seen.bits(), 2)
                       : smaller((bit_width(count) + 5) / 2, smaller(affordable + 1, widest_digit));
  top_digit digit(coder, seen, 2 * bits);
  if (count <= short_limit ||
      (count <= most_as_words && digit.shift > 0 && are_clustered(data.current.keys, count, digit))) {
    digit = {coder, seen, 64 - index_bits};
    sort_by_few_words(data, count, digit);
  } else {
    data.home().copy(data.current, count);  // This also brings both buffers into the cache.
    data.home().copy(sort_by_two_digits(data.home(), data.spare(), count, digit, bits), count);
  }
  sort_ties(data, count, digit);
}

template <class Items, class Coder>
void radix_sort(const buffers<Items>& data, std::size_t count, Coder coder) {
  if (count <= 1) return data.home().copy(data.current, count);
  if constexpr (sizeof(typename Coder::code) == sizeof(u32)) {
    if (count <= short_limit) return sort_by_ranks(data, count, coder);
  }
  const auto seen = look_at(data.current.keys, count, coder);
  if (seen.falls) data.current.mirror(0, count / 2, count);
  if (seen.rises || seen.falls) return data.home().copy(data.current, count);
  if (split_off_outliers(data, count, coder, seen)) return;
  if constexpr (Items::carries && sizeof(typename Coder::code) == sizeof(u64)) {
    if (count > most_as_words && seen.bits() > 2 * widest_digit && suits_words(count) &&
        are_clustered(data.current.keys, count, top_digit(coder, seen, partition_bits))) {
      const top_digit digit(coder, seen, 64 - bit_width(count));
      sort_by_words(data, count, digit, bit_width(count), data.other.keys);
      return sort_ties(data, count, digit);
    }
  }
  if (count * Items::bytes <= cached_bytes) return sort_in_cache(data, count, coder, seen);

  const int bits = seen.bits() <= partition_bits
                       ? partition_bits
                       : smaller(bit_width(count * Items::bytes / cached_bytes) + 3, partition_bits);
  const top_digit digit(coder, seen, bits);
  std::size_t next[partition_buckets];
  count_digits(data.current.keys, count, digit, next);
  std::size_t start = 0;
  for (std::size_t& slot : next) start += std::exchange(slot, start);
  scatter(data.current, count, digit, next, data.other);
  if (digit.shift == 0) return data.home().copy(data.other, count);
  std::size_t first = 0;
  for (const std::size_t last : next) {
    radix_sort(data.flipped().from(first), last - first, coder);
    first = last;
  }
}

}  // namespace psort::detail::serial
