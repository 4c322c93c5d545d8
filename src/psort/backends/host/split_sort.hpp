// The sort for keys that are nearly in order, as they are after a time step. It follows Splitsort (Levcopoulos and
// Petersson, 1991).
//
// 1. Each thread classifies the keys of its share. A key is kept if it equals the envelope, the running maximum of the
//    keys that look plausible, so the kept keys cannot descend. The others are high or low outliers.
// 2. If the outliers are few, the three kinds are copied to three lists, and those of the outliers are sorted.
// 3. The lists are merged.
//
// One thread alone need not count first. It closes up the kept keys where they are, and merges from the end.
//
// The envelope never falls. So of equal keys, the high outliers came first, then the kept keys, and then the low
// outliers, and a merge in that order is stable. Only speed rests on which keys look plausible.
#pragma once

#include <array>
#include <functional>
#include <psort/backends/host/serial/radix_items.hpp>
#include <psort/backends/host/team.hpp>

namespace psort::detail::host::split {

enum kind : u8 { high, kept, low };
using counts = std::array<std::size_t, 3>;  // Of each kind.

inline constexpr std::size_t shortest = 4096;
inline constexpr std::size_t shortest_stretch = 16;   // Shorter ones cost more to find than they save.
inline constexpr std::size_t longest_stretch = 1024;  // Its keys are still in the cache when they are copied.

// Whether a sample rises over long distances, and seldom falls between neighbours.
template <class Key, class Coder>
bool looks_nearly_sorted(const Key* keys, std::size_t count, Coder coder) {
  constexpr std::size_t windows = 32;
  constexpr std::size_t window = 16;
  if (count < shortest) return false;
  const auto at = [&](std::size_t w, std::size_t i) { return coder(keys[count / windows * w + i]); };
  std::size_t descents = 0;
  for (std::size_t w = 1; w < windows; ++w) descents += at(w, 0) < at(w - 1, 0) ? 1 : 0;
  if (descents > windows / 4) return false;
  descents = 0;
  for (std::size_t w = 0; w < windows; ++w) {
    for (std::size_t i = 0; i < window; ++i) descents += at(w, i + 1) < at(w, i) ? 1 : 0;
  }
  return descents <= windows * window / 5;
}

template <class Key, class Coder>
struct classifier {
  using code = typename Coder::code;

  const Key* keys;
  std::size_t count;
  Coder coder;

  // The median of the keys from here on.
  code fence_at(std::size_t first) const {
    code around[31];
    for (std::size_t i = 0; i < std::size(around); ++i) around[i] = coder(keys[smaller(first + i, count - 1)]);
    std::ranges::nth_element(around, around + std::size(around) / 2);
    return around[std::size(around) / 2];
  }

  // One implausible key in the envelope would turn all keys up to its true place into outliers.
  bool is_plausible(std::size_t i, code own) const {
    int lower = 0;
    for (const std::size_t ahead : {1, 2, 3, 4, 64, 512}) lower += i + ahead < count && coder(keys[i + ahead]) < own;
    return lower <= 1;
  }

  // Returns the end of the keys from `first` on that can be kept at once. They do not descend, so a plausible last one
  // vouches for all. The key just before a descent is left out, since it is often the cause.
  std::size_t end_of_stretch(std::size_t first, std::size_t last, code ceiling) const {
    std::size_t end = first;
    const auto rises = [&](std::size_t i) { return coder(keys[i]) <= coder(keys[i + 1]); };
    for (bool all_rise = true; all_rise && end + 4 < last; end += all_rise ? 4 : 0) {
      __builtin_prefetch(keys + smaller(end + longest_stretch, count - 1));
      all_rise = rises(end) && rises(end + 1) && rises(end + 2) && rises(end + 3);
    }
    while (end + 1 < last && rises(end)) ++end;
    return end > first && coder(keys[end - 1]) <= ceiling && is_plausible(end - 1, coder(keys[end - 1])) ? end : first;
  }

  // For a share whose envelope stays between two fences, calls `keep(first, count)` and `reject(i, kind)` in order.
  template <class Keep, class Reject>
  void classify(std::size_t first, std::size_t last, code envelope, code ceiling, Keep keep, Reject reject) const {
    std::size_t singly = 0;  // How many keys are judged one by one before the next stretch is tried.
    for (std::size_t i = first; i < last;) {
      if (coder(keys[i]) >= envelope) {
        const std::size_t end = end_of_stretch(i, smaller(last, i + longest_stretch), ceiling);
        singly = end - i >= shortest_stretch ? 2 : smaller(4 * singly + 2, longest_stretch);
        if (end > i) envelope = coder(keys[end - 1]);
        keep(i, end - i);
        i = end;
      }
      for (const std::size_t end = smaller(last, i + larger(singly, 1)); i < end; ++i) {
        const code own = coder(keys[i]);
        if (own > envelope && own <= ceiling && is_plausible(i, own)) envelope = own;
        if (own == envelope) [[likely]] {
          keep(i, 1);
        } else {
          reject(i, own > envelope ? high : low);
        }
      }
    }
  }
};

// Merges the ranges of the three lists in `from` into `to`.
template <class Items, class Coder>
void merge(Items from, counts next, counts ends, Items to, Coder coder) {
  std::size_t own = next[kept];
  std::size_t place = 0;
  const auto code_at = [&](std::size_t i) { return coder(from.keys[i]); };
  const auto take = [&](std::size_t i) { to.set(place++, from.keys[i], from, i); };
  while (next[high] < ends[high] || next[low] < ends[low]) {
    const bool is_high =
        next[high] < ends[high] && (next[low] == ends[low] || code_at(next[high]) <= code_at(next[low]));
    const std::size_t outlier = next[is_high ? high : low]++;
    if (const auto limit = code_at(outlier); is_high) {
      while (own < ends[kept] && code_at(own) < limit) take(own++);
    } else {
      while (own < ends[kept] && code_at(own) <= limit) take(own++);
    }
    take(outlier);
  }
  to.from(place).copy(from.from(own), ends[kept] - own);
}

// The classifier reads no key behind the one that it judges, so those can be overwritten.
template <class Items, class Judge, class Sort>
void sort_alone(Items home, Items spare, const Judge& judge, Sort sort) {
  const std::size_t count = judge.count;
  counts left{};  // The high outliers are at the front of `spare`, and the low ones at its end.
  const auto keep = [&, home](std::size_t i, std::size_t length) {
    length == 1 ? home.set(left[kept], home.keys[i], home, i) : home.from(left[kept]).copy(home.from(i), length);
    left[kept] += length;
  };
  judge.classify(0, count, 0, ~typename Judge::code{0}, keep, [&, home, spare](std::size_t i, kind found) {
    spare.set(found == high ? left[high]++ : count - ++left[low], home.keys[i], home, i);
  });
  const Items lists[] = {spare, home, spare.from(count - left[low])};
  lists[low].mirror(0, left[low] / 2, left[low]);
  for (const kind list : {high, low}) {
    if (left[list] > 0) sort(serial::buffers<Items>{lists[list], home.from(left[kept]), true}, left[list]);
  }

  const auto last_code = [&](kind list) { return judge.coder(lists[list].keys[left[list] - 1]); };
  std::size_t own = left[kept];
  for (std::size_t gap = count - own; gap > 0; --gap) {
    const kind list = left[low] > 0 && (left[high] == 0 || last_code(low) >= last_code(high)) ? low : high;
    const auto move_while = [&, home, coder = judge.coder, limit = last_code(list)](auto follows) {
      for (; own > 0 && follows(coder(home.keys[own - 1]), limit); --own)
        home.set(own - 1 + gap, home.keys[own - 1], home, own - 1);
    };
    list == low ? move_while(std::greater{}) : move_while(std::greater_equal{});
    const std::size_t outlier = --left[list];
    home.set(own - 1 + gap, lists[list].keys[outlier], lists[list], outlier);
  }
}

// Sorts `home` if it is nearly in order, with `sort(buffers, count)` for the outliers. Otherwise it changes nothing
// there, and returns false. It is not inlined, so that its tables are off the stack during another sort.
template <class Items, class Coder, class Sort>
[[gnu::noinline]] bool try_sort(thread_team all, Items home, Items spare, std::size_t count, Coder coder, Sort sort) {
  using code = typename Coder::code;
  const thread_team team = all.sized_for(count);
  const auto for_each_share = [&](auto work) {
    team.run(team.size(), [&](std::size_t part, int /*worker*/) {
      work(part, team.start(part, count), team.start(part + 1, count));
    });
  };
  const classifier<std::remove_pointer_t<decltype(home.keys)>, Coder> judge{home.keys, count, coder};
  code fences[most_threads + 1] = {};
  for (std::size_t part = 1; part < team.size(); ++part)
    fences[part] = larger(fences[part - 1], judge.fence_at(team.start(part, count)));
  fences[team.size()] = ~code{0};

  counts places[most_threads];
  bool rises[most_threads];
  for_each_share([&](std::size_t part, std::size_t first, std::size_t last) {
    rises[part] = serial::is_rising(home.keys + first, smaller(last + 1, count) - first, coder);
  });
  if (std::all_of(rises, rises + team.size(), std::identity{})) return true;
  if (team.threads == 1) {
    sort_alone(home, spare, judge, sort);
    return true;
  }
  for_each_share([&](std::size_t part, std::size_t first, std::size_t last) {
    counts own{};
    judge.classify(
        first, last, fences[part], fences[part + 1], [](std::size_t, std::size_t) {},
        [&](std::size_t, kind found) { ++own[found]; });
    places[part] = {own[high], last - first - own[high] - own[low], own[low]};
  });
  counts begins{};
  counts ends{};
  std::size_t next = 0;
  for (const kind list : {high, kept, low}) {
    begins[list] = next;
    for (std::size_t part = 0; part < team.size(); ++part) next += std::exchange(places[part][list], next);
    ends[list] = next;
  }
  if (ends[kept] - begins[kept] < count - count / 3) return false;

  for_each_share([&](std::size_t part, std::size_t first, std::size_t last) {
    counts own = places[part];
    std::size_t next_kept = own[kept];
    const auto keep = [&, home, spare](std::size_t i, std::size_t length) {
      length == 1 ? spare.set(next_kept, home.keys[i], home, i) : spare.from(next_kept).copy(home.from(i), length);
      next_kept += length;
    };
    judge.classify(first, last, fences[part], fences[part + 1], keep,
                   [&, home, spare](std::size_t i, kind found) { spare.set(own[found]++, home.keys[i], home, i); });
  });
  for (const kind list : {high, low}) {
    if (ends[list] > begins[list])
      sort(serial::buffers<Items>{spare, home, true}.from(begins[list]), ends[list] - begins[list]);
  }

  // The threads take equal shares of the kept keys, each with the outliers that go before its last.
  const auto cuts_before = [&](std::size_t part) {
    if (part == 0 || part == team.size()) return part == 0 ? begins : ends;
    const std::size_t own = begins[kept] + team.start(part, ends[kept] - begins[kept]);
    const code limit = coder(spare.keys[own]);
    return counts{partition_point(begins[high], ends[high], [&](auto i) { return coder(spare.keys[i]) <= limit; }), own,
                  partition_point(begins[low], ends[low], [&](auto i) { return coder(spare.keys[i]) < limit; })};
  };
  team.run(team.size(), [&](std::size_t part, int /*worker*/) {
    const counts cuts = cuts_before(part);
    const std::size_t place = cuts[high] + (cuts[kept] - begins[kept]) + (cuts[low] - begins[low]);
    merge(spare, cuts, cuts_before(part + 1), home.from(place), coder);
  });
  return true;
}

}  // namespace psort::detail::host::split
