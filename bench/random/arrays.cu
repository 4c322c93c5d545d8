#include <cuda_fp16.h>

#include <bit>

#include "arrays.hpp"
#include "loop.cuh"

namespace bench::drawn {
namespace {

constexpr std::size_t block_bytes = std::size_t{24} << 30;

std::byte* block() {
  static std::byte* const memory = [] {
    void* made = nullptr;
    check(cudaMalloc(&made, block_bytes));
    return static_cast<std::byte*>(made);
  }();
  return memory;
}

// Where key i lies between the lowest and the highest, from 0 to 1.
__device__ double level_of(const key_pattern& keys, u64 i, u64 count) {
  const u64 random = mix(mix(keys.seed) + i);
  if (keys.kind == shape::uniform) return unit(random);
  if (keys.kind == shape::skewed) return (pow(keys.highest + 2, unit(random)) - 1) / (keys.highest + 1);
  if (keys.kind == shape::few) return unit(mix(random % keys.distinct));
  double place = static_cast<double>(i) / static_cast<double>(count);
  if (keys.change == disturbance::shifted && unit(random) < keys.amount) place += 0.01 * (unit(mix(random)) - 0.5);
  if (keys.change == disturbance::rotated) place += keys.amount;
  if (keys.change == disturbance::appended) place = place < 1 - keys.amount ? place / (1 - keys.amount) : unit(random);
  if (keys.change == disturbance::local) place += keys.amount * unit(random);
  place -= floor(place);
  return keys.kind == shape::sorted ? place : 1 - place;
}

__device__ u64 bits_of(key_type type, const key_pattern& keys, double level) {
  const double number = 2000 * level - 1000.03;
  if (type == key_type::f16) return __half_as_ushort(__double2half(number));
  if (type == key_type::f32) return __float_as_uint(static_cast<float>(number));
  if (type == key_type::f64) return __double_as_longlong(number);
  const auto whole = static_cast<u64>(fmin(level * (keys.highest + 1), keys.highest));
  return keys.highest < 0x1p53 ? whole : (whole - (whole >> 63)) ^ mix(whole) % 1024;  // A double lacks the low bits.
}

void fill_with_noise(std::byte* first, std::size_t bytes, cudaStream_t stream) {
  loop(stream, bytes / 8, [words = reinterpret_cast<u64*>(first)] __device__(u64 i) { words[i] = mix(i); });
}

// Returns the sum of `term(i)`, or the union of their bits.
template <bool Adds, class Term>
u64 total_of(cudaStream_t stream, u64 count, Term term) {
  constexpr u64 threads = 1 << 17;
  auto* total = reinterpret_cast<unsigned long long*>(block() + block_bytes) - 1;
  check(cudaMemsetAsync(total, 0, sizeof *total, stream));
  loop(stream, threads, [=] __device__(u64 thread) {
    u64 own = 0;
    for (u64 i = thread; i < count; i += threads) own = Adds ? own + term(i) : own | term(i);
    Adds ? atomicAdd(total, own) : atomicOr(total, own);
  });
  u64 result = 0;
  check(cudaMemcpyAsync(&result, total, sizeof result, cudaMemcpyDefault, stream));
  check(cudaStreamSynchronize(stream));
  return result;
}

struct key_maker {
  key_type type;
  key_pattern keys;
  u64 count;

  __device__ u64 at(u64 i) const { return bits_of(type, keys, level_of(keys, i, count)); }
  __device__ u64 operator()(u64 i) const { return at(i) ^ at(0); }
};

struct word_hash {
  const u64* words;
  __device__ u64 operator()(u64 i) const { return mix(words[i] + mix(i)); }
};

void write_keys(cudaStream_t stream, key_maker maker, std::byte* to, u32 bytes, u32 stride) {
  loop(stream, maker.count, [=] __device__(u64 i) {
    const u64 key = maker.at(i);
    const u64 halves[] = {bytes == 16 ? mix(key) : key, key};
    memcpy(to + i * stride, halves, bytes);
  });
}

}  // namespace

arrays::arrays(const test_case& given) : about(given) {
  const u64 count = given.count;
  const u32 element = given.element_bytes > 0 ? given.element_bytes : given.bytes_of_key();
  const std::vector<u32> listed = bounds_of(given);
  segments = static_cast<u32>(given.call == operation::listed ? listed.size() / 2 : listed.size() - 1);
  keys = {nullptr, take(count * element), element, element};
  for (const value_array& value : given.values)
    values.push_back({nullptr, take(count * value.stride + value.offset) + value.offset, value.bytes, value.stride});
  if (given.call == operation::bins) bounds = reinterpret_cast<u32*>(take(4 * (given.bins() + 1)));
  if (given.call == operation::argsort) order = reinterpret_cast<u32*>(take(4 * count));
  if (given.is_companion()) order = reinterpret_cast<u32*>(take(4 * given.rows * given.k + 4));
  if (given.call == operation::select) selected = take(given.rows * given.k * element);
  written_ = used_;

  given_keys_ = take(count * element);
  keys.from = given.copies ? given_keys_ : keys.to;
  for (std::size_t v = 0; v < values.size(); ++v)
    values[v].from = given.copies ? take(count * values[v].stride + 8) + given.values[v].offset : values[v].to;
  fill_with_noise(block() + written_, used_ - written_, stream);
  fill_keys();
  if (given.call != operation::bins) {
    bounds = reinterpret_cast<u32*>(take(4 * listed.size()));
    check(cudaMemcpyAsync(bounds, listed.data(), 4 * listed.size(), cudaMemcpyDefault, stream));
  }
  if (!given.runs.empty()) {
    const auto copy = [&](void* to, const void* from, u64 length) {
      check(cudaMemcpyAsync(to, from, length * element, cudaMemcpyDefault, stream));
    };
    const std::size_t mark = used_;
    for (std::size_t r = 0; r + 1 < given.runs.size(); ++r, used_ = mark) {
      const u64 length = given.runs[r + 1] - given.runs[r];
      if (length == 0) continue;
      std::byte* run = given_keys_ + u64{given.runs[r]} * element;
      radix_sort(*this, {{run, keys.to}, {}, true, length})();
      copy(run, keys.to, length);
    }
  }
  if (given.call == operation::search) {
    key_pattern asked = given.keys;
    asked.kind = given.has_sorted_queries ? shape::sorted : shape::uniform;
    asked.change = disturbance::none;
    write_keys(stream, {given.type, asked, given.k}, queries = take(given.k * element), element, element);
  }
  if (given.only_moves()) {
    order = reinterpret_cast<u32*>(take(4 * count));
    auto* indices = reinterpret_cast<u32*>(take(4 * count));
    fill_indices(stream, indices, count);
    radix_sort(*this, {{given_keys_, keys.to}, {indices, order}, true})();
  }
}

void arrays::fill_keys() {
  const key_maker maker{about.type, about.keys, about.count};
  write_keys(stream, maker, given_keys_, about.bytes_of_key(), keys.stride);
  const u64 varying = total_of<false>(stream, about.count, maker) | 1;
  end_bit = about.is_float() ? 8 * static_cast<int>(about.bytes_of_key())
                             : static_cast<int>(std::bit_width(varying)) + (about.type == key_type::u128 ? 64 : 0);
  if (about.end_bit > 0) begin_bit = about.begin_bit, end_bit = about.end_bit;
}

std::byte* arrays::take(std::size_t bytes) {
  std::byte* first = block() + used_;
  used_ += (bytes + 511) / 256 * 256;
  if (used_ >= block_bytes) throw std::runtime_error("the case is too large");
  return first;
}

void arrays::restore(bool with_values) const {
  if (with_values) fill_with_noise(block(), written_, stream);
  if (!about.copies) check(cudaMemcpyAsync(keys.to, given_keys_, about.count * keys.stride, cudaMemcpyDefault, stream));
  check(cudaStreamSynchronize(stream));
}

u64 arrays::fingerprint() const {
  // What lies past the count of a fold is unspecified.
  for (const array& folded : about.call == operation::fold ? std::vector{keys, values[0]} : std::vector<array>{}) {
    const u32* runs = order;
    loop(stream, about.count * folded.bytes, [=] __device__(u64 i) {
      if (i / folded.bytes >= *runs) folded.to[i] = {};
    });
  }
  return total_of<true>(stream, written_ / 8, word_hash{reinterpret_cast<u64*>(block())});
}

}  // namespace bench::drawn
