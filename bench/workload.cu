#include <algorithm>
#include <bit>
#include <cstring>
#include <type_traits>

#include "inputs.hpp"
#include "workload.hpp"

namespace bench {
namespace {

constexpr int blocks = 1024;
constexpr int threads = 256;

using total = unsigned long long;

// Returns bits that order as the key does. Integers are left as they are: flipping the sign bit of every key would
// not change which bits vary.
template <class Key>
__device__ u64 radix_code(Key key) {
  u64 bits = 0;
  memcpy(&bits, &key, sizeof key);
  constexpr u64 sign = u64{1} << (8 * sizeof(Key) - 1);
  if constexpr (std::is_floating_point_v<Key>) bits ^= (bits & sign) != 0 ? sign | (sign - 1) : sign;
  return bits;
}

template <class Key>
__global__ void find_differences(const Key* keys, u64 count, total* differences) {
  const u64 first = radix_code(keys[0]);
  u64 own = 0;
  for (u64 i = u64{blockIdx.x} * threads + threadIdx.x; i < count; i += u64{blocks} * threads)
    own |= radix_code(keys[i]) ^ first;
  if (own != 0) atomicOr(differences, own);
}

__global__ void hash_words(const u32* words, u64 count, u64 salt, total* sum) {
  u64 own = 0;
  for (u64 i = u64{blockIdx.x} * threads + threadIdx.x; i < count; i += u64{blocks} * threads)
    own += mix(mix(i + salt) + words[i]);
  atomicAdd(sum, own);
}

// A bin starts after the last of the sorted keys that is below it.
__global__ void count_wrong_starts(const int* starts, int bins, const int* keys, int stride, int count, total* wrong) {
  for (int bin = static_cast<int>(blockIdx.x * threads + threadIdx.x); bin <= bins; bin += blocks * threads) {
    const int start = starts[bin];
    const bool right = start >= 0 && start <= count && (start == 0 || keys[(start - 1) * stride] < bin) &&
                       (start == count || keys[start * stride] >= bin);
    if (!right) atomicAdd(wrong, total{1});
  }
}

// Gives `launch` a word on the device that is 0, and returns what its kernels leave there.
template <class Launch>
u64 total_of(Launch launch) {
  static const auto memory = device_memory(sizeof(total));
  check(cudaMemset(memory.get(), 0, sizeof(total)));
  launch(as<total>(memory));
  u64 value = 0;
  check(cudaMemcpy(&value, memory.get(), sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

cudaStream_t shared_stream() {
  static cudaStream_t stream = nullptr;
  if (stream == nullptr) check(cudaStreamCreate(&stream));
  return stream;
}

}  // namespace

bit_range varying_bits(key_type type, const void* keys, std::size_t count) {
  const u64 differences = total_of([&](total* word) {
    with_key_type(type, [&]<class Key>(Key) {
      find_differences<<<blocks, threads>>>(static_cast<const Key*>(keys), count, word);
    });
  });
  if (differences == 0) return {};
  return {std::countr_zero(differences), 64 - std::countl_zero(differences)};
}

workload::workload(const description& wanted)
    : about(wanted),
      live(wanted),
      stream(shared_stream()),
      pristine_(wanted),
      bin_starts_(device_memory((wanted.space.cells() + 1) * sizeof(int))) {
  fill_input(about, pristine_);
  key_bits = varying_bits(about.type, pristine_.at<void>(0), about.count);
  if (about.segment_length != 0) {
    const std::vector<int> starts = make_offsets(about);
    offsets_ = device_memory(starts.size() * sizeof(int));
    check(cudaMemcpy(offsets_.get(), starts.data(), starts.size() * sizeof(int), cudaMemcpyHostToDevice));
    offsets = as<int>(offsets_);
    segments = starts.size() - 1;
  }
}

void workload::restore() {
  live.copy_keys_from(pristine_, stream);
  live.copy_values_from(pristine_, stream);
  forget_results();
}

void workload::reshape(void (*shape)(workload&)) {
  restore();
  shape(*this);
  check(cudaDeviceSynchronize());
  pristine_.copy_keys_from(live, stream);
  pristine_.copy_values_from(live, stream);
}

void workload::advance() {
  advance_motion(about, live);
  forget_results();
}

void workload::forget_results() {
  results = live.all();
  result_length = nullptr;
  has_bin_starts_ = false;
  check(cudaMemsetAsync(bin_starts_.get(), 0xff, (about.space.cells() + 1) * sizeof(int), stream));
  check(cudaDeviceSynchronize());
}

int* workload::bin_starts() {
  has_bin_starts_ = true;
  return as<int>(bin_starts_);
}

u64 workload::fingerprint(bool keys_only) const {
  std::size_t length = about.k > 0 ? about.k * std::max<std::size_t>(segments, 1) : about.count;
  if (result_length != nullptr) {
    int runs = 0;
    check(cudaMemcpy(&runs, result_length, sizeof runs, cudaMemcpyDeviceToHost));
    length = static_cast<std::size_t>(runs);
  }
  std::vector<std::size_t> bytes = about.value_bytes;
  bytes.insert(bytes.begin(), bytes_of(about.type));
  if (about.k > 0) bytes.push_back(sizeof(u32));  // A selection adds its indices.
  const std::size_t first = about.keys_in_values ? 1 : 0;
  return total_of([&](total* sum) {
    for (std::size_t i = first; i < (keys_only ? 1 : results.size()); ++i) {
      hash_words<<<blocks, threads>>>(static_cast<const u32*>(results[i]), length * bytes[i] / sizeof(u32), mix(i),
                                      sum);
    }
    if (has_bin_starts_) {
      count_wrong_starts<<<blocks, threads>>>(
          as<int>(bin_starts_), static_cast<int>(about.space.cells()), static_cast<const int*>(results[first]),
          static_cast<int>(bytes[first] / sizeof(int)), static_cast<int>(length), sum);
    }
  });
}

}  // namespace bench
