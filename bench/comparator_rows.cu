// Sorts by a comparator, against CUB's stable merge sort: C1 to C3, the sweep over the length (CN), and segments (CS).
#include <algorithm>
#include <cub/device/device_merge_sort.cuh>
#include <psort/psort.hpp>
#include <utility>

#include "for_each.cuh"
#include "inputs.hpp"
#include "peers.hpp"

namespace bench {
namespace {

struct hit {
  double energy;
  u32 cell;
  u32 track;
};

struct key_in_segment {
  int segment;
  int key;
};

struct in_order {
  __device__ bool operator()(int a, int b) const { return a < b; }
  __device__ bool operator()(const hit& a, const hit& b) const { return a.cell < b.cell; }
  __device__ bool operator()(key_in_segment a, key_in_segment b) const {
    return a.segment != b.segment ? a.segment < b.segment : a.key < b.key;
  }
};

// The input is described as random words, several of which make a key.
template <class Key>
constexpr std::size_t words_in = sizeof(Key) / sizeof(int);

template <class Key, bool HasValues>
runner cub_compared(workload& input) {
  return with_cub_memory([&input](void* memory, std::size_t& bytes) {
    const auto count = static_cast<int>(input.about.count / words_in<Key>);
    if constexpr (HasValues) {
      return cub::DeviceMergeSort::StableSortPairs(memory, bytes, input.array<Key>(0), input.array<u32>(1), count,
                                                   in_order{}, input.stream);
    } else {
      return cub::DeviceMergeSort::StableSortKeys(memory, bytes, input.array<Key>(0), count, in_order{}, input.stream);
    }
  });
}

template <class Key>
auto compared_keys(const workload& input) {
  return psort::ordered_by(psort::device_span(input.array<Key>(0), input.about.count / words_in<Key>), in_order{});
}

template <class Key, bool HasValues>
runner psort_compared(workload& input) {
  return [&input] {
    const auto policy = psort::par_device.on(input.stream);
    if constexpr (HasValues) {
      psort::sort_by_key(policy, compared_keys<Key>(input), psort::device_span(input.array<u32>(1), input.about.count));
    } else {
      psort::sort(policy, compared_keys<Key>(input));
    }
  };
}

struct add_segment {
  const int* segments;
  const int* keys;
  key_in_segment* both;

  __device__ void operator()(u64 i) const { both[i] = {segments[i], keys[i]}; }
};

struct drop_segment {
  const key_in_segment* both;
  int* keys;

  __device__ void operator()(u64 i) const { keys[i] = both[i].key; }
};

// CUB has no segmented sort by a comparator, so it sorts the keys together with the numbers of their segments. It gets
// those numbers beforehand.
runner cub_compared_segments(workload& input) {
  const std::size_t count = input.about.count;
  const std::vector<int> offsets = make_offsets(input.about);
  std::vector<int> numbers(count);
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s)
    std::fill(numbers.begin() + offsets[s], numbers.begin() + offsets[s + 1], static_cast<int>(s));
  const auto segments = device_memory(count * sizeof(int));
  check(cudaMemcpy(segments.get(), numbers.data(), count * sizeof(int), cudaMemcpyHostToDevice));
  const auto both = device_memory(count * sizeof(key_in_segment));
  const runner sort = with_cub_memory([both, count](void* memory, std::size_t& bytes) {
    return cub::DeviceMergeSort::StableSortKeys(memory, bytes, as<key_in_segment>(both), static_cast<int>(count),
                                                in_order{});
  });
  return [&input, segments, both, sort, count] {
    for_each(count, add_segment{as<int>(segments), input.array<int>(0), as<key_in_segment>(both)});
    sort();
    for_each(count, drop_segment{as<key_in_segment>(both), input.array<int>(0)});
  };
}

runner psort_compared_segments(workload& input) {
  return [&input] {
    psort::segmented_sort(psort::par_device.on(input.stream), psort::device_span(input.offsets, input.segments + 1),
                          compared_keys<int>(input));
  };
}

template <class Key, bool HasValues = false>
row compared_row(std::string name, std::size_t count) {
  return {std::move(name),
          {key_type::int32, count * words_in<Key>, distribution::uniform, 0,
           std::vector<std::size_t>(HasValues ? 1 : 0, sizeof(u32))},
          {{"cub_merge", standing::peer, cub_compared<Key, HasValues>},
           {"psort", standing::psort, psort_compared<Key, HasValues>}}};
}

row segments_row(std::string name, std::int64_t length) {
  const description input{key_type::int32, two_to(25), distribution::uniform, 0, {}, length};
  return {std::move(name),
          input,
          {{"cub_merge", standing::peer, cub_compared_segments}, {"psort", standing::psort, psort_compared_segments}}};
}

}  // namespace

void add_comparator_rows(std::vector<row>& rows) {
  rows.push_back(compared_row<int>("C1", two_to(25)));
  rows.push_back(compared_row<hit>("C2", 10'000'000));
  rows.push_back(compared_row<int>("C3", 50'000));

  std::vector<std::size_t> counts{1000};
  for (int exponent = 11; exponent <= 25; ++exponent)
    counts.insert(counts.end(), {two_to(exponent) / 4 * 3, two_to(exponent)});
  for (const std::size_t count : counts) {
    const std::string length = std::to_string(count);
    rows.push_back(compared_row<int>("CN/i32/" + length, count));
    rows.push_back(compared_row<int, true>("CN/i32+u32/" + length, count));
    rows.push_back(compared_row<hit>("CN/struct/" + length, count));
  }

  for (const std::int64_t length : {27, 1000, 65536, -1}) {
    rows.push_back(segments_row("CS/" + (length < 0 ? "pareto" : std::to_string(length)), length));
  }
}

}  // namespace bench
