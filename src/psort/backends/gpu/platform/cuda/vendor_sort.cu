// psort's own copy of CUB's kernels cannot clash with those of a program that uses another CUB.
#define THRUST_CUB_WRAPPED_NAMESPACE psort_toolkit

#include <cub/device/device_radix_sort.cuh>
#include <psort/backends/gpu/platform/vendor_sort.hpp>

namespace psort::detail::gpu {
namespace {

namespace cub = psort_toolkit::cub;

template <class T>
cub::DoubleBuffer<T> both(const integer_view& current, std::byte* spare) {
  return {reinterpret_cast<T*>(current.place.data), reinterpret_cast<T*>(spare)};
}

template <class Code, class Index>
cudaError_t sort_pairs(vendor_buffers& buffers, u64 count, cudaStream_t stream) {
  auto codes = both<Code>(buffers.codes, buffers.spare_codes);
  auto indices = both<Index>(buffers.indices, buffers.spare_indices);
  const cudaError_t status = cub::DeviceRadixSort::SortPairs(buffers.temporary, buffers.temporary_bytes, codes, indices,
                                                             count, 0, sizeof(Code) * 8, stream);
  buffers.codes.place.data = reinterpret_cast<std::byte*>(codes.Current());
  buffers.indices.place.data = reinterpret_cast<std::byte*>(indices.Current());
  return status;
}

}  // namespace

void vendor_sort(const launcher& launch, vendor_buffers& buffers, u64 count) {
  const cudaError_t status = with_unsigned(buffers.codes.bytes, [&]<class Code>(Code /*type*/) {
    if (buffers.indices.bytes == 8) return sort_pairs<Code, u64>(buffers, count, launch.stream);
    if (buffers.indices.bytes == 4) return sort_pairs<Code, u32>(buffers, count, launch.stream);
    return sort_pairs<Code, cub::NullType>(buffers, count, launch.stream);
  });
  platform::check(launch.operation, "running CUB's radix sort", status);
}

}  // namespace psort::detail::gpu
