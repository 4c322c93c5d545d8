// Rows of a length known at compile time, sorted inside a kernel (K).
#define PSORT_NO_VENDOR_IN_KERNELS

#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cuda/std/functional>
#include <psort/psort.hpp>

#include "peers.hpp"

namespace bench {
namespace {

constexpr unsigned total = 1 << 25;

template <int Length, int Group, class Policy>
__global__ void psort_rows(Policy policy, u32* keys) {
  const std::size_t row = (blockIdx.x * blockDim.x + threadIdx.x) / Group;
  psort::sort(policy, psort::at_most<Length>(psort::device_span(keys + row * Length, Length)));
}

template <int Items>
__global__ void cub_warp_rows(u32* keys) {
  using algorithm = cub::WarpMergeSort<u32, Items, 32>;
  __shared__ typename algorithm::TempStorage storage[8];
  u32* row = keys + (std::size_t{blockIdx.x} * 8 + threadIdx.x / 32) * 32 * Items;
  const auto lane = static_cast<int>(threadIdx.x % 32);
  u32 items[Items];
  for (int i = 0; i < Items; ++i) items[i] = row[i * 32 + lane];
  algorithm(storage[threadIdx.x / 32]).Sort(items, cuda::std::less<u32>{});
  cub::StoreDirectBlockedVectorized(lane, row, items);
}

template <int Items, bool Radix>
__global__ void cub_block_rows(u32* keys) {
  using algorithm = std::conditional_t<Radix, cub::BlockRadixSort<u32, 256, Items, cub::NullType, 5>,
                                       cub::BlockMergeSort<u32, 256, Items>>;
  __shared__ typename algorithm::TempStorage storage;
  u32* row = keys + std::size_t{blockIdx.x} * 256 * Items;
  const auto thread = static_cast<int>(threadIdx.x);
  u32 items[Items];
  for (int i = 0; i < Items; ++i) items[i] = row[i * 256 + thread];
  if constexpr (Radix) {
    algorithm(storage).SortBlockedToStriped(items);
    cub::StoreDirectStriped<256>(thread, row, items);
  } else {
    algorithm(storage).Sort(items, cuda::std::less<u32>{});
    cub::StoreDirectBlockedVectorized(thread, row, items);
  }
}

// A group of `Group` threads sorts each row, in blocks of `threads`.
template <int Length, int Group, class Policy>
contender with_psort(const char* name, Policy policy, unsigned threads, standing role = standing::psort) {
  return {name, role, [=](workload& input) -> runner {
            return [=, &input] {
              psort_rows<Length, Group>
                  <<<total / Length * Group / threads, threads, 0, input.stream>>>(policy, input.array<u32>(0));
            };
          }};
}

contender with_cub(const char* name, void (*kernel)(u32*), unsigned items) {
  return {name, standing::peer, [=](workload& input) -> runner {
            return [=, &input] { kernel<<<total / (256 * items), 256, 0, input.stream>>>(input.array<u32>(0)); };
          }};
}

description rows_of(int length) { return {key_type::uint32, total, distribution::uniform, 0, {}, length}; }

}  // namespace

// The lanes of a row are the caller's choice. The plain policies are shown beside the best one.
void add_kernel_rows(std::vector<row>& rows) {
  constexpr standing shown = standing::other;
  rows.push_back({"K1",
                  rows_of(8),
                  {{"cub_segmented", standing::peer, cub_segmented}, with_psort<8, 1>("psort", psort::seq, 128)}});
  rows.push_back({"K2",
                  rows_of(32),
                  {with_cub("cub_warp", cub_warp_rows<1>, 1), with_psort<32, 32>("psort_warp", psort::warp, 128, shown),
                   with_psort<32, 4>("psort", psort::warp_of<4>, 128)}});
  rows.push_back(
      {"K3",
       rows_of(128),
       {with_cub("cub_warp", cub_warp_rows<4>, 4), with_psort<128, 32>("psort_warp", psort::warp, 128, shown),
        with_psort<128, 16>("psort", psort::warp_of<16>, 128)}});
  rows.push_back({"K4",
                  rows_of(256),
                  {with_cub("cub_warp", cub_warp_rows<8>, 8), with_psort<256, 32>("psort", psort::warp, 128)}});
  rows.push_back(
      {"K5",
       rows_of(1024),
       {with_cub("cub_merge", cub_block_rows<4, false>, 4), with_cub("cub_radix", cub_block_rows<4, true>, 4),
        with_psort<1024, 64>("psort_block64", psort::block, 64, shown),
        with_psort<1024, 256>("psort_block256", psort::block, 256, shown),
        with_psort<1024, 64>("psort", psort::block_of<64>, 64)}});
  rows.push_back(
      {"K6",
       rows_of(4096),
       {with_cub("cub_merge", cub_block_rows<16, false>, 16), with_cub("cub_radix", cub_block_rows<16, true>, 16),
        with_psort<4096, 256>("psort_block256", psort::block, 256, shown),
        with_psort<4096, 256>("psort_of256", psort::block_of<256>, 256, shown),
        with_psort<4096, 128>("psort", psort::block_of<128>, 128)}});
}

}  // namespace bench
