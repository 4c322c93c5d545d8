// Merges (E2), searches (E3), is_sorted (E4), the inverse of an order (E5), and segments that are listed (E6).
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>

#include <cub/device/device_merge.cuh>
#include <psort/psort.hpp>

#include "cub_radix.hpp"
#include "peers.hpp"

namespace bench {
namespace {

constexpr u32 threads = 256;

psort::device_span<u32> span_of(const workload& input, std::size_t index) {
  return {input.array<u32>(index), input.about.count};
}

auto on_stream(const workload& input) { return psort::par_device.on(input.stream); }

// Sorts each segment of an array, or all of it, with CUB.
void sort_array(workload& input, std::size_t index) {
  const std::size_t length = input.about.count / std::max<std::size_t>(input.segments, 1);
  for (u32* keys = input.array<u32>(index); keys < input.array<u32>(index) + input.about.count; keys += length) {
    const radix_sorter sort = make_radix_sorter({key_type::uint32, keys, nullptr, 0, length, {0, 32}, input.stream});
    check(cudaMemcpyAsync(keys, sort().keys, length * sizeof(u32), cudaMemcpyDefault, input.stream));
    check(cudaStreamSynchronize(input.stream));
  }
}

void sort_keys(workload& input) { sort_array(input, 0); }

void sort_keys_and_queries(workload& input) {
  sort_array(input, 0);
  sort_array(input, 1);
}

// The runs have one length, and their number is a power of two.
runner cub_merge_in_pairs(workload& input) {
  return with_cub_memory([&input, spare = device_arrays(input.about)](void* memory, std::size_t& bytes) {
    const auto count = static_cast<int>(input.about.count);
    std::array from{input.array<u32>(0), input.array<u32>(1)};
    std::array to{spare.at<u32>(0), spare.at<u32>(1)};
    const auto merge = [&](int first, int length) {
      return cub::DeviceMerge::MergePairs(memory, bytes, from[0] + first, from[1] + first, length,
                                          from[0] + first + length, from[1] + first + length, length, to[0] + first,
                                          to[1] + first, cuda::std::less<>{}, input.stream);
    };
    if (memory == nullptr) return merge(0, count / 2);
    for (int length = count / static_cast<int>(input.segments); length < count; length *= 2, std::swap(from, to)) {
      for (int first = 0; first < count; first += 2 * length) check(merge(first, length));
    }
    input.results = {from[0], from[1]};
    return cudaSuccess;
  });
}

runner cub_merge_and_copy_home(workload& input) {
  return [&input, merge = cub_merge_in_pairs(input)] {
    merge();
    for (std::size_t index = 0; index < 2 && input.results[index] != input.array<u32>(index); ++index) {
      check(cudaMemcpyAsync(input.array<u32>(index), input.results[index], input.about.count * sizeof(u32),
                            cudaMemcpyDefault, input.stream));
    }
  };
}

runner psort_merge(workload& input) {
  return [&] {
    psort::merge_runs(on_stream(input), psort::device_span(input.offsets, input.segments + 1), span_of(input, 0),
                      span_of(input, 1));
  };
}

runner psort_merge_into(workload& input) {
  return [&input, next = device_arrays(input.about)] {
    const auto into = [&](std::size_t index) {
      return psort::copy_into(span_of(input, index), psort::device_span(next.at<u32>(index), input.about.count));
    };
    psort::merge_runs(on_stream(input), psort::device_span(input.offsets, input.segments + 1), into(0), into(1));
    input.results = next.all();
  };
}

runner thrust_search(workload& input) {
  return [&] {
    const std::size_t count = input.about.count;
    thrust::lower_bound(thrust::cuda::par_nosync.on(input.stream), input.array<u32>(0), input.array<u32>(0) + count,
                        input.array<u32>(1), input.array<u32>(1) + count, input.array<u32>(2));
  };
}

runner psort_search(workload& input) {
  return [&] { psort::lower_bound(on_stream(input), span_of(input, 0), span_of(input, 1), span_of(input, 2)); };
}

// It writes only if a word of the keys is one that the compiler cannot rule out.
__global__ void read_kernel(const uint4* keys, u32* never_written) {
  u32 bits = 0;
  for (u32 k = 0; k < 4; ++k) {
    const uint4 four = keys[(blockIdx.x * 4 + k) * threads + threadIdx.x];
    bits |= (four.x ^ four.y) | (four.z ^ four.w);
  }
  if (bits == ~0U) *never_written = bits;
}

runner one_read(workload& input) {
  return [&input, word = device_memory(sizeof(u32))] {
    read_kernel<<<input.about.count / (16 * threads), threads, 0, input.stream>>>(input.array<uint4>(0), as<u32>(word));
  };
}

runner psort_is_sorted(workload& input) {
  return [&] {
    if (!psort::is_sorted(on_stream(input), span_of(input, 0))) throw psort::error("is_sorted is wrong");
  };
}

__global__ void invert_kernel(const u32* order, u32* places) {
  const u32 i = blockIdx.x * threads + threadIdx.x;
  places[order[i]] = i;
}

void invert(workload& input, const void* order) {
  invert_kernel<<<input.about.count / threads, threads, 0, input.stream>>>(static_cast<const u32*>(order),
                                                                           input.array<u32>(1));
}

runner cub_then_invert(workload& input) {
  return [&input, sort = make_index_sorter(input)] {
    const sorted_pairs sorted = sort();
    invert(input, sorted.values);
    input.results[0] = sorted.keys;
  };
}

runner psort_then_invert(workload& input) {
  return [&input, order = device_memory(input.about.count * sizeof(u32))] {
    psort::sort_by_key(on_stream(input), span_of(input, 0),
                       psort::order_into(psort::device_span(as<u32>(order), input.about.count)));
    invert(input, order.get());
  };
}

runner psort_inverse(workload& input) {
  return [&] { psort::sort_by_key(on_stream(input), span_of(input, 0), psort::inverse_into(span_of(input, 1))); };
}

runner psort_listed(workload& input) {
  return [&] {
    const auto from = [&](std::size_t first) { return psort::device_span(input.offsets + first, input.segments); };
    psort::segmented_sort(on_stream(input), psort::segments(from(0), from(1)), span_of(input, 0), span_of(input, 1));
  };
}

}  // namespace

void add_sorted_rows(std::vector<row>& rows) {
  const auto input = [](std::size_t values, std::int64_t length = 0) {
    return description{
        key_type::uint32, two_to(24), distribution::uniform, 0, std::vector(values, sizeof(u32)), length};
  };
  for (const int runs : {2, 16}) {
    for (const bool copies : {true, false}) {
      rows.push_back(shaped_row("E2/" + std::to_string(runs) + (copies ? "/copy_into" : "/in_place"),
                                input(1, static_cast<std::int64_t>(two_to(24)) / runs), sort_keys,
                                {{"cub_radix", standing::peer, cub_radix},
                                 {"cub_merge", standing::peer, cub_merge_in_pairs},
                                 {"cub_home", standing::other, cub_merge_and_copy_home},
                                 {"psort", standing::psort, copies ? psort_merge_into : psort_merge}}));
    }
  }
  const std::vector<contender> searches{{"thrust", standing::peer, thrust_search},
                                        {"psort", standing::psort, psort_search}};
  rows.push_back(shaped_row("E3/shuffled", input(2), sort_keys, searches));
  rows.push_back(shaped_row("E3/sorted", input(2), sort_keys_and_queries, searches));
  rows.push_back(shaped_row("E4", input(0), sort_keys,
                            {{"one_read", standing::peer, one_read}, {"psort", standing::psort, psort_is_sorted}}));
  rows.push_back({"E5",
                  input(1),
                  {{"cub", standing::other, cub_then_invert},
                   {"order_into", standing::peer, psort_then_invert},
                   {"psort", standing::psort, psort_inverse}}});
  for (const std::int64_t length : {27, 1024}) {
    rows.push_back({"E6/" + std::to_string(length),
                    input(1, length),
                    {{"cub", standing::peer, cub_segmented}, {"psort", standing::psort, psort_listed}}});
  }
}

}  // namespace bench
