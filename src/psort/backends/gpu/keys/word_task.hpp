// What the library asks of the kernel that packs keys which a function of the caller's gives.
#pragma once

#include <psort/backends/gpu/runtime/launch.hpp>
#include <psort/base/flat_view.hpp>

namespace psort::detail::gpu {

// Over the guard's active range, words[i] becomes a word of the code of key order[i], or of key i if there is no order.
// A key that is one scalar gives its bits instead.
struct word_task {
  launcher launch;
  u64 count;
  guard allowed;
  integer_view words;
  integer_view order;
  bool starts_order;  // Then order[i] is first set to i.
  int low_byte;       // Where the word begins in the code.
  bool from_sources;  // Of copy_into.
};

}  // namespace psort::detail::gpu
