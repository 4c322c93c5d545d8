// The codes of a sort's keys, for kernels of either width of word.
#pragma once

#include <psort/base/key_type.hpp>

namespace psort::detail::gpu {

// The host makes these, so that a kernel reads them as constants and need not keep them in registers.
struct coders {
  codec<u32> narrow_coder;
  codec<u64> wide_coder;

  void set_format(const key_format& format) { *this = {codec<u32>::of(format), codec<u64>::of(format)}; }

  template <class Word>
  PSORT_FUNCTION const codec<Word>& coder() const {
    if constexpr (sizeof(Word) == sizeof(u32)) {
      return narrow_coder;
    } else {
      return wide_coder;
    }
  }
};

}  // namespace psort::detail::gpu
