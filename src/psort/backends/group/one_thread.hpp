// The group of one member, which needs nothing of a platform. gpu/groups.cuh says what a group is.
#pragma once

#include <psort/base/arithmetic.hpp>

namespace psort::detail::group {

struct one_thread {
  static constexpr int usual_size = 1;
  static constexpr bool spans_warps = false;

  PSORT_DEVICE u32 rank() const { return 0; }
  PSORT_DEVICE u32 size() const { return 1; }
  PSORT_DEVICE bool regular() const { return true; }
  // Elements are accessed as words of another type, so the compiler must not move accesses across a sync.
  PSORT_DEVICE void sync() const {
#ifdef __SYCL_DEVICE_ONLY__
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
#else
    asm volatile("" ::: "memory");
#endif
  }
  PSORT_DEVICE u32 shuffle(u32 word, u32 /*source*/) const { return word; }
  PSORT_DEVICE one_thread complete() const { return {}; }
};

}  // namespace psort::detail::group
