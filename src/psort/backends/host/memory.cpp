#include <new>
#include <psort/backends/host/memory.hpp>
#include <psort/base/arena.hpp>
#include <psort/base/host_address.hpp>
#include <utility>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace psort::detail::host {
namespace {

// The system takes a freed block of this size back, and the page faults of a new one cost as much as a sort.
constexpr std::size_t least_kept = 128 << 10;

// A scatter writes to hundreds of pages at once, so huge pages spare it many misses in the TLB.
void ask_for_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = 2 << 20;
  if (bytes >= 4 * huge_page) madvise(align(block, huge_page), (bytes / huge_page - 1) * huge_page, MADV_HUGEPAGE);
#endif
}

}  // namespace

memory::memory(const char* operation, const memory_source& source, std::size_t bytes) : data_(local_) {
  admit(operation, source, bytes);
  if (bytes <= sizeof local_) return;
  void* block = source.given.data;
  if (source.allocator.exists()) {
    block = supplied_.emplace(operation, source.allocator, bytes, nullptr).data();
    if (!host_can_read(block)) throw_error(operation, "the allocator gave memory that the host cannot reach");
  } else if (!source.has_scratch) {
    if (bytes >= least_kept) owned_ = lasting<keeper>().take(bytes);
    if (!owned_.memory) {
      owned_.memory.reset(::operator new(owned_.bytes = bytes, std::nothrow));
      if (!owned_.memory) throw shortage(operation, "host memory", bytes, 0);
      ask_for_huge_pages(owned_.memory.get(), bytes);
    }
    block = owned_.memory.get();
  }
  data_ = align(block, alignment);
}

void memory::give_back() noexcept {
  if (owned_.bytes >= least_kept) lasting<keeper>().give_back(std::move(owned_));
}

}  // namespace psort::detail::host
