#include <memory>
#include <psort/backends/gpu/move/mover.hpp>
#include <psort/backends/gpu/runtime/call_scope.hpp>
#include <psort/base/dense.hpp>
#include <psort/base/kept_block.hpp>
#include <psort/error.hpp>
#include <utility>

namespace psort::detail::gpu {
namespace {

struct unpinning {
  int device = 0;
  u64 era = 0;

  void operator()(void* block) const {
    if (era_lasts(device, era)) platform::release_pinned(block);
  }
};

using pinned_memory = std::unique_ptr<void, unpinning>;
using keeper = kept_block<pinned_memory>;

// A copy engine takes these without a kernel, which would wait for its turn if other processes share the GPU.
bool is_sample(const raw_array& from, const raw_array& to) {
  return from.elements() == from.extent[0] && from.extent[0] <= 2048 && !from.tiles.exists() && is_row_major(to) &&
         std::cmp_greater(from.stride[0], from.element_bytes) && std::in_range<int>(from.stride[0]);
}

class pinned_staging final : public staging {
 public:
  pinned_staging(const request& wanted, std::size_t device_bytes, std::size_t pinned_bytes)
      : wanted_(wanted), scope_(wanted_) {
    on_device = scope_.begin(device_bytes);
    block_ = lasting<keeper>().take(pinned_bytes, scope_.era());
    if (block_.bytes < pinned_bytes) {
      const unpinning owner{scope_.launch().device->index, scope_.era()};
      block_ = {pinned_memory(platform::allocate_pinned(pinned_bytes), owner), pinned_bytes, scope_.era()};
      if (!block_.memory) throw shortage(wanted.operation, "pinned host memory", pinned_bytes, 0);
    }
    pinned = static_cast<std::byte*>(block_.memory.get());
  }

  ~pinned_staging() override {
    platform::wait_for_stream(nullptr, scope_.launch().stream);
    lasting<keeper>().give_back(std::move(block_));
  }

  void copy(const raw_array& from, const raw_array& to) const override {
    if (is_row_major(from) && is_row_major(to))
      return platform::copy(wanted_.operation, to.data, from.data, from.elements() * from.element_bytes,
                            scope_.launch().stream);
    if (is_sample(from, to)) {
      return platform::copy_evenly_spaced(wanted_.operation, to.data, from.data, from.stride[0], from.element_bytes,
                                          from.extent[0], scope_.launch().stream);
    }
    const move_task task{{}, to.extent[0], whole(to.extent[0])};
    for_each_field_of(from, to, false,
                      [this, &task](const field& own) { copy_fields(scope_.launch(), {&own, 1}, task); });
  }

  void wait() const override { platform::wait_for_stream(wanted_.operation, scope_.launch().stream); }

 private:
  request wanted_;
  call_scope scope_;
  keeper::block block_;
};

}  // namespace

std::unique_ptr<staging> make_staging(const request& wanted, std::size_t device_bytes, std::size_t pinned_bytes) {
  return std::make_unique<pinned_staging>(wanted, device_bytes, pinned_bytes);
}

}  // namespace psort::detail::gpu
