// Devices, and what else CUDA does differently from HIP. The rest is in platform/toolkit.cpp.
#include <nvtx3/nvToolsExt.h>
#include <iterator>
#include <psort/backends/gpu/platform/cuda/driver.hpp>

namespace psort::detail::gpu::platform {
namespace {

// Only there to ask what the library's kernels were compiled for.
__global__ void any_kernel() {}

}  // namespace

// To return with cudaSetDevice would create a context on device 0, in a thread that had none. So would most other calls
// of the runtime, before the push.
void enter_device(const char* operation, int device) {
  static auto* const retain = PSORT_DRIVER(operation, cuDevicePrimaryCtxRetain);
  static auto* const push = PSORT_DRIVER(operation, cuCtxPushCurrent);
  CUcontext context = nullptr;
  CUresult status = retain(&context, device);
  if (status == CUDA_SUCCESS) status = push(context);
  check(operation, "selecting the device", static_cast<cudaError_t>(status));
}

void leave_device() noexcept {
  static auto* const pop = PSORT_DRIVER(nullptr, cuCtxPopCurrent);
  CUcontext left = nullptr;
  pop(&left);
}

device_facts describe_current_device(const char* operation) {
  const int device = current_device(operation);
  const auto ask = [&](cudaDeviceAttr attribute) {
    int value = 0;
    check(operation, "querying the device", cudaDeviceGetAttribute(&value, attribute, device));
    return value;
  };
  const outside_capture relaxed;
  cudaFuncAttributes compiled{};
  check(operation, "loading its kernels", cudaFuncGetAttributes(&compiled, any_kernel));
  const device_size size{ask(cudaDevAttrMultiProcessorCount),
                         static_cast<std::size_t>(ask(cudaDevAttrMaxSharedMemoryPerBlockOptin)),
                         static_cast<std::size_t>(ask(cudaDevAttrL2CacheSize))};
  return {device,
          size.processors,
          size.shared_bytes_per_block,
          ask(cudaDevAttrPageableMemoryAccess) != 0,
          compiled.ptxVersion >= 90,
          tuning_for(operation, size)};
}

void allow_all_shared_memory(const char* operation, const void* kernel, const device_facts& device) {
  constexpr cudaFuncAttribute limit = cudaFuncAttributeMaxDynamicSharedMemorySize;
  const int bytes = static_cast<int>(device.shared_bytes_per_block - reserved_shared_bytes);
  const outside_capture relaxed;
#if CUDART_VERSION >= 13000
  // cudaFuncSetAttribute would clear an error that the caller left pending.
  cudaKernel_t handle = nullptr;
  check(operation, "configuring a kernel", cudaGetKernel(&handle, kernel));
  check(operation, "configuring a kernel", cudaKernelSetAttributeForDevice(handle, limit, bytes, device.index));
#else
  check(operation, "configuring a kernel", cudaFuncSetAttribute(kernel, limit, bytes));
#endif
}

// Each call asks for each of its arrays, and the runtime would take twice as long.
int owner_of(const char* operation, const void* pointer) {
  static auto* const ask = PSORT_DRIVER(operation, cuPointerGetAttributes);
  CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                 CU_POINTER_ATTRIBUTE_IS_MANAGED};
  int kind = 0;
  int device = 0;
  int is_managed = 0;
  void* answers[] = {&kind, &device, &is_managed};
  const CUresult status = ask(std::size(asked), asked, answers, reinterpret_cast<CUdeviceptr>(pointer));
  if (status != CUDA_SUCCESS) check(operation, "finding a GPU", static_cast<cudaError_t>(status));
  if (kind == 0) return pageable_memory;
  return kind == CU_MEMORYTYPE_DEVICE && is_managed == 0 ? device : any_device;
}

bool can_reach(const void* pointer) {
  cudaPointerAttributes attributes{};
  return succeeded(cudaPointerGetAttributes(&attributes, pointer)) && attributes.devicePointer != nullptr;
}

void tie_to_graph(const char* operation, stream_handle stream, void* object, void (*drop)(void*)) {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  cudaUserObject_t owner = nullptr;
  cudaError_t status = cudaStreamGetCaptureInfo(stream, &capture, nullptr, &graph);
  if (status == cudaSuccess && capture != cudaStreamCaptureStatusActive) status = cudaErrorStreamCaptureInvalidated;
  if (status == cudaSuccess) status = cudaUserObjectCreate(&owner, object, drop, 1, cudaUserObjectNoDestructorSync);
  if (status == cudaSuccess) {
    status = cudaGraphRetainUserObject(graph, owner, 1, 0);
    succeeded(cudaUserObjectRelease(owner, 1));
  } else {
    drop(object);
  }
  check(operation, "giving memory to a graph", status);
}

int device_of(const char* operation, stream_handle stream) {
  if (stream == cudaStreamLegacy || stream == cudaStreamPerThread) return current_device(operation);
#if CUDART_VERSION >= 12080
  int device = any_device;
  const cudaError_t status = cudaStreamGetDevice(stream, &device);
  if (status != cudaErrorCallRequiresNewerDriver) check(operation, "finding the stream's device", status);
  if (succeeded(status)) return device;
#endif
  return any_device;
}

u64 identity_of(stream_handle stream) {
  unsigned long long identity = 0;
  return cudaStreamGetId(stream, &identity) == cudaSuccess ? identity : 0;
}

void* create_event(const char* operation) {
  cudaEvent_t event = nullptr;
  check(operation, "creating an event", cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  return event;
}

void destroy_event(void* event) noexcept { succeeded(cudaEventDestroy(static_cast<cudaEvent_t>(event))); }

bool record(void* event, stream_handle stream) noexcept {
  return succeeded(cudaEventRecord(static_cast<cudaEvent_t>(event), stream));
}

bool has_happened(void* event) {
  const outside_capture relaxed;
  return cudaEventQuery(static_cast<cudaEvent_t>(event)) != cudaErrorNotReady;
}

void wait_for_event(void* event) {
  const outside_capture relaxed;
  succeeded(cudaEventSynchronize(static_cast<cudaEvent_t>(event)));
}

void queue_after(const char* operation, void* event, stream_handle stream) {
  check(operation, "waiting for an event", cudaStreamWaitEvent(stream, static_cast<cudaEvent_t>(event), 0));
}

void* allocate_pinned(std::size_t bytes) {
  const outside_capture relaxed;
  void* block = nullptr;
  return succeeded(cudaHostAlloc(&block, bytes, cudaHostAllocPortable | cudaHostAllocMapped)) ? block : nullptr;
}

void release_pinned(void* block) {
  const outside_capture relaxed;
  cudaFreeHost(block);
}

void push_range(const char* name) { nvtxRangePushA(name); }

void pop_range() { nvtxRangePop(); }

}  // namespace psort::detail::gpu::platform
