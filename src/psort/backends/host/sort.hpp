// Sorts host data, one segment at a time as the schedule deals them out. Very short segments are sorted by ranking.
// Contiguous built-in keys go to the radix sort where they are, and carry a single value or an index along. Small keys
// with a comparator are sorted with an index if they have values, and else alone. Other keys yield an order, which is
// then applied to every array. Keys of a copy_into are first copied to their target, and so are values that move with
// the keys rather than by an order.
#pragma once

#include <cstddef>
#include <optional>
#include <psort/backends/host/bins.hpp>
#include <psort/backends/host/order.hpp>
#include <psort/backends/host/permute.hpp>
#include <psort/backends/host/schedule.hpp>
#include <psort/backends/host/serial/short_row.hpp>
#include <psort/base/sort_keys.hpp>

namespace psort::detail::host {

template <class Array>
bool is_contiguous(const Array& array) {
  return array.stride[Array::rank - 1] == 1;
}

template <class Keys>
bool is_sorted(const Keys& keys) {
  for (std::size_t i = 1; i < keys.array.size(); ++i) {
    if (precedes_at(keys, i, i - 1)) return false;
  }
  return true;
}

// Returns whether each segment is sorted, for fewer than 2^32 keys. It counts all descents and subtracts those at the
// start of a segment, which avoids a short loop for each segment.
template <class Keys, class Offsets>
bool are_sorted(const Keys keys, const Offsets offsets) {
  const auto start_of = [&](std::size_t s) { return static_cast<std::size_t>(offsets[s]); };
  const std::size_t end = start_of(offsets.size() - 1);
  u32 descents = 0;
  for (std::size_t i = start_of(0) + 1; i < end; ++i) descents += precedes_at(keys, i, i - 1) ? 1 : 0;
  for (std::size_t s = 1, previous = start_of(0); start_of(s) < end; previous = start_of(s++)) {
    if (start_of(s) != previous) descents -= precedes_at(keys, start_of(s), start_of(s) - 1) ? 1 : 0;
  }
  return descents == 0;
}

template <class Keys>
inline constexpr bool may_sort_in_place = Keys::plain && Keys::moved;

template <class Keys, class... Values>
inline constexpr bool may_carry = sizeof...(Values) == 0;
template <class Keys, class T, int Rank, space Where>
inline constexpr bool may_carry<Keys, span<T, Rank, Where>> =
    Rank == Keys::rank && bitwise<T> && (sizeof(T) == 4 || sizeof(T) == 8) && alignof(T) == sizeof(T);
template <class Keys, class T, int Rank, space Where>
inline constexpr bool may_carry<Keys, copied<T, Rank, Where>> = may_carry<Keys, span<T, Rank, Where>>;

template <class Keys, class... Values>
bool carries_values([[maybe_unused]] const Keys& keys, [[maybe_unused]] const Values&... values) {
  if constexpr (may_sort_in_place<Keys> && may_carry<Keys, Values...>) {
    return (is_contiguous(keys.array) && ... && is_contiguous(values));
  } else {
    return false;
  }
}

template <division Division, class Keys>
std::size_t widest_of(const Keys& keys) {
  return keys.apply([&](const auto&... parts) { return widest_buffer<Division>(parts.array...); });
}

template <division Division, class Keys, class... Values>
std::size_t widest_moved(const Keys& keys, const Values&... values) {
  return keys.apply(
      [&](const auto&... parts) { return widest_buffer<Division>(target_of(parts.array)..., values...); });
}

// The memory of sort_by_order, which moves the arrays through what the sort of the order no longer needs.
template <class Keys>
std::size_t bytes_to_sort_by_order(thread_team team, std::size_t count, std::size_t index, std::size_t widest) {
  return larger(order_bytes<Keys>(team, count, index), aligned(count * index) + aligned(count * widest));
}

template <class Shape, class Keys, class... Values>
schedule plan_sort(thread_team all, std::size_t longest, const Keys& keys, const Values&... values) {
  return {all, keys.array.size() * keys.array.components(), longest, [&](thread_team team, std::size_t held) {
            if (carries_values(keys, values...)) {
              return (aligned(held * Keys::bytes) + ... + aligned(held * sizeof(typename Values::element))) +
                     radix_counter_bytes(team, held);
            }
            if (carries_keys<Keys> && sizeof...(Values) == 0) return compared_bytes<Keys>(team, held, 0);
            return bytes_to_sort_by_order<Keys>(team, held, index_bytes(longest),
                                                widest_moved<division_of<Shape>>(keys, values...));
          }};
}

// Moves the values, and the keys unless they have moved. `bytes` is the size of the buffer.
template <division Division, class Index, class Keys, class... Values>
void move_by_order(thread_team team, const segment& part, const Index* sources, std::byte* buffer,
                   [[maybe_unused]] std::size_t bytes, bool keys_moved, const Keys& keys, const Values&... values) {
  found_order<Index> order{sources, nullptr};
  std::optional<local_moves> local;
  if constexpr (sizeof(Index) == sizeof(u32) && Keys::built_in && Keys::is_bitwise &&
                (bitwise<typename Values::element> && ...)) {
    const std::size_t widest = larger(widest_buffer<Division>(values...), keys_moved ? 0 : widest_of<Division>(keys));
    if (part.count >= local_moves::shortest && widest > 0) {
      local.emplace(team, sources, part.count, widest, buffer, bytes);
      if (local->is_planned()) order.local = &*local;
    }
  }
  std::optional<joint_gather> copies;
  if constexpr (std::is_same_v<Index, u32>) {
    if (part.count >= least_share) order.copies = &copies.emplace(team, sources, part.count);
  }
  if (!keys_moved)
    keys.apply([&](const auto&... parts) { (host::permute<Division>(team, order, part, buffer, parts.array), ...); });
  (host::permute<Division>(team, order, part, buffer, values), ...);
  if (copies) copies->finish();
}

template <class Index, division Division, class Keys, class... Values>
void sort_by_order(thread_team team, const segment& part, std::byte* memory, const Keys& keys,
                   const Values&... values) {
  Index* sources = list_all<Index>(team, part.count, memory);
  std::byte* buffer = memory + aligned(part.count * sizeof(Index));
  const auto own = keys_in<Division>(keys, part);
  bool keys_moved = false;
  if constexpr (may_sort_in_place<Keys>) {
    keys_moved = is_contiguous(own.array);
    const key_format format = format_of<typename Keys::key>(Keys::descending);
    if (keys_moved) radix_sort(team, {format, part.count, own.array.data, sources, sizeof(Index)}, buffer);
  }
  if constexpr (carries_keys<Keys>) {
    order_by_comparing<Index, true>(team, own, part.count, memory);
    keys_moved = true;
  } else if (!keys_moved) {
    order_by<Index>(team, own, part.count, memory);
  }
  const std::size_t widest = keys_moved ? widest_buffer<Division>(values...) : widest_moved<Division>(keys, values...);
  const std::size_t bytes = bytes_to_sort_by_order<Keys>({}, part.count, sizeof(Index), widest);
  host::move_by_order<Division>(team, part, sources, buffer, bytes - aligned(part.count * sizeof(Index)), keys_moved,
                                keys.map([](const auto& array) { return target_of(array); }), values...);
}

// The bins as they lie in memory, if they do. Under outside_last these are the numbers before it.
template <class Array, class Ordering>
integer_view stored_bins(const Array& array, [[maybe_unused]] const Ordering& ordering) {
  using bin = typename key_type<Ordering, std::remove_const_t<typename Array::element>>::type;
  const flat_view elements = flat_view_of(raw_array_of(source_of(array)), false);
  if constexpr (std::is_same_v<Ordering, natural>) {
    return {elements, sizeof(bin), std::is_signed_v<bin>};
  } else if constexpr (std::is_same_v<Ordering, composed<member_rule<bin>, std::size_t>>) {
    return {{elements.data + ordering.first, elements.stride}, sizeof(bin), std::is_signed_v<bin>};
  } else if constexpr (is_clamped<Ordering>) {
    return host::stored_bins(array, ordering.first);
  } else {
    return {};
  }
}

// bin_by_key by counting. `report()` throws for a bin that is outside.
template <class Shape, class Keys, class... Values>
struct counted_bins {
  thread_team team;
  const Shape& shape;
  const Keys& keys;
  std::size_t count = keys.array.size();
  std::size_t bins = shape.offsets.size() - 1;
  integer_view stored = host::stored_bins(keys.array, keys.compare);

  // A lone value that travels with its key needs no gather.
  bool suits(const Values&... values) const { return suits_counting(count, bins) && !carries_values(keys, values...); }

  std::size_t buffer_bytes(const Values&... values) const {
    const std::size_t widest = larger(widest_of<division::bins>(keys), widest_buffer<division::bins>(values...));
    return larger(counting_bytes(team, count, bins) + (stored.exists() ? 0 : aligned(count * sizeof(u32))),
                  aligned(count * widest));
  }
  std::size_t bytes(const Values&... values) const { return aligned(count * sizeof(u32)) + buffer_bytes(values...); }

  template <class Report>
  void run(std::byte* memory, const Report& report, const Values&... values) const {
    u32* order = take<u32>(memory, count);
    bins_task task{stored, static_cast<u32>(count), static_cast<u32>(bins), integers_in(shape.offsets), order};
    std::byte* rest = memory;
    if (!stored.exists()) {
      task.bins = dense_integers(take(rest, count * sizeof(u32)), sizeof(u32));
      team.for_each(count, [&, given = bins_in<false>(source_keys(keys))](std::size_t i) {
        task.bins.store(i, smaller(static_cast<u64>(+given[i]), bins));
      });
    }
    if (!order_bins(team, task, shape.keeps_outside, rest)) return report();
    host::move_by_order<division::bins>(team, {0, 0, count}, order, memory, buffer_bytes(values...), false, keys,
                                        values...);
  }
};

// It is not inlined, so that the loop over short rows stays tight.
template <division Division, class Keys, class... Values>
[[gnu::noinline]] void sort_segment(thread_team team, const segment& part, std::byte* memory,
                                    [[maybe_unused]] std::size_t longest, const Keys& keys, const Values&... values) {
  if (team.threads == 1 && host::is_sorted(keys_in<Division>(keys, part))) {
    return (host::permute<Division>(team, identity{}, part, memory, values), ...);
  }
  if constexpr (may_sort_in_place<Keys> && may_carry<Keys, Values...>) {
    if (carries_values(keys, values...)) {
      host::copy_sources<Division>(team, part, values...);
      radix_task task{format_of<typename Keys::key>(Keys::descending), part.count,
                      part_of<Division>(keys.array, part).data, nullptr, 0};
      ((task.payloads = part_of<Division>(values, part).data, task.payload_bytes = sizeof(typename Values::element)),
       ...);
      return radix_sort(team, task, memory);
    }
  }
  if constexpr (carries_keys<Keys> && sizeof...(Values) == 0) {
    host::sort_by_comparing(team, keys_in<Division>(keys, part), memory);
  } else {
    with_index_type(longest,
                    [&](auto index) { sort_by_order<decltype(index), Division>(team, part, memory, keys, values...); });
  }
}

// `order` sorts the bins.
template <class Offsets, class Bins, class Order>
void write_starts(thread_team team, const Offsets& offsets, const Bins& sorted, const Order& order) {
  team.share(offsets.size(), [&](std::size_t first, std::size_t last) {
    const auto bin_at = [&](std::size_t i) {
      return static_cast<std::size_t>(+sorted[static_cast<std::size_t>(order[i])]);
    };
    std::size_t start = 0;
    for (std::size_t bin = first; bin < last; ++bin) {
      // The search gallops, since the next bin mostly starts nearby.
      std::size_t reach = 1;
      while (start + reach < sorted.size() && bin_at(start + reach) < bin) reach *= 2;
      start =
          partition_point(start, smaller(start + reach, sorted.size()), [&](std::size_t i) { return bin_at(i) < bin; });
      offsets[bin] = static_cast<typename Offsets::element>(start);
    }
  });
}

// Segments that are sorted already must still be copied if there is a copy_into.
template <class Keys, class... Values>
bool has_sources(const Keys& /*keys*/, const Values&... values) {
  [[maybe_unused]] const auto copies = []<class Array>([[maybe_unused]] const Array& array) {
    if constexpr (is_array_list<Array>) {
      return array_list(array).sources != nullptr;
    } else {
      return is_copied<Array>;
    }
  };
  return (operands_of<Keys>::may_have_sources || ... || copies(values));
}

template <class Shape, class Keys, class... Values>
void sort(const schedule& plan, std::byte* memory, const Shape& shape, const Keys& keys, const Values&... values) {
  plan.run(
      shape, keys.array, memory,
      [keys = borrowed_keys(keys), values..., longest = plan.longest()](thread_team team, const segment& part,
                                                                        std::byte* own) {
        constexpr division kind = division_of<Shape>;
        constexpr bool has_rows = kind == division::rows || kind == division::segments;
        keys.apply([&](const auto&... parts) { host::copy_sources<kind>(team, part, parts.array...); });
        if constexpr (has_rows && Keys::coded && serial::parts_suit_short_rows<Keys> &&
                      (serial::suits_short_rows<Values, Keys::rank> && ...)) {
          if (part.count <= serial::short_row) {
            host::copy_sources<kind>(team, part, values...);
            return serial::sort_short_row(part.first, keys_in<kind>(keys, part), part_of<kind>(values, part)...);
          }
        }
        sort_segment<kind>(team, part, own, longest, keys, values...);
      },
      [=, keys = borrowed_keys(keys), copies = host::has_sources(keys, values...)]([[maybe_unused]] std::size_t first,
                                                                                   [[maybe_unused]] std::size_t last) {
        if constexpr (division_of<Shape> == division::segments && Keys::coded && !(is_order_sink<Values> || ...)) {
          return !copies && host::are_sorted(keys, shape.offsets.slice(first, last - first + 1));
        } else {
          return false;
        }
      });
  if constexpr (division_of<Shape> == division::bins && Keys::moved) {
    write_starts(plan.team(), shape.offsets, bins_in<false>(keys), identity{});
  } else if constexpr (division_of<Shape> == division::bins) {
    write_starts(plan.team(), shape.offsets, bins_in<false>(keys), values.indices...);
  }
}

}  // namespace psort::detail::host
