// The peers for rows, selections, folds and searches. They include those that only a newer CUB has, if PSORT_BENCH_CUB
// names one.
#define CUB_DISABLE_TOPK_UNSUPPORTED_ARCH_ASSERT
#include <cub/device/device_reduce.cuh>
#include <cub/version.cuh>
#if CUB_VERSION >= 300600
#include <cub/device/device_batched_topk.cuh>
#include <cub/device/device_find.cuh>
#include <cub/device/device_topk.cuh>
#include <cuda/iterator>
#endif

#include "loop.cuh"

namespace bench::drawn {
namespace {

// `call(memory, bytes)` only sets the bytes if it gets no memory.
template <class Call>
runner with_memory(arrays& data, Call call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes));
  return [call, bytes, memory = data.take(bytes)]() mutable { check(call(memory, bytes)); };
}

template <class Key>
runner sort_rows(arrays& data) {
  const u64 count = data.about.count;
  auto* keys = reinterpret_cast<Key*>(data.keys.to);
  auto* copy = reinterpret_cast<Key*>(data.take(count * sizeof(Key)));
  auto* sorted = reinterpret_cast<Key*>(data.take(count * sizeof(Key)));
  const bool is_across = data.about.is_across;
  const auto sort = segmented_sort(data, {{is_across ? copy : keys, sorted}, {}, true});
  const auto rows = static_cast<u32>(data.about.rows);
  const auto length = static_cast<u32>(count / rows);
  return [=, stream = data.stream] {
    if (is_across) loop(stream, count, [=] __device__(u32 i) { copy[i] = keys[i % length * rows + i / length]; });
    sort();
    loop(stream, count, [=] __device__(u32 i) { keys[i] = sorted[is_across ? i % rows * length + i / rows : i]; });
  };
}

template <class Key>
runner select_by_sorting(arrays& data) {
  const test_case& about = data.about;
  auto* sorted = reinterpret_cast<Key*>(data.take(about.count * sizeof(Key)));
  const cub_job job{
      {data.keys.from, sorted},
      {reinterpret_cast<u32*>(data.take(4 * about.count)), reinterpret_cast<u32*>(data.take(4 * about.count))},
      true};
  const auto length = static_cast<u32>(about.count / about.rows);
  const bool is_flat = about.is_across;
  u32* numbers = job.values[0];
  loop(data.stream, about.count, [=] __device__(u32 i) { numbers[i] = is_flat ? i : i % length; });
  const auto sort = about.rows == 1 ? radix_sort(data, job) : segmented_sort(data, job);
  const auto k = static_cast<u32>(about.k);
  const u32* order = job.values[1];
  auto* keys = reinterpret_cast<Key*>(data.selected);
  u32* indices = data.order;
  const auto take_fronts = [=] __device__(u32 i) {
    keys[i] = sorted[i / k * length + i % k];
    indices[i] = order[i / k * length + i % k];
  };
  return [=, &data] { sort(), loop(data.stream, data.about.rows * k, take_fronts); };
}

#if CUB_VERSION >= 300600
runner select_unsorted(arrays& data) {
  using namespace cuda::execution;
  return with_memory(data, [&data](void* memory, std::size_t& bytes) {
    const cuda::std::execution::env wanted{require(determinism::not_guaranteed, output_ordering::unsorted),
                                           cuda::stream_ref{data.stream}};
    return cub::DeviceTopK::MinPairs(memory, bytes, reinterpret_cast<const float*>(data.keys.from),
                                     reinterpret_cast<float*>(data.selected), cuda::counting_iterator<u32>(0),
                                     data.order, static_cast<int>(data.about.count), static_cast<int>(data.about.k),
                                     wanted);
  });
}

template <int Longest, int MostK>
runner select_batched(arrays& data) {
  using namespace cuda::execution;
  return with_memory(data, [&data](void* memory, std::size_t& bytes) {
    const auto length = static_cast<int>(data.about.count / data.about.rows);
    const auto k = static_cast<int>(data.about.k);
    const auto rows_of = [](auto* first, int pitch) {
      return cuda::make_strided_iterator(cuda::make_counting_iterator(first), pitch);
    };
    const cuda::std::execution::env wanted{
        require(determinism::gpu_to_gpu, tie_break::prefer_smaller_index, output_ordering::sorted),
        cuda::stream_ref{data.stream}};
    return cub::DeviceBatchedTopK::MinPairs(memory, bytes, rows_of(reinterpret_cast<float*>(data.keys.from), length),
                                            rows_of(reinterpret_cast<float*>(data.selected), k),
                                            cuda::make_constant_iterator(cuda::counting_iterator<u32>(0)),
                                            rows_of(data.order, k),
                                            cuda::args::immediate{length, cuda::args::bounds<1, Longest>()},
                                            cuda::args::immediate{k, cuda::args::bounds<1, MostK>()},
                                            cuda::args::immediate{static_cast<std::int64_t>(data.about.rows)}, wanted);
  });
}
#endif

std::vector<runner> selections(arrays& data) {
  const test_case& about = data.about;
  if (about.type == key_type::f16) return {select_by_sorting<std::uint16_t>(data)};
  std::vector peers{select_by_sorting<u32>(data)};
#if CUB_VERSION >= 300600
  constexpr int longest = 1 << 21;
  const u64 length = about.count / about.rows;
  if (about.rows == 1) peers.push_back(select_unsorted(data));
  if (about.rows > 1 && about.k <= 2048 && length <= longest)
    peers.push_back((about.k <= 128 ? select_batched<longest, 128> : select_batched<longest, 2048>)(data));
#endif
  return peers;
}

template <class Key>
runner fold(arrays& data) {
  const u64 count = data.about.count;
  const cub_job job{{data.keys.from, data.take(count * sizeof(Key))},
                    {reinterpret_cast<u32*>(data.values[0].from), reinterpret_cast<u32*>(data.take(4 * count))},
                    true};
  const auto reduce = with_memory(data, [&data, job, count](void* memory, std::size_t& bytes) {
    return cub::DeviceReduce::ReduceByKey(memory, bytes, static_cast<const Key*>(job.keys[1]),
                                          reinterpret_cast<Key*>(data.keys.to), job.values[1], job.values[0],
                                          data.order, cuda::std::plus{}, static_cast<int>(count), data.stream);
  });
  return [sort = radix_sort(data, job), reduce] { sort(), reduce(); };
}

template <class Key>
std::vector<runner> searches(arrays& data) {
  const auto* keys = reinterpret_cast<const Key*>(data.keys.from);
  const auto* queries = reinterpret_cast<const Key*>(data.queries);
  const auto count = static_cast<u32>(data.about.count);
  u32* positions = data.order;
  std::vector<runner> peers{[=, &data] {
    loop(data.stream, data.about.k, [=] __device__(u64 q) {
      const Key query = queries[q];
      u32 low = 0;
      for (u32 high = count; low < high;)
        keys[(low + high) / 2] < query ? low = (low + high) / 2 + 1 : high = (low + high) / 2;
      positions[q] = low;
    });
  }};
#if CUB_VERSION >= 300600
  if (data.about.has_sorted_queries) {
    peers.push_back(with_memory(data, [=, &data](void* memory, std::size_t& bytes) {
      return cub::DeviceFind::LowerBoundSortedValues(memory, bytes, keys, static_cast<int>(count), queries,
                                                     static_cast<int>(data.about.k), data.order, cuda::std::less{},
                                                     data.stream);
    }));
  }
#endif
  return peers;
}

}  // namespace

std::vector<runner> companion_peers(arrays& data) {
  const bool is_wide = data.about.type == key_type::u64;
  if (data.about.call == operation::rows) return {(is_wide ? sort_rows<u64> : sort_rows<u32>)(data)};
  if (data.about.call == operation::select) return selections(data);
  if (data.about.call == operation::fold) return {(is_wide ? fold<u64> : fold<u32>)(data)};
  return (is_wide ? searches<u64> : data.about.is_float() ? searches<float> : searches<u32>)(data);
}

std::string versions_of_peers() {
  return "CUB " + std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION) + "." +
         std::to_string(CUB_SUBMINOR_VERSION);
}

}  // namespace bench::drawn
