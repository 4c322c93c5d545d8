// The rows of a sparse matrix, with their duplicates summed (E1). CUB sorts the rows, or packed keys of a row and a
// column, and then reduces by key and searches for the offsets. It is given the row of each entry beforehand.
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/tuple.h>

#include <bit>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <psort/psort.hpp>

#include "for_each.cuh"
#include "peers.hpp"

namespace bench {
namespace {

using psort::detail::partition_point;

// The arrays are the columns, the values and the offsets. The matrix is square, and an entry has one of its row's 19
// columns or, in a longer row, of two thirds as many as the row has entries.
void make_matrix(workload& input) {
  const int* offsets = input.offsets;
  const auto rows = static_cast<u32>(input.segments);
  u32* columns = input.array<u32>(0);
  auto* values = input.array<double>(1);
  int* own_offsets = input.array<int>(2);
  for_each(input.about.count, [=] __device__(u64 i) {
    const u32 row = partition_point(0U, rows, [&](u32 r) { return static_cast<u64>(offsets[r + 1]) <= i; });
    const u32 choices = max(19, (offsets[row + 1] - offsets[row]) * 2 / 3);
    values[i] = columns[i] % 1000;
    columns[i] = (row + u64{columns[i] % choices} * 997) % rows;
    own_offsets[i] = i <= rows ? offsets[i] : 0;
  });
}

struct unpacked_entry {
  int bits;

  __host__ __device__ thrust::tuple<u32, u32> operator()(u64 key) const {
    return {static_cast<u32>(key >> bits), static_cast<u32>(key & ((u64{1} << bits) - 1))};
  }
};

// CUB 3.6 does not reduce by keys that are a tuple of references.
struct entry_by_value {
  __host__ __device__ thrust::tuple<u32, u32> operator()(thrust::tuple<u32, u32> entry) const { return entry; }
};

template <class Body>
__global__ void for_each_on_stream(u32 count, Body body) {
  if (const u32 i = blockIdx.x * blockDim.x + threadIdx.x; i < count) body(i);
}

// What both peers own, and their last two steps.
struct matrix_peer {
  workload& input;
  int count = static_cast<int>(input.about.count);
  int bits = std::bit_width(input.segments - 1);
  std::shared_ptr<void> row_of = device_memory(count * sizeof(u32));
  std::shared_ptr<void> keys[2] = {device_memory(count * sizeof(u64)), device_memory(count * sizeof(u64))};
  std::shared_ptr<void> sorted_values = device_memory(count * sizeof(double));
  std::shared_ptr<void> sums = device_memory(count * sizeof(double));
  std::shared_ptr<void> result_rows = device_memory(count * sizeof(u32));
  std::shared_ptr<void> runs = device_memory(sizeof(int));

  void find_rows() const {
    const int* offsets = input.offsets;
    const auto rows = static_cast<u32>(input.segments);
    u32* found = as<u32>(row_of);
    for_each(count, [=] __device__(u64 i) {
      found[i] = partition_point(0U, rows, [&](u32 r) { return static_cast<u64>(offsets[r + 1]) <= i; });
    });
  }

  void pack() const {
    const u32* rows = as<u32>(row_of);
    const u32* columns = input.array<u32>(0);
    const int shift = bits;
    u64* packed = as<u64>(keys[0]);
    for_each_on_stream<<<count / 256 + 1, 256, 0, input.stream>>>(
        count, [=] __device__(u32 i) { packed[i] = u64{rows[i]} << shift | columns[i]; });
  }

  void find_offsets() const {
    const u32* rows = as<u32>(result_rows);
    const int* length = as<int>(runs);
    int* offsets = input.array<int>(2);
    const auto entries = static_cast<u32>(input.segments + 1);
    for_each_on_stream<<<entries / 256 + 1, 256, 0, input.stream>>>(entries, [=] __device__(u32 r) {
      offsets[r] = partition_point(0, *length, [&](int i) { return rows[i] < r; });
    });
    input.results[1] = sums.get();
    input.result_length = length;
  }

  template <class Keys>
  cudaError_t reduce(void* memory, std::size_t& bytes, Keys sorted, const double* values) const {
    const auto entries = thrust::make_zip_iterator(as<u32>(result_rows), input.array<u32>(0));
    return cub::DeviceReduce::ReduceByKey(memory, bytes, sorted, entries, values, as<double>(sums), as<int>(runs),
                                          cuda::std::plus<>{}, count, input.stream);
  }
};

runner cub_by_segments(workload& input) {
  const matrix_peer peer{input};
  peer.find_rows();
  const runner sort = with_cub_memory([peer, &input](void* memory, std::size_t& bytes) {
    return cub::DeviceSegmentedSort::StableSortPairs(memory, bytes, input.array<u32>(0), as<u32>(peer.keys[0]),
                                                     input.array<double>(1), as<double>(peer.sorted_values), peer.count,
                                                     static_cast<int>(input.segments), input.offsets, input.offsets + 1,
                                                     input.stream);
  });
  const runner reduce = with_cub_memory([peer](void* memory, std::size_t& bytes) {
    const auto entries = thrust::make_zip_iterator(as<u32>(peer.row_of), as<u32>(peer.keys[0]));
    return peer.reduce(memory, bytes, thrust::make_transform_iterator(entries, entry_by_value{}),
                       as<double>(peer.sorted_values));
  });
  return [=] {
    sort();
    reduce();
    peer.find_offsets();
  };
}

runner cub_by_packed_keys(workload& input) {
  const matrix_peer peer{input};
  peer.find_rows();
  const auto sorted = std::make_shared<std::pair<const u64*, const double*>>();
  const runner sort = with_cub_memory([peer, sorted, &input](void* memory, std::size_t& bytes) {
    cub::DoubleBuffer keys(as<u64>(peer.keys[0]), as<u64>(peer.keys[1]));
    cub::DoubleBuffer values(input.array<double>(1), as<double>(peer.sorted_values));
    const cudaError_t status =
        cub::DeviceRadixSort::SortPairs(memory, bytes, keys, values, peer.count, 0, 2 * peer.bits, input.stream);
    *sorted = {keys.Current(), values.Current()};
    return status;
  });
  const runner reduce = with_cub_memory([peer, sorted](void* memory, std::size_t& bytes) {
    return peer.reduce(memory, bytes, thrust::make_transform_iterator(sorted->first, unpacked_entry{peer.bits}),
                       sorted->second);
  });
  return [=] {
    peer.pack();
    sort();
    reduce();
    peer.find_offsets();
  };
}

runner psort_rows(workload& input) {
  return [&input, runs = device_memory(sizeof(int))] {
    const std::size_t count = input.about.count;
    psort::segmented_sort_reduce_by_key(
        psort::par_device.on(input.stream), psort::device_span(input.array<int>(2), input.segments + 1),
        psort::device_span(input.array<u32>(0), count), psort::device_span(input.array<double>(1), count),
        psort::count_into(psort::device_span(as<int>(runs), 1)));
    input.result_length = as<int>(runs);
  };
}

}  // namespace

void add_matrix_rows(std::vector<row>& rows) {
  for (const std::int64_t length : {8, 27, 64, 108, -1}) {
    rows.push_back(shaped_row(
        length > 0 ? "E1/" + std::to_string(length) : "E1/pareto",
        {key_type::uint32, two_to(24), distribution::uniform, 0, {sizeof(double), sizeof(int)}, length}, make_matrix,
        {{"cub_segments", standing::peer, cub_by_segments},
         {"cub_packed", standing::peer, cub_by_packed_keys},
         {"psort", standing::psort, psort_rows}}));
  }
}

}  // namespace bench
