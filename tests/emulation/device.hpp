// Device data on the emulated GPU, sorted by a call from host code.
#pragma once

#include <sanitizer/asan_interface.h>

#include <psort/backends/gpu/platform/emulated/machine.hpp>
#include <psort/base/seed.hpp>

#include "conformance/suite.hpp"

namespace test {

namespace gpu = psort::detail::gpu;

// The seed would start from the clock. With a fixed one, a test that sets none has the same schedule on every run.
inline const u64 first_seed = psort::detail::sampling_seed = 0;

// While it lasts, AddressSanitizer reports even a read of the margins of an array.
class fenced {
 public:
  template <class T, int Rank>
  explicit fenced(array<T, Rank>& given) : storage_(given.storage) {
    const std::size_t margin = given.margin * sizeof(T);
    __asan_poison_memory_region(storage_.data(), margin);
    __asan_poison_memory_region(storage_.data() + storage_.size() - margin, margin);
  }
  fenced(const fenced&) = delete;
  fenced& operator=(const fenced&) = delete;
  ~fenced() { __asan_unpoison_memory_region(storage_.data(), storage_.size()); }

 private:
  std::vector<std::byte>& storage_;
};

// Each policy is another instance of a suite to compile, so all but the first need `Launched`.
enum class method : u8 { par, vendor, seq, warp, block };

template <bool Thorough, bool Launched = false>
struct emulated_device {
  static constexpr bool thorough = Thorough;
  std::size_t longest;
  int device = gpu::emulated::small_device;
  method which = method::par;
  std::size_t longest_permute = longest;

  template <class Operation, class... Arrays>
  void run(Operation operation, Arrays&... arrays) const {
    gpu::emulated::selected_device = device;
    const fenced fences[] = {fenced(arrays)...};
    [&](auto... views) {
      if (which == method::par) operation(psort::par_device, views...);
      if constexpr (Launched) {
        if (which == method::vendor) operation(psort::vendor(psort::par_device), views...);
        if (which == method::seq) operation(psort::seq, views...);
        if (which == method::warp) operation(psort::warp, views...);
        if (which == method::block) operation(psort::block_of<10, 10>, views...);
      }
    }(arrays.template in<space::device>(arrays.storage.data())...);
  }
};

// What device_array is on a GPU.
template <class T>
struct emulated_array : host_array<T> {
  psort::device_span<T> span() const { return {this->values.data(), this->values.size()}; }
};

template <class T>
emulated_array<T> on_emulated(std::vector<T> values) {
  return {{std::move(values)}};
}

}  // namespace test
