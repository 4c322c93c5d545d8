#include <cerrno>
#include <cstdint>
#include <psort/base/host_address.hpp>

#ifdef __linux__
#include <sys/syscall.h>
#include <unistd.h>
#endif

namespace psort::detail {

// As in Abseil's AddressIsReadable, rt_sigprocmask reads a mask of 8 bytes before it finds that -1 is no valid request,
// so it fails with EFAULT or EINVAL and changes nothing. It reads as the program itself would, which managed and pinned
// memory allow.
bool host_can_read([[maybe_unused]] const void* address) {
#ifdef __linux__
  constexpr std::uintptr_t mask_bytes = 8;
  const int before = errno;
  const std::uintptr_t mask = reinterpret_cast<std::uintptr_t>(address) / mask_bytes * mask_bytes;
  const bool faults = syscall(SYS_rt_sigprocmask, -1, mask, nullptr, mask_bytes) == -1 && errno == EFAULT;
  errno = before;
  return !faults;
#else
  return true;
#endif
}

}  // namespace psort::detail
