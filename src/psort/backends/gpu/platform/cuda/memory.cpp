// Device memory under CUDA. cudaFree waits for every kernel on the device, which a queued call must not do. So psort
// maps its memory itself, unless that has to be exported or the device cannot: unmapping waits for nothing.
#include <cstdint>
#include <psort/backends/gpu/platform/cuda/driver.hpp>

namespace psort::detail::gpu::platform {
namespace {

constexpr std::size_t growth_in_place = 4;  // Addresses are cheap, but count against `ulimit -v`.

struct driver_functions {
  decltype(cuMemAddressReserve)* reserve = PSORT_DRIVER("allocate", cuMemAddressReserve);
  decltype(cuMemAddressFree)* unreserve = PSORT_DRIVER("allocate", cuMemAddressFree);
  decltype(cuMemCreate)* create = PSORT_DRIVER("allocate", cuMemCreate);
  decltype(cuMemRelease)* release = PSORT_DRIVER("allocate", cuMemRelease);
  decltype(cuMemMap)* map = PSORT_DRIVER("allocate", cuMemMap);
  decltype(cuMemUnmap)* unmap = PSORT_DRIVER("allocate", cuMemUnmap);
  decltype(cuMemSetAccess)* allow = PSORT_DRIVER("allocate", cuMemSetAccess);
};

const driver_functions& driver() {
  static const driver_functions functions;
  return functions;
}

CUdeviceptr address_of(const device_memory& memory) { return reinterpret_cast<std::uintptr_t>(memory.data); }

}  // namespace

device_memory allocate(int device, std::size_t bytes, bool exportable) {
  const std::size_t room = growth_in_place * bytes;
  if (CUdeviceptr address = 0; !exportable && driver().reserve(&address, room, 0, 0, 0) == CUDA_SUCCESS) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's type for a pointer
    device_memory memory{reinterpret_cast<std::byte*>(address), 0, room};
    if (extend(device, memory, bytes)) return memory;
    release(memory);
  }
  return allocate_plain(bytes);
}

bool extend(int device, device_memory& memory, std::size_t bytes) {
  if (bytes > memory.room) return false;
  CUmemAllocationProp kind{};
  kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  kind.location = {CU_MEM_LOCATION_TYPE_DEVICE, device};
  const CUmemAccessDesc access{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  const CUdeviceptr end = address_of(memory) + memory.bytes;
  const std::size_t more = bytes - memory.bytes;
  CUmemGenericAllocationHandle pages = 0;
  if (driver().create(&pages, more, &kind, 0) != CUDA_SUCCESS) return false;
  const bool is_mapped = driver().map(end, more, 0, pages, 0) == CUDA_SUCCESS;
  driver().release(pages);  // The mapping keeps them.
  if (is_mapped && driver().allow(end, more, &access, 1) == CUDA_SUCCESS) {
    memory.bytes = bytes;
  } else if (is_mapped) {
    driver().unmap(end, more);
  }
  return memory.bytes == bytes;
}

void release(const device_memory& memory) noexcept {
  if (memory.room == 0) return release_plain(memory);
  if (memory.bytes > 0) driver().unmap(address_of(memory), memory.bytes);
  driver().unreserve(address_of(memory), memory.room);
}

}  // namespace psort::detail::gpu::platform
