// What a call does when its memory is not to be had. It has changed nothing by then, so it can be planned again.
#pragma once

#include <cstddef>
#include <psort/base/resources.hpp>
#include <psort/error.hpp>

namespace psort::detail {

struct shortage : error {
  shortage(const char* operation, const char* memory, std::size_t bytes, std::size_t left, const char* reason = "");

  std::size_t needed;
  std::size_t available;
};

// For files that are compiled without exceptions.
[[noreturn]] void throw_shortage(const char* operation, const char* memory, std::size_t bytes, std::size_t left);

// Stands for what is available where that cannot be asked.
inline std::size_t somewhat_less(std::size_t bytes) { return bytes - bytes / 8; }

// Calls `attempt(work)` until it meets no shortage, with less `memory.room` each time. If even its leanest method
// fails, psort frees all that it keeps and tries once more.
void run_fitting(memory_source& memory, const void* work, void (*attempt)(const void* work));

template <class Work>
void run_fitting(memory_source& memory, const Work& work) {
  run_fitting(memory, &work, [](const void* erased) { (*static_cast<const Work*>(erased))(); });
}

// A block from the application's allocator.
class supplied_block : immovable {
 public:
  supplied_block(const char* operation, const allocator_reference& allocator, std::size_t bytes, stream_handle stream);
  ~supplied_block() { allocator_.deallocate(allocator_.object, data_, bytes_, stream_); }

  std::byte* data() const { return static_cast<std::byte*>(data_); }

 private:
  allocator_reference allocator_;
  std::size_t bytes_;
  stream_handle stream_;
  void* data_ = nullptr;
};

}  // namespace psort::detail
