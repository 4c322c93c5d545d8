// Where a call from host code runs, and where its temporary memory comes from.
#pragma once

#include <cstddef>
#include <psort/base/raw_array.hpp>
#include <string>

namespace psort {

class workspace;

// The caller's own temporary memory, on the same side as the data. It needs no alignment.
struct scratch {
  void* data = nullptr;
  std::size_t bytes = 0;
};

namespace detail {

struct queue {
  bool asynchronous = false;  // If not, the call waits for all earlier device work, and then for its own.
  int device = -1;            // If negative, the device that holds the data.
  stream_handle given = nullptr;
  int threads = 0;                 // On the host; 0 for as many as OpenMP would take.
  bool null_is_per_thread = true;  // As in the file that gave the stream.

  // Unlike a null handle, it means the same in every file, whatever that file's flags.
  stream_handle stream() const { return given != nullptr ? given : default_stream(null_is_per_thread); }
};

// The application's own pool, without its type.
struct allocator_reference {
  void* object = nullptr;
  void* (*allocate)(void* object, std::size_t bytes, stream_handle stream) = nullptr;
  void (*deallocate)(void* object, void* block, std::size_t bytes, stream_handle stream) = nullptr;

  bool exists() const { return object != nullptr; }
};

struct memory_source {
  workspace* pool = nullptr;
  bool has_scratch = false;
  scratch given = {};
  std::size_t* query = nullptr;  // If set, the call only raises this to the bytes that it would use.
  bool exportable = false;       // Other processes and network cards must be able to map it.
  bool is_step = false;          // The call is a part of another, which may already have changed data.
  allocator_reference allocator = {};
  std::string* stages = nullptr;       // If a query has this, the backend appends what the call would do.
  std::size_t room = ~std::size_t{0};  // The call keeps within this if it can. Unlike a cap, it is no error to pass it.
};

// What a backend is told about a call from host code. The sizes and addresses of the arguments have been checked.
struct call_context {
  const char* operation;
  queue where;
  memory_source memory;
  std::span<const argument> arguments;
};

// Returns whether the call only asks how much memory it would use, and if so notes that it would use `bytes`.
inline bool answers_query(const memory_source& memory, std::size_t bytes) {
  if (memory.query != nullptr) *memory.query = larger(*memory.query, bytes);
  return memory.query != nullptr;
}

// Returns the most bytes that a call may take from `memory`, by its scratch or its cap.
std::size_t memory_cap(const memory_source& memory);

// Returns the bytes within which a call should choose its method.
inline std::size_t memory_limit(const memory_source& memory) { return smaller(memory_cap(memory), memory.room); }

// Throws if `bytes` is over the cap, and notes it in the workspace if not.
void admit(const char* operation, const memory_source& memory, std::size_t bytes);

}  // namespace detail
}  // namespace psort
