// Staging for `distributed` on any device. Kernels reach the pinned memory directly.
#pragma once

#include <psort/backends/kokkos/memory.hpp>
#include <psort/base/dense.hpp>
#include <psort/base/staging.hpp>

namespace psort::detail::kokkos {

template <class Backend, class Pinned>
class device_staging final : public staging {
 public:
  device_staging(const Backend& backend, std::size_t device_bytes, std::size_t pinned_bytes)
      : backend_(backend),
        device_(backend.call.operation, backend.instance, device_bytes, backend.call.memory.allocator),
        pinned_(backend.call.operation, backend.instance, pinned_bytes) {
    on_device = device_.data();
    pinned = pinned_.data();
  }
  device_staging(const device_staging&) = delete;
  device_staging& operator=(const device_staging&) = delete;
  ~device_staging() override { backend_.wait(); }

  void copy(const raw_array& from, const raw_array& to) const override {
    if (!is_row_major(from) || !is_row_major(to)) return backend_.gather({}, from, to);
    using bytes_on_device = Kokkos::View<u8*, typename Backend::memory_space>;
    const std::size_t bytes = from.elements() * from.element_bytes;
    Kokkos::deep_copy(backend_.instance, bytes_on_device(reinterpret_cast<u8*>(to.data), bytes),
                      bytes_on_device(reinterpret_cast<u8*>(from.data), bytes));
  }

  void wait() const override { backend_.wait(); }

 private:
  Backend backend_;
  borrowed_block<typename Backend::memory_space> device_;
  borrowed_block<Pinned> pinned_;
};

}  // namespace psort::detail::kokkos
