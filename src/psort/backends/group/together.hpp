// The check that all members of a group have come to a call, and with the same arrays. They have not in a kernel that
// gives each thread a row of its own, such as that of a Kokkos::RangePolicy.
#pragma once

#include <cstdint>
#include <psort/backends/group/checks.hpp>

namespace psort::detail::group {

// A number that differs between threads whose operands lie in different places. Registers do not count.
template <class Operand>
PSORT_DEVICE u32 fingerprint([[maybe_unused]] const Operand& given) {
  u32 print = 0;
  [[maybe_unused]] const auto include = [&](const auto& part) { print = print * 31 + group::fingerprint(part); };
  if constexpr (requires { given.extent; })
    print = static_cast<u32>(reinterpret_cast<std::uintptr_t>(given.data) + given.extent[0] * 0x9e3779b1);
  if constexpr (requires { given.array; }) include(given.array);
  if constexpr (requires { given.rest; }) include(given.rest);
  if constexpr (requires { given.indices; }) include(given.indices);
  if constexpr (requires { given.offsets; }) include(given.offsets);
  if constexpr (requires { given.begins; }) include(given.begins);
  if constexpr (requires { given.sort; }) include(given.sort);
  if constexpr (requires { given.shape; }) include(given.shape);
  if constexpr (requires { given.keys; }) include(given.keys);
  if constexpr (requires { given.values; }) include(given.values);
  if constexpr (requires { given.to; }) include(given.to);
  if constexpr (requires { given.positions; }) include(given.positions);
  return print;
}

template <class Group, class Operation>
PSORT_DEVICE void check_together(const Group& group, const Operation& operation) {
  const u32 alike = group.count_alike(group::fingerprint(operation));
  require(alike == group.size(), operation.name, "a warp or a block works on one array together, but only", alike,
          "came with the first thread's. For an array a thread, use seq. The threads of this group are", group.size());
}

}  // namespace psort::detail::group
