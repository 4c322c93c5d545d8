// Streams, events and memory, through the functions that CUDA and HIP have under the same names. While any thread
// captures a graph in global mode, the toolkit refuses calls that allocate or wait, and ends that capture. So these run
// under `outside_capture`.
#include <psort/backends/gpu/platform/toolkit.hpp>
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

device_memory allocate_plain(std::size_t bytes) {
  const outside_capture relaxed;
  void* block = nullptr;
  if (!succeeded(API(Malloc)(&block, bytes))) return {};
  return {static_cast<std::byte*>(block), bytes};
}

void release_plain(const device_memory& memory) noexcept {
  const outside_capture relaxed;
  succeeded(API(Free)(memory.data));
}

std::size_t free_bytes(const char* operation) {
  const outside_capture relaxed;
  std::size_t free = 0;
  std::size_t total = 0;
  check(operation, "asking for the free memory", API(MemGetInfo)(&free, &total));
  return free;
}

void note_use(const device_memory& /*memory*/, std::size_t /*first*/, std::size_t /*bytes*/) {}

void* pin(void* memory, std::size_t bytes) {
  const outside_capture relaxed;
  void* on_device = nullptr;
  if (succeeded(API(HostRegister)(memory, bytes, API(HostRegisterPortable) | API(HostRegisterMapped))))
    succeeded(API(HostGetDevicePointer)(&on_device, memory, 0));
  return on_device;
}

bool is_pinned(const void* memory) { return owner_of(nullptr, memory) != pageable_memory; }

void copy(const char* operation, void* to, const void* from, std::size_t bytes, stream_handle stream) {
  const outside_capture relaxed;
  check(operation, "copying", API(MemcpyAsync)(to, from, bytes, API(MemcpyDefault), stream));
}

void copy_evenly_spaced(const char* operation, void* to, const void* from, std::size_t pitch, std::size_t bytes,
                        std::size_t count, stream_handle stream) {
  const outside_capture relaxed;
  check(operation, "copying", API(Memcpy2DAsync)(to, bytes, from, pitch, bytes, count, API(MemcpyDefault), stream));
}

}  // namespace psort::detail::gpu::platform
