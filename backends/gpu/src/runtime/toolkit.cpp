// Streams, events and memory, through the functions that CUDA and HIP have under the same names. While any thread
// captures a graph in global mode, the toolkit refuses calls that allocate or wait, and ends that capture. So these run
// under `outside_capture`.
#include "runtime/toolkit.hpp"

#include <psort/error.hpp>

#define API PSORT_TOOLKIT

namespace psort::detail::gpu::platform {

bool succeeded(API(Error_t) status) {
  if (status != API(Success)) static_cast<void>(API(GetLastError)());
  return status == API(Success);
}

void check(const char* operation, const char* step, API(Error_t) status) {
  if (!succeeded(status) && operation != nullptr)
    throw_error(operation, "%s failed while %s: %s", toolkit, step, API(GetErrorString)(status));
}

int current_device(const char* operation) {
  int device = 0;
  check(operation, "finding a GPU", API(GetDevice)(&device));
  return device;
}

u64 capture_of(stream_handle stream) {
  API(StreamCaptureStatus) status = API(StreamCaptureStatusNone);
  unsigned long long number = 0;
  const bool is_known = succeeded(API(StreamGetCaptureInfo)(stream, &status, &number));
  return is_known && status != API(StreamCaptureStatusNone) ? number + 1 : 0;
}

void tie_to_graph(const char* operation, stream_handle stream, void* object, void (*drop)(void*)) {
  auto* graph = static_cast<API(Graph_t)>(graph_being_captured(stream));
  API(UserObject_t) owner = nullptr;
  API(Error_t) status = API(ErrorStreamCaptureInvalidated);
  if (graph != nullptr) status = API(UserObjectCreate)(&owner, object, drop, 1, API(UserObjectNoDestructorSync));
  if (status == API(Success)) {
    status = API(GraphRetainUserObject)(graph, owner, 1, 0);
    succeeded(API(UserObjectRelease)(owner, 1));
  } else {
    drop(object);
  }
  check(operation, "giving memory to a graph", status);
}

void wait_for_stream(const char* operation, stream_handle stream) {
  const outside_capture relaxed;
  check(operation, "waiting for the stream", API(StreamSynchronize)(stream));
}

// Waiting for a device ends every capture on it. The toolkit tells of one beforehand only if its stream is a blocking
// one.
void wait_for_device(const char* operation) {
  const outside_capture relaxed;
  API(StreamCaptureStatus) ignored = API(StreamCaptureStatusNone);
  API(Error_t) status = API(StreamIsCapturing)(default_stream(false), &ignored);
  if (status != API(ErrorStreamCaptureImplicit)) status = API(DeviceSynchronize)();
  if (!succeeded(status) && (status == API(ErrorStreamCaptureImplicit) || status == API(ErrorStreamCaptureUnsupported)))
    throw_error(operation, "%s cannot wait for the whole device while a graph is being captured; use .on(stream)",
                toolkit);
  check(operation, "waiting for the device", status);
}

void* create_event(const char* operation) {
  API(Event_t) event = nullptr;
  check(operation, "creating an event", API(EventCreateWithFlags)(&event, API(EventDisableTiming)));
  return event;
}

void record(const char* operation, void* event, stream_handle stream) {
  check(operation, "recording an event", API(EventRecord)(static_cast<API(Event_t)>(event), stream));
}

bool has_happened(void* event) {
  const outside_capture relaxed;
  return API(EventQuery)(static_cast<API(Event_t)>(event)) == API(Success);
}

void queue_after(const char* operation, void* event, stream_handle stream) {
  check(operation, "waiting for an event", API(StreamWaitEvent)(stream, static_cast<API(Event_t)>(event), 0));
}

void* create_pool(const char* operation, int device) {
  const outside_capture relaxed;
  API(MemPoolProps) properties{};
  properties.allocType = API(MemAllocationTypePinned);
  properties.location = {API(MemLocationTypeDevice), device};
  API(MemPool_t) pool = nullptr;
  check(operation, "creating a memory pool", API(MemPoolCreate)(&pool, &properties));
  u64 everything = ~u64{0};
  check(operation, "creating a memory pool",
        API(MemPoolSetAttribute)(pool, API(MemPoolAttrReleaseThreshold), &everything));
  return pool;
}

void trim_pool(const char* operation, void* pool) {
  const outside_capture relaxed;
  check(operation, "trimming the pool", API(MemPoolTrimTo)(static_cast<API(MemPool_t)>(pool), 0));
}

void destroy_pool(void* pool) noexcept {
  const outside_capture relaxed;
  succeeded(API(MemPoolDestroy)(static_cast<API(MemPool_t)>(pool)));
}

void* allocate(const char* operation, void* pool, std::size_t bytes, stream_handle stream) {
  const outside_capture relaxed;
  void* block = nullptr;
  const API(Error_t) status = API(MallocFromPoolAsync)(&block, bytes, static_cast<API(MemPool_t)>(pool), stream);
  if (status != API(ErrorMemoryAllocation)) check(operation, "allocating temporary memory", status);
  return succeeded(status) ? block : nullptr;
}

void release(const char* operation, void* block, stream_handle stream) {
  const outside_capture relaxed;
  check(operation, "freeing temporary memory", API(FreeAsync)(block, stream));
}

void* allocate_plain(std::size_t bytes) {
  const outside_capture relaxed;
  void* block = nullptr;
  return succeeded(API(Malloc)(&block, bytes)) ? block : nullptr;
}

void release_plain(void* block) {
  const outside_capture relaxed;
  succeeded(API(Free)(block));
}

void copy(const char* operation, void* to, const void* from, std::size_t bytes, stream_handle stream) {
  const outside_capture relaxed;
  check(operation, "copying", API(MemcpyAsync)(to, from, bytes, API(MemcpyDefault), stream));
}

void clear(const char* operation, void* memory, std::size_t bytes, stream_handle stream) {
  check(operation, "clearing counters", API(MemsetAsync)(memory, 0, bytes, stream));
}

}  // namespace psort::detail::gpu::platform
