// The operations that only read their keys, as a group runs them. Each member takes its own share of the queries or of
// the neighbouring keys.
#pragma once

#include <psort/backends/group/checks.hpp>
#include <psort/backends/group/scan.hpp>
#include <psort/operations/is_sorted.hpp>
#include <psort/operations/search.hpp>

namespace psort::detail::group {

template <class Algorithm, class Group, class Scratch, bool Upper, class Keys, class Queries, class Positions>
PSORT_DEVICE void run(const Group& group, Scratch /*memory*/,
                      const search_operation<Upper, Keys, Queries, Positions>& operation) {
  const char* name = operation.name;
  const Keys& keys = operation.keys;
  const Queries& queries = operation.queries;
  const Positions& positions = operation.positions;
  constexpr division kind = Keys::rank == 2 ? division::rows : division::whole;
  check_bound(name, operation.length(), Keys::bound);
  require(Keys::rank == 1 || positions.size() == keys.array.size(), name, "the positions have", positions.size(),
          "rows instead of", keys.array.size());
  check_part_extents(name, keys);
  check_part_extents(name, queries);
  check_extents(name, queries.array, positions);
  check_holds<typename Positions::element>(name, operation.length());
  check_parts_disjoint(name, keys, positions);
  check_parts_disjoint(name, queries, positions);
  group.sync();
  const std::size_t each = positions.extent[Keys::rank - 1];
  for (std::size_t flat = group.rank(); flat < positions.size() * positions.components(); flat += group.size()) {
    const segment row{Keys::rank == 2 ? flat / each : 0, 0, 0};
    const std::size_t q = flat - row.row * each;
    const auto among = keys_in<kind>(keys, row);
    const auto asked = keys_in<kind>(queries, row);
    const auto is_before = [&](std::size_t i) {
      return Upper ? !detail::precedes_across(asked, q, among, i) : detail::precedes_across(among, i, asked, q);
    };
    part_of<kind>(positions, row)[q] =
        static_cast<typename Positions::element>(partition_point(std::size_t{0}, operation.length(), is_before));
  }
  group.sync();
}

template <class Algorithm, class Group, class Scratch, class Keys, class Count>
PSORT_DEVICE void run(const Group& group, Scratch /*memory*/, const is_sorted_operation<Keys, Count>& operation) {
  const Keys& keys = operation.keys;
  check_bound(operation.name, keys.array.size(), Keys::bound);
  check_part_extents(operation.name, keys);
  if constexpr (!is_absent<Count>) {
    check_single(operation.name, operation.count.array);
    check_parts_disjoint(operation.name, keys, operation.count.array);
  }
  group.sync();
  bool descends = false;
  for (std::size_t i = group.rank() + 1; i < keys.array.size() && !descends; i += group.size())
    descends = detail::precedes_at(keys, i, i - 1);
  *operation.result = scan_count(group, descends ? 1 : 0).total.pair(0) == 0 ? 1 : 0;
  if constexpr (!is_absent<Count>) {
    if (group.rank() == 0) operation.count.array[0] = *operation.result == 1 ? 1 : 0;
  }
  group.sync();
}

}  // namespace psort::detail::group
