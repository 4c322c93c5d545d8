#include <exception>
#include <psort/base/memory_keeper.hpp>
#include <psort/base/shortage.hpp>
#include <string>

namespace psort::detail {

shortage::shortage(const char* operation, const char* memory, std::size_t bytes, std::size_t left, const char* reason)
    : error(std::string("psort::") + operation + ": out of " + memory + ": the call needs " + std::to_string(bytes) +
            " bytes" + (*reason != '\0' ? ": " : "") + reason),
      needed(bytes),
      available(left) {}

void throw_shortage(const char* operation, const char* memory, std::size_t bytes, std::size_t left) {
  throw shortage(operation, memory, bytes, left);
}

void run_fitting(memory_source& memory, const void* work, void (*attempt)(const void*)) {
  for (;;) {
    try {
      return attempt(work);
    } catch (const shortage& found) {
      if (found.needed > memory.room) break;
      memory.room = smaller(found.needed - 1, found.available);
    }
  }
  memory_keeper::release_all();
  attempt(work);
}

supplied_block::supplied_block(const char* operation, const allocator_reference& allocator, std::size_t bytes,
                               stream_handle stream)
    : allocator_(allocator), bytes_(bytes), stream_(stream) {
  constexpr const char* memory = "the allocator's memory";
  try {
    data_ = allocator.allocate(allocator.object, bytes, stream);
  } catch (const std::exception& thrown) {
    throw shortage(operation, memory, bytes, somewhat_less(bytes), thrown.what());
  }
  if (data_ == nullptr) throw shortage(operation, memory, bytes, somewhat_less(bytes));
}

}  // namespace psort::detail
