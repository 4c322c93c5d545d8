// Temporary memory in a Kokkos memory space, on the device of an instance. One block is kept for the next call, at most
// until Kokkos::finalize.
#pragma once

#include <Kokkos_Core.hpp>
#include <exception>
#include <optional>
#include <psort/base/kept_block.hpp>
#include <psort/base/shortage.hpp>
#include <string>
#include <utility>

namespace psort::detail::kokkos {

// A number that differs between instances on different devices.
template <class Execution>
u64 device_of([[maybe_unused]] const Execution& instance) {
  if constexpr (requires { instance.cuda_device(); }) {
    return instance.cuda_device();
  } else if constexpr (requires { instance.hip_device(); }) {
    return instance.hip_device();
  } else if constexpr (requires { instance.sycl_queue(); }) {
    return std::hash<decltype(instance.sycl_queue().get_device())>{}(instance.sycl_queue().get_device());
  } else {
    return 0;
  }
}

template <class Execution>
stream_handle stream_of([[maybe_unused]] const Execution& instance) {
  if constexpr (requires { instance.cuda_stream(); }) {
    return reinterpret_cast<stream_handle>(instance.cuda_stream());
  } else if constexpr (requires { instance.hip_stream(); }) {
    return reinterpret_cast<stream_handle>(instance.hip_stream());
  } else {
    return nullptr;
  }
}

// No kernel may still use the block when this is destroyed.
template <class Memory>
class borrowed_block : immovable {
 public:
  template <class Execution>
  borrowed_block(const char* operation, const Execution& instance, std::size_t bytes,
                 const allocator_reference& allocator = {}) {
    if (bytes == 0) return;
    if (allocator.exists()) {
      supplied_.emplace(operation, allocator, bytes, kokkos::stream_of(instance));
      return;
    }
    own_ = kept().take(bytes, kokkos::device_of(instance));
    if (own_.bytes > 0) return;
    PSORT_TRY {
      const auto how = Kokkos::view_alloc(instance, Kokkos::WithoutInitializing, std::string("psort::temporary"));
      own_ = {bytes_view(how, bytes), bytes, kokkos::device_of(instance)};
    }
    PSORT_CATCH(const std::exception&) { throw_shortage(operation, "memory", bytes, somewhat_less(bytes)); }
  }

  ~borrowed_block() {
    if (own_.bytes > 0) kept().give_back(std::move(own_));
  }

  std::byte* data() const { return supplied_ ? supplied_->data() : reinterpret_cast<std::byte*>(own_.memory.data()); }

 private:
  using bytes_view = Kokkos::View<u8*, Memory>;
  using keeper = kept_block<bytes_view>;

  static keeper& kept() {
    [[maybe_unused]] static const bool once = (Kokkos::push_finalize_hook([] { lasting<keeper>().release(); }), true);
    return lasting<keeper>();
  }

  typename keeper::block own_;
  std::optional<supplied_block> supplied_;
};

}  // namespace psort::detail::kokkos
