#include <cstdint>
#include <psort/base/refusal.hpp>

namespace psort::detail {
namespace {

// No array lies in the last page of the address space, or ends there.
constexpr std::uintptr_t last_page = ~std::uintptr_t{4095};

}  // namespace

void* address_for(refusal reason) {
  const int code = static_cast<int>(reason.kind) << 9 | smaller(reason.found, 127) << 2 | smaller(reason.wanted, 3);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never followed
  return reinterpret_cast<void*>(last_page + static_cast<std::uintptr_t>(code));
}

refusal refusal_at(const void* address) {
  const auto bits = reinterpret_cast<std::uintptr_t>(address);
  if (bits < last_page) return {};
  const auto code = static_cast<int>(bits - last_page);
  return {static_cast<flaw>(code >> 9), code >> 2 & 127, code & 3};
}

}  // namespace psort::detail
