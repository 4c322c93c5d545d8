// Divides the fields of a key among words.
#include <algorithm>
#include <bit>
#include <psort/backends/gpu/keys/words.hpp>

namespace psort::detail::gpu {
namespace {

// The caller's kernel cuts the whole code into words, wherever the fields end.
std::vector<key_word> computed_words(const sort_problem& given, bool from_sources) {
  int bytes = 0;
  for (const key_field& field : given.fields.list) bytes += field.format.bytes;
  std::vector<key_word> words(divide_up(bytes, 8));
  for (int w = 0; key_word& word : words) {
    word.pack = given.fields.pack;
    word.keys = given.comparison.keys;
    word.low_byte = 8 * w++;
    word.bits = 8 * smaller(bytes - word.low_byte, 8);
    word.from_sources = from_sources;
  }
  if (given.fields.list.size() == 1) words[0].lone = given.fields.list[0].format;
  return words;
}

key_word::part part_for(const sort_problem& given, const key_field& field, bool from_sources) {
  const operand& array = given.keys[field.part];
  flat_view place = flat_view_of(from_sources ? array.from : array.to, given.in_rows());
  if (place.data != nullptr) place.data += field.offset;
  const int bytes = field.format.bytes;
  const u64 counted = ~field.format.ignored >> (64 - 8 * bytes);
  return {{place, bytes},
          codec<u64>::of(field.format),
          static_cast<u8>(std::countr_zero(counted)),
          static_cast<u8>(std::popcount(counted)),
          place.unit(bytes) == static_cast<u32>(bytes),
          place.unit(bytes) == sizeof(u32) && bytes == sizeof(u32) && place.is_contiguous(bytes) &&
              field.format.exponent == 0 && field.format.ignored == 0};
}

}  // namespace

std::vector<key_word> words_of_keys(const sort_problem& given, bool from_sources) {
  const std::span<const key_field> fields = given.fields.list;
  if (fields.empty()) return {};
  if (given.fields.pack != nullptr) return computed_words(given, from_sources);
  std::vector<key_word> words(1);
  for (std::size_t f = fields.size(); f-- > 0;) {
    const key_word::part part = part_for(given, fields[f], from_sources);
    if (part.bits == 0) continue;
    if (words.back().bits + part.bits > 64 || words.back().count == std::ssize(words.back().parts))
      words.emplace_back();
    key_word& word = words.back();
    word.parts[word.count++] = part;
    word.bits += part.bits;
  }
  words[0].decodes = given.fields.fill_elements && std::ranges::all_of(fields, [](const key_field& field) {
                       return field.format.exponent == 0 && field.format.ignored == 0;
                     });
  if (fields.size() == 1 && fields[0].format.ignored == 0) {
    words[0].lone = fields[0].format;
    words[0].parts[0].coder = {};
  }
  return words;
}

}  // namespace psort::detail::gpu
