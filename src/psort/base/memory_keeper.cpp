#include <atomic>
#include <psort/base/memory_keeper.hpp>

namespace psort::detail {
namespace {

std::atomic<memory_keeper*> latest = nullptr;

}  // namespace

void memory_keeper::enlist() {
  earlier_ = latest;
  while (!latest.compare_exchange_weak(earlier_, this)) {
  }
}

void memory_keeper::release_all() {
  for (memory_keeper* keeper = latest; keeper != nullptr; keeper = keeper->earlier_) keeper->release();
}

}  // namespace psort::detail
