// A radix sort, least significant digit first, over the bits that vary.
#include <psort/backends/serial/order.hpp>

namespace psort::detail::serial {
namespace {

constexpr int digit_bits = 8;
constexpr std::size_t digits = 1 << digit_bits;
// Up to here, insertion costs less than clearing and scanning the counters of every pass.
constexpr std::size_t insertion_limit = 64;

template <class Word, class Index>
void insertion_sort(Word* codes, Index* indices, std::size_t count) {
  for (std::size_t i = 1; i < count; ++i) {
    const Word code = codes[i];
    std::size_t place = i;
    for (; place > 0 && code < codes[place - 1]; --place) {
      codes[place] = codes[place - 1];
      if (indices != nullptr) indices[place] = indices[place - 1];
    }
    codes[place] = code;
    if (indices != nullptr) indices[place] = static_cast<Index>(i);
  }
}

template <class Word, class Index>
void radix_pass(alternating<Word>& codes, alternating<Index>& indices, std::size_t count, int shift) {
  const auto digit = [shift](Word code) { return static_cast<std::size_t>(code >> shift) % digits; };
  std::size_t next[digits] = {};
  for (std::size_t i = 0; i < count; ++i) ++next[digit(codes.current[i])];
  std::size_t start = 0;
  for (std::size_t& slot : next) start += std::exchange(slot, start);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t place = next[digit(codes.current[i])]++;
    codes.spare[place] = codes.current[i];
    if (indices.current != nullptr) indices.spare[place] = indices.current[i];
  }
  codes.flip();
  indices.flip();
}

}  // namespace

template <class Word, class Index>
void sort_codes(alternating<Word>& codes, alternating<Index>& indices, std::size_t count) {
  if (indices.current != nullptr) {
    for (std::size_t i = 0; i < count; ++i) indices.current[i] = static_cast<Index>(i);
  }
  if (count <= insertion_limit) return insertion_sort(codes.current, indices.current, count);

  Word varying = 0;
  bool sorted = true;
  for (std::size_t i = 1; i < count; ++i) {
    varying |= codes.current[i] ^ codes.current[0];
    sorted &= codes.current[i - 1] <= codes.current[i];
  }
  if (sorted) return;
  for (int shift = 0; shift < bit_width(varying); shift += digit_bits) {
    while ((varying >> shift & 1) == 0) ++shift;
    radix_pass(codes, indices, count, shift);
  }
}

template void sort_codes(alternating<u32>&, alternating<u32>&, std::size_t);
template void sort_codes(alternating<u32>&, alternating<u64>&, std::size_t);
template void sort_codes(alternating<u64>&, alternating<u32>&, std::size_t);
template void sort_codes(alternating<u64>&, alternating<u64>&, std::size_t);

}  // namespace psort::detail::serial
