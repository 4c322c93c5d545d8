// Built-in keys as words of up to 8 bytes, in which the codes of their fields stand side by side. The order of the
// words as unsigned integers is that of the keys. The only field of a key instead keeps its bits and its format, and so
// takes the same paths as a plain key.
#pragma once

#include <psort/backends/gpu/plan/problem.hpp>
#include <psort/backends/gpu/reduce/fold_task.hpp>
#include <vector>

namespace psort::detail::gpu {

// The ranges of a word's parts, in device memory that is zero at first. Packing finds each part's range and keeps only
// the bits that span it. If the word then fits in 4 bytes, it is stored in 4. The host cannot know whether it does, so
// it queues the work for both widths, and the two flags tell the kernels of the other width to return.
struct word_ranges {
  u32 skips_narrow;
  u32 skips_wide;
  u64 inverted_low[sizeof(u64)];
  u64 high[sizeof(u64)];
};

inline constexpr key_format narrow_format{sizeof(u32), 0, false, false};

inline constexpr const char* narrow_condition = "if the ranges of the parts fit in 4 bytes";
inline constexpr const char* wide_condition = "if the ranges of the parts need 8 bytes";

inline operand narrowed(const operand& codes) { return array_at(codes.to.data, codes.to.extent[0], 1, sizeof(u32)); }

struct key_word {
  struct part {
    integer_view keys;
    codec<u64> coder;
    u8 shift;  // Of the code's bits that count.
    u8 bits;
    bool is_aligned;
    bool is_plain_word;  // Whole integers of 4 bytes, side by side.
  };

  part parts[sizeof(u64)];  // The least significant first.
  int count = 0;
  int bits = 0;
  bool decodes = false;  // Whether the elements can be restored from the word.
  key_format lone{};     // Of the key's only field, if the word keeps its bits. Otherwise it has 0 bytes.
  word_ranges* ranges = nullptr;

  // The caller's kernel, if that packs the word.
  void (*pack)(const void* keys, const word_task& task) = nullptr;
  const void* keys = nullptr;
  int low_byte = 0;
  bool from_sources = false;

  key_format format() const { return lone.bytes > 0 ? lone : key_format{bits > 32 ? 8 : 4, 0, false, false}; }

  bool may_narrow(const sort_problem& given, const tuning& limits) const {
    return count > 1 && bits > 32 && given.kind == division::whole && given.is_own_method() && given.skip == nullptr &&
           given.count >= limits.least_to_narrow;
  }
};

// Returns the words, with the least significant first, or none if the keys have no fields.
std::vector<key_word> words_of_keys(const sort_problem& given, bool from_sources = true);

// Sets codes[i] to the word of key order[i], or of key i if there is no order. If `starts_order`, order[i] is first set
// to i.
void pack_word(const launcher& launch, const key_word& word, const integer_view& codes, u64 count, const guard& allowed,
               const integer_view& order, bool starts_order);

// Restores the parts from the words. `limit`, if it is not null, is the number of keys to restore, in device memory.
void unpack_word(const launcher& launch, const key_word& word, const integer_view& codes, u64 count,
                 const guard& allowed, const u64* limit);

void mark_word_heads(const launcher& launch, key_word word, const run_marks& marks, bool adds);

}  // namespace psort::detail::gpu
