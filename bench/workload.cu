#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <stdexcept>
#include <type_traits>

#include "workload.hpp"

namespace bench {
namespace {

constexpr int blocks = 1024;
constexpr int threads = 256;

__host__ __device__ u64 mix(u64 x) {
  x += 0x9e3779b97f4a7c15U;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31);
}

__host__ __device__ double unit(u64 random) { return static_cast<double>(random >> 11) * 0x1p-53; }

__device__ u64 plummer_code(u64 random) {
  const auto radius_of = [](double mass) { return rsqrt(pow(mass, -2.0 / 3) - 1); };
  const double radius = radius_of(0.999 * unit(random)) / radius_of(0.999);
  const double z = 2 * unit(mix(random)) - 1;
  const double turn = 2 * unit(mix(random + 1));
  const double position[3] = {sqrt(1 - z * z) * cospi(turn), sqrt(1 - z * z) * sinpi(turn), z};
  u64 code = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const auto cell = static_cast<u64>((radius * position[axis] + 1) / 2 * 0x1fffff);
    for (int bit = 0; bit < 21; ++bit) code |= (cell >> bit & 1) << (3 * bit + axis);
  }
  return code;
}

__device__ u64 resorted_cell(u64 i, u64 count, u64 cells, u64 random) {
  const auto side = static_cast<u64>(llround(cbrt(static_cast<double>(cells))));
  const u64 cell = i * cells / count;
  if (random % 20 != 0) return cell;
  const u64 axis = mix(random) % 3;
  const u64 step = axis == 0 ? 1 : axis == 1 ? side : side * side;
  return (cell + (mix(random + 1) % 2 == 0 ? step : cells - step)) % cells;
}

// `top` is the highest value of the key type.
__device__ u64 integer_key(distribution kind, u64 i, u64 count, u64 parameter, u64 top, u64 random) {
  switch (kind) {
    case distribution::range:
      return random % parameter + 1;
    case distribution::scattered:
      return mix(random % parameter);
    case distribution::sorted:
      return i * (top / count) + random % (top / count);
    case distribution::reversed:
      return (count - 1 - i) * (top / count) + random % (top / count);
    case distribution::equal:
      return 42;
    case distribution::zipf:
      return static_cast<u64>(pow(static_cast<double>(count), unit(random)));
    case distribution::normal:
      return static_cast<u64>(static_cast<double>(top) * (0.5 + normcdfinv(unit(random) + 0x1p-54) / 20));
    case distribution::and_of_four:
      return random & mix(random) & mix(random + 1) & mix(random + 2);
    case distribution::outlier:
      return i == count / 3 ? top : random >> 44;
    case distribution::plummer:
      return plummer_code(random);
    case distribution::resorted:
      return resorted_cell(i, count, parameter, random);
    default:
      return random;
  }
}

template <class T>
__global__ void fill(T* data, u64 count, distribution kind, u64 parameter, u64 seed) {
  for (u64 i = u64{blockIdx.x} * threads + threadIdx.x; i < count; i += u64{blocks} * threads) {
    const u64 random = mix(i + seed);
    if constexpr (std::is_floating_point_v<T>) {
      const double real = kind == distribution::normal ? normcdfinv(unit(random) + 0x1p-54) : unit(random);
      const bool whole = kind != distribution::normal && kind != distribution::uniform;
      data[i] = static_cast<T>(whole ? static_cast<double>(integer_key(kind, i, count, parameter, ~0U, random)) : real);
    } else {
      data[i] = static_cast<T>(integer_key(kind, i, count, parameter, ~u64{0} >> (64 - 8 * sizeof(T)), random));
    }
  }
}

__global__ void number(u32* data, u64 count) {
  for (u64 i = u64{blockIdx.x} * threads + threadIdx.x; i < count; i += u64{blocks} * threads)
    data[i] = static_cast<u32>(i);
}

__global__ void hash_words(const u32* words, u64 count, u64 salt, unsigned long long* sum) {
  u64 own = 0;
  for (u64 i = u64{blockIdx.x} * threads + threadIdx.x; i < count; i += u64{blocks} * threads)
    own += mix(mix(i + salt) + words[i]);
  atomicAdd(sum, own);
}

u64 seed() {
  const char* given = std::getenv("PSORT_BENCH_SEED");
  return mix(given != nullptr ? std::strtoull(given, nullptr, 10) : 0);
}

std::vector<int> make_offsets(std::size_t count, std::int64_t length) {
  std::vector<int> offsets{0};
  for (u64 s = seed(); static_cast<std::size_t>(offsets.back()) < count; ++s) {
    const double pareto = std::min(1e6, 4 / std::pow(1 - unit(mix(s)), 1 / 1.1));
    const double lopsided = offsets.size() == 777 ? 1e6 : 4;
    const double next = length > 0 ? static_cast<double>(length) : length == -1 ? pareto : lopsided;
    offsets.push_back(static_cast<int>(std::min(static_cast<double>(count), offsets.back() + next)));
  }
  return offsets;
}

cudaStream_t shared_stream() {
  static cudaStream_t stream = nullptr;
  if (stream == nullptr) check(cudaStreamCreate(&stream));
  return stream;
}

}  // namespace

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

std::shared_ptr<void> device_memory(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, std::max<std::size_t>(bytes, 1)));
  return {memory, cudaFree};
}

workload::workload(const description& wanted)
    : about(wanted),
      key_bytes(with_key_type(wanted.type, [](auto key) { return sizeof key; })),
      stream(shared_stream()) {
  const std::size_t count = about.count;
  bytes_ = about.value_bytes;
  bytes_.insert(bytes_.begin(), key_bytes);
  for (const std::size_t bytes : bytes_) {
    live_.push_back(device_memory(count * bytes));
    pristine_.push_back(device_memory(count * bytes));
  }
  with_key_type(about.type, [&]<class Key>(Key) {
    fill<<<blocks, threads>>>(static_cast<Key*>(pristine_[0].get()), count, about.keys, about.parameter, seed());
  });
  for (std::size_t v = 1; v < bytes_.size(); ++v) {
    auto* words = static_cast<u32*>(pristine_[v].get());
    if (about.values_are_indices) {
      number<<<blocks, threads>>>(words, count);
    } else if (about.triplets && v == 1) {
      fill<<<blocks, threads>>>(words, count, distribution::range, 27, mix(seed() + v));
    } else if (about.triplets) {
      fill<<<blocks, threads>>>(static_cast<double*>(pristine_[v].get()), count, distribution::range, 999,
                                mix(seed() + v));
    } else {
      fill<<<blocks, threads>>>(words, count * bytes_[v] / sizeof(u32), distribution::uniform, 0, mix(seed() + v));
    }
  }
  if (about.segment_length != 0) {
    const std::vector<int> starts = make_offsets(count, about.segment_length);
    offsets_ = device_memory(starts.size() * sizeof(int));
    check(cudaMemcpy(offsets_.get(), starts.data(), starts.size() * sizeof(int), cudaMemcpyHostToDevice));
    offsets = static_cast<const int*>(offsets_.get());
    segments = starts.size() - 1;
  }
}

void workload::restore() {
  results.clear();
  for (std::size_t i = 0; i < live_.size(); ++i) {
    check(
        cudaMemcpyAsync(live_[i].get(), pristine_[i].get(), about.count * bytes_[i], cudaMemcpyDeviceToDevice, stream));
    results.push_back(live_[i].get());
  }
  check(cudaDeviceSynchronize());
}

u64 workload::fingerprint(bool keys_only) const {
  static const auto memory = device_memory(sizeof(u64));
  auto* sum = static_cast<unsigned long long*>(memory.get());
  check(cudaMemset(sum, 0, sizeof(u64)));
  std::size_t length = about.k > 0 ? about.k * std::max<std::size_t>(segments, 1) : about.count;
  if (result_length != nullptr) {
    int runs = 0;
    check(cudaMemcpy(&runs, result_length, sizeof runs, cudaMemcpyDeviceToHost));
    length = static_cast<std::size_t>(runs);
  }
  for (std::size_t i = 0; i < (keys_only ? 1 : results.size()); ++i) {
    const std::size_t bytes = i < bytes_.size() ? bytes_[i] : sizeof(u32);  // A selection adds its indices.
    hash_words<<<blocks, threads>>>(static_cast<const u32*>(results[i]), length * bytes / sizeof(u32), mix(i), sum);
  }
  u64 value = 0;
  check(cudaMemcpy(&value, sum, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

}  // namespace bench
