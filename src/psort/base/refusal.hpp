// What is wrong with a container that its type does not rule out. The adapter that finds it does not throw, but gives
// the array an address that stands for the flaw. The checks of the call report it, since they know the argument's name,
// and since all MPI ranks learn what they throw.
#pragma once

#include <cstddef>
#include <psort/base/arithmetic.hpp>

namespace psort::detail {

enum class flaw : u8 {
  none,
  unreadable_container,  // The host cannot read it.
  unreadable_mdspan,
  unstaged,     // It lies in tiles, and has no dense copy yet.
  other_rank,   // It has rank `found`, and not `wanted`.
  lower_rank,   // It has rank `found`, and not at least `wanted`.
  other_extent  // It is a source, and differs from its target in the dimension `found`.
};

struct refusal {
  flaw kind = flaw::none;
  int found = 0;   // Below 128.
  int wanted = 0;  // Below 4.
};

void* address_for(refusal reason);
// Of a real address, the kind is flaw::none.
refusal refusal_at(const void* address);

}  // namespace psort::detail
