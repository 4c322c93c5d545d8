#include <psort/backends/host/permute.hpp>
#include <span>
#include <utility>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace psort::detail::host {
namespace {

// Results of this size leave the caches anyway.
constexpr std::size_t least_streamed_bytes = 96 << 20;

// A loop this short has enough reads in flight by itself. If it `streams`, the target is not read before it is written.
template <class Word>
void gather_words(const u32* order, std::size_t first, std::size_t last, const std::byte* from, std::byte* to,
                  [[maybe_unused]] bool streams) {
  const auto gather = [=](auto store) {
    for (std::size_t i = first; i < last; ++i)
      store(to + i * sizeof(Word), load_bits<Word>(from + order[i] * sizeof(Word)));
  };
#ifdef __x86_64__
  if (streams) {
    gather([](std::byte* place, Word word) {
      if constexpr (sizeof(Word) == sizeof(u32)) _mm_stream_si32(reinterpret_cast<int*>(place), static_cast<int>(word));
      if constexpr (sizeof(Word) == sizeof(u64))
        _mm_stream_si64(reinterpret_cast<long long*>(place), static_cast<long long>(word));
    });
    return _mm_sfence();
  }
#endif
  gather([](std::byte* place, Word word) { store_bits(place, word); });
}

bool is_of_words(const gathered_field& field) {
  return field.bytes >= sizeof(u32) && field.from.is_contiguous(field.bytes) && field.to.is_contiguous(field.bytes) &&
         field.from.unit(field.bytes) == field.bytes && field.to.unit(field.bytes) == field.bytes;
}

}  // namespace

void spread(const std::byte* dense, std::size_t first, std::size_t last, const flat_view& to, std::size_t bytes) {
  if (first == last) return;
  if (to.is_contiguous(bytes)) {
    std::memcpy(to.address(first), dense, (last - first) * bytes);
    return;
  }
  // The places of one tile lie at even distances.
  const std::size_t tile = to.row_length > 0 ? u64{to.row_length} : last;
  with_size(bytes, [=, step = to.stride](auto size) {
    const addresses<true> at{to};
    const std::byte* next = dense;
    for (std::size_t i = first, end = first + tile - (to.first_column + first) % tile; i < last; end += tile) {
      for (std::byte* place = at(i); i < smaller(end, last); ++i, place += step, next += size)
        std::memcpy(place, next, size);
    }
  });
}

void copy_array(thread_team team, const raw_array& from, const raw_array& to) {
  gather_raw_array(team, identity{}, from, to);
}

void joint_gather::finish() {
  const std::span<const gathered_field> fields(fields_, std::exchange(used_, 0));
  if (fields.empty()) return;
  std::size_t total = 0;
  for (const gathered_field& field : fields) total += count_ * field.bytes;
  team_.share(count_, [&](std::size_t first, std::size_t last) {
    for (const gathered_field& field : fields) {
      if (is_of_words(field)) {
        (field.bytes == sizeof(u64) ? gather_words<u64> : gather_words<u32>)(order_, first, last, field.from.data,
                                                                             field.to.data,
                                                                             total >= least_streamed_bytes);
      } else {
        with_size(field.bytes, [&](auto bytes) { gather_rows(order_, first, last, field.from, field.to, bytes); });
      }
    }
  });
}

}  // namespace psort::detail::host
