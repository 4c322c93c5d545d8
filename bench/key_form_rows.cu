// Members, ranges of bits, std::greater and 128-bit keys (C4 to C7), against CUB's radix sort.
#include <cub/device/device_radix_sort.cuh>
#include <functional>
#include <psort/psort.hpp>

#include "cub_radix.hpp"
#include "peers.hpp"
#include "psort_calls.hpp"

namespace bench {
namespace {

constexpr int counted_bits = 18;

struct alignas(16) item {
  u32 key;
  u32 rest[3];
};

struct key_of_item {
  __host__ __device__ cuda::std::tuple<u32&> operator()(item& given) const { return {given.key}; }
};

struct key_by_function {
  __host__ __device__ u32 operator()(const item& given) const { return given.key; }
};

template <class T>
psort::device_span<T> span_of(const workload& input, std::size_t index) {
  return {input.array<T>(index), input.about.count};
}

// `sort(memory, bytes, keys, values)` calls CUB with double buffers of the two arrays. An array of -1 does not exist.
template <class Key, int KeyArray, int ValueArray, class Sort>
runner with_double_buffers(workload& input, Sort sort) {
  const std::size_t count = input.about.count;
  return with_cub_memory([&input, sort, spare_keys = device_memory(count * sizeof(Key)),
                          spare_values = device_memory(count * sizeof(u32))](void* memory, std::size_t& bytes) {
    cub::DoubleBuffer<Key> keys(input.array<Key>(KeyArray), as<Key>(spare_keys));
    cub::DoubleBuffer<u32> values(input.array<u32>(ValueArray < 0 ? 0 : ValueArray), as<u32>(spare_values));
    const cudaError_t status = sort(memory, bytes, keys, values, static_cast<int>(input.about.count));
    if (memory != nullptr) input.results[KeyArray] = keys.Current();
    if constexpr (ValueArray >= 0) {
      if (memory != nullptr) input.results[ValueArray] = values.Current();
    }
    return status;
  });
}

runner cub_by_member(workload& input) {
  return with_double_buffers<item, 1, -1>(input, [&](void* memory, auto& bytes, auto& keys, auto& /*values*/, int n) {
    return cub::DeviceRadixSort::SortKeys(memory, bytes, keys, n, key_of_item{}, input.stream);
  });
}

runner psort_by_member(workload& input) {
  return [&] { psort::sort(psort::par_device.on(input.stream), psort::keyed_by(span_of<item>(input, 1), &item::key)); };
}

runner psort_by_function(workload& input) {
  return [&] {
    psort::sort(psort::par_device.on(input.stream), psort::keyed_by(span_of<item>(input, 1), key_by_function{}));
  };
}

runner cub_by_bits(workload& input) {
  radix_job job = job_for(input);
  job.bits = {0, counted_bits};
  job.keeps_input = true;
  return [&input, sort = make_radix_sorter(job)] {
    const sorted_pairs sorted = sort();
    input.results = {sorted.keys, sorted.values};
  };
}

runner psort_by_bits(workload& input) {
  return [&input, next = device_arrays(input.about)] {
    const auto into = [&](std::size_t index) {
      return psort::copy_into(span_of<const u32>(input, index),
                              psort::device_span(next.at<u32>(index), input.about.count));
    };
    psort::sort_by_key(psort::par_device.on(input.stream), psort::key_bits(into(0), 0, counted_bits), into(1));
    input.results = next.all();
  };
}

template <bool Pairs>
runner cub_descending(workload& input) {
  return with_double_buffers<u32, 0, Pairs ? 1 : -1>(
      input, [&](void* memory, auto& bytes, auto& keys, auto& values, int n) {
        return Pairs ? cub::DeviceRadixSort::SortPairsDescending(memory, bytes, keys, values, n, 0, 32, input.stream)
                     : cub::DeviceRadixSort::SortKeysDescending(memory, bytes, keys, n, 0, 32, input.stream);
      });
}

runner psort_by_greater(workload& input) {
  return [&input, values = values_of(input)] {
    psort::sort_by_key(psort::par_device.on(input.stream), psort::ordered_by(span_of<u32>(input, 0), std::greater<>{}),
                       values);
  };
}

// The workload has no keys of 128 bits, so its values are the keys here, and its keys the values.
runner cub_wide(workload& input) {
  return with_double_buffers<__uint128_t, 1, 0>(input, [&](void* memory, auto& bytes, auto& keys, auto& values, int n) {
    return cub::DeviceRadixSort::SortPairs(memory, bytes, keys, values, n, 0, 128, input.stream);
  });
}

runner psort_wide(workload& input) {
  return [&] {
    psort::sort_by_key(psort::par_device.on(input.stream), span_of<__uint128_t>(input, 1), span_of<u32>(input, 0));
  };
}

}  // namespace

void add_key_form_rows(std::vector<row>& rows) {
  const auto add = [&](const char* name, std::vector<std::size_t> values, runner (*peer)(workload&),
                       runner (*own)(workload&)) {
    description input{key_type::uint32, two_to(24), distribution::uniform, 0, std::move(values)};
    input.keys_in_values = peer == cub_by_member;
    rows.push_back({name, input, {{"cub", standing::peer, peer}, {"psort", standing::psort, own}}});
  };
  add("C4", {sizeof(item)}, cub_by_member, psort_by_member);
  add("C4/function", {sizeof(item)}, cub_by_member, psort_by_function);
  add("C5", {sizeof(u32)}, cub_by_bits, psort_by_bits);
  add("C6/keys", {}, cub_descending<false>, psort_by_greater);
  add("C6/pairs", {sizeof(u32)}, cub_descending<true>, psort_by_greater);
  add("C7", {sizeof(__uint128_t)}, cub_wide, psort_wide);
}

}  // namespace bench
