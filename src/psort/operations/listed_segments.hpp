// The default of a segmented_sort whose segments are listed by their begins and ends. It packs them side by side, so
// that the backend can sort them by offsets:
//
// 1. An exclusive scan of the lengths gives the offsets of the packed segments.
// 2. Each packed element finds its position in the caller's arrays. A position that repeats shows an overlap. If the
//    segments hold more elements than there are, one repeats among the first that exceed the length.
// 3. Every array is copied to a packed one, those are sorted, and they are copied back.
//
// Elements that are not plain bytes exist only on the host, where their segments are sorted in place, one at a time.
#pragma once

#include <psort/base/dense.hpp>
#include <psort/operations/sort.hpp>
#include <psort/operations/step.hpp>
#include <vector>

namespace psort::detail {

struct write_length {
  integer_view begins;
  integer_view ends;
  integer_view lengths;

  PSORT_FUNCTION void operator()(u64 s) const { lengths.store(s, ends.load(s) - begins.load(s)); }
};

struct packed_segments {
  // A table has the segment of every so many packed elements, and the others search only between two entries.
  static constexpr u64 spacing = 32;

  segments packed;
  integer_view begins;
  integer_view table;
  claim_index claims;  // Its order has the position of each packed element.

  PSORT_FUNCTION u64 total() const { return packed.start(packed.count); }
  PSORT_FUNCTION u64 segment_of(u64 i, u64 low, u64 high) const {
    return partition_point(low, high, [&](u64 s) { return packed.start(s + 1) <= i; });
  }
};

struct fill_table : packed_segments {
  PSORT_FUNCTION void operator()(u64 entry) const { table.store(entry, segment_of(entry * spacing, 0, packed.count)); }
};

struct find_position : packed_segments {
  PSORT_FUNCTION void operator()(u64 i) const {
    if (i >= total()) return;
    const u64 s = segment_of(i, table.load(i / spacing), table.load(i / spacing + 1));
    const u64 position = begins.load(s) + (i - packed.start(s));
    claims.order.store(i, position);
    claims.owners.store(position, i);
  }
};

struct lies_in_one_segment : packed_segments {
  PSORT_FUNCTION fault operator()(u64 i) const {
    return i >= total() || claims.owners.load(claims.order.load(i)) == i ? fault{}
                                                                         : segments_overlap(claims.order.load(i));
  }
};

// Copies one component between the caller's array and the packed one.
struct copy_packed : transfer {
  const u64* total;
  int unit;
  bool unpacks;

  PSORT_FUNCTION void operator()(u64 i) const {
    if (i >= *total) return;
    const u64 position = order.load(i);
    copy_in_units(from.address(unpacks ? i : position), to.address(unpacks ? position : i), bytes, unit);
  }
};

// The memory of steps 1 and 2. `offsets` stays zero unless the segments are good.
struct listing_memory {
  packed_segments lists;
  span<u64, 1, space::any> offsets;

  listing_memory(arena& memory, const integer_view& begins, u64 count, u64 length)
      : lists{{take_integers(memory, count + 1, sizeof(u64)), count, 0},
              begins,
              take_integers(memory, length / packed_segments::spacing + 2, index_bytes(count + 1)),
              {take_integers(memory, length + 1, index_bytes(length + 1)), {}}},
        offsets(take_span<u64>(memory, count + 1)) {
    const std::size_t mark = memory.mark();
    lists.claims.owners = take_integers(memory, length, index_bytes(length + 1));
    memory.rewind(mark);
  }

  template <class Backend, class Operation>
  void find_positions(Backend& backend, const Operation& operation) const {
    const u64 count = lists.packed.count;
    const integer_view& sums = lists.packed.offsets;
    backend.for_each(count + 1, fill_integers{integers_in(offsets), 0});
    backend.for_each(1, fill_integers{sums.from(count), 0});
    operation.check_contents(backend);
    backend.for_each(count, write_length{lists.begins, integers_in(operation.shape.ends), sums});
    backend.exclusive_scan(sums, count + 1);
    backend.for_each(operation.length() / packed_segments::spacing + 2, fill_table{lists});
    backend.for_each(operation.length() + 1, find_position{lists});
    backend.check(operation.length() + 1, lies_in_one_segment{lists});
    backend.for_each(count + 1, copy_indices{sums, integers_in(offsets), 0});
  }

  template <class Backend>
  void copy(Backend& backend, const raw_array& from, const raw_array& to, bool unpacks) const {
    detail::for_each_component(lists.claims.order, from, to, false, [&](const transfer& route) {
      const auto unit = static_cast<int>(smaller(route.from.unit(route.bytes), route.to.unit(route.bytes)));
      backend.for_each(to.extent[0], copy_packed{route, offsets.address(lists.packed.count), unit, unpacks});
    });
  }
};

// An order_into is packed as the positions of its elements, and then moves like any value.
template <backend_type Backend, class Operation>
void sort_packed(Backend& backend, const Operation& operation) {
  const argument_list list(operation);
  std::vector<argument> arrays;
  for (const argument& item : list.view()) {
    if (item.purpose != role::input) arrays.push_back(item);
  }
  std::vector<raw_array> packed(arrays.size());
  const u64 length = operation.length();
  const auto lay_out = [&](arena& memory) {
    for (std::size_t a = 0; a < arrays.size(); ++a) {
      packed[a] = row_major(arrays[a].array);
      packed[a].data = take_span<std::byte>(memory, packed[a].elements() * packed[a].element_bytes).data;
    }
    const listing_memory listing(memory, integers_in(operation.shape.begins), operation.shape.begins.size(), length);
    std::size_t parts = 0;
    const auto keys = operation.keys.map([&]<class Array>(const Array& /*array*/) {
      using element = typename Array::element;
      return span<element, 1, Array::where>{reinterpret_cast<element*>(packed[parts++].data), {length}, {1}};
    });
    const sort_operation<own_segments, std::remove_const_t<decltype(keys)>, array_list> sort{
        operation.name, {read_only(listing.offsets)}, keys, array_list{packed.data() + parts, packed.size() - parts}};
    return std::pair(listing, detail::plan_step(backend, memory, sort));
  };
  backend.with_memory(lay_out, [&](const auto& memory) {
    const auto& [listing, sort] = memory;
    listing.find_positions(backend, operation);
    for (std::size_t a = 0; a < arrays.size(); ++a) {
      if (arrays[a].purpose == role::indices) {
        const integer_view positions = dense_integers(packed[a].data, packed[a].element_bytes);
        backend.for_each(length, copy_indices{listing.lists.claims.order, positions, 0});
      } else {
        listing.copy(backend, arrays[a].source.exists() ? arrays[a].source : arrays[a].array, packed[a], false);
      }
    }
    sort.run(backend);
    for (std::size_t a = 0; a < arrays.size(); ++a) listing.copy(backend, packed[a], arrays[a].array, true);
  });
}

template <backend_type Backend, class Operation>
void sort_one_at_a_time(Backend& backend, const Operation& operation) {
  const auto& begins = operation.shape.begins;
  const auto lay_out = [&](arena& memory) {
    const auto offsets = take_span<u64>(memory, 2);
    const listing_memory listing(memory, integers_in(begins), begins.size(), operation.length());
    return std::pair(listing, detail::plan_step(backend, memory, operation.over(offsets)));
  };
  backend.with_memory(lay_out, [&](const auto& memory) {
    memory.first.find_positions(backend, operation);
    auto* offsets = const_cast<u64*>(memory.second.operation.shape.offsets.data);
    for (std::size_t s = 0; s < begins.size(); ++s) {
      offsets[0] = static_cast<u64>(begins[s]);
      offsets[1] = static_cast<u64>(operation.shape.ends[s]);
      memory.second.run(backend);
    }
  });
}

template <backend_type Backend, class Begins, class Ends, class Keys, class... Values>
void run_shape_default(Backend& backend,
                       const sort_operation<listed_segments<Begins, Ends>, Keys, Values...>& operation) {
  if (operation.shape.begins.size() == 0) return;
  if constexpr ((Keys::is_bitwise && ... && bitwise<typename Values::element>)) {
    detail::sort_packed(backend, operation);
  } else {
    detail::sort_one_at_a_time(backend, operation);
  }
}

}  // namespace psort::detail
