// Applies one permutation to all values, in place, by packing them into rows and gathering whole rows back (rows.cu).
#pragma once

#include <optional>
#include <psort/backends/gpu/move/fields.hpp>
#include <psort/backends/gpu/runtime/launch.hpp>
#include <psort/base/arena.hpp>
#include <vector>

namespace psort::detail::gpu {

void move_rows(const launcher& launch, const row_table& table, const integer_view& order, u64 count,
               const guard& allowed, std::byte* packed, u32* tickets);

// An array whose rows are so few that a block holds some columns of them all (columns.cu).
struct word_matrix {
  std::byte* data;
  std::ptrdiff_t row_stride;
  std::ptrdiff_t word_stride;
  u64 words;         // In a row.
  std::size_t unit;  // The bytes of a word: 4, 8 or 16.

  static std::optional<word_matrix> of(const raw_array& array);
};

void permute_columns(const launcher& launch, const word_matrix& matrix, const integer_view& order, u64 rows,
                     const guard& allowed);

// Values that go to other arrays are mostly gathered directly, so their rows take no more memory than a sector.
inline constexpr std::size_t widest_copied_row = 32;

class row_mover {
 public:
  std::vector<field> fields;

  // With `rows`, the order runs over the first two dimensions.
  void add(const raw_array& array, bool rows);
  bool has_one_payload() const { return !has_wide_rows() && fields.size() == 1 && fields[0].is_payload(); }
  bool is_empty() const { return fields.empty() && !has_wide_rows(); }

  // Takes the widest rows that keep the call within `limit` bytes. Narrower rows mean more passes.
  void lay_out(arena& memory, u64 count, std::size_t limit);

  // With `tickets`, a counter that is 0, few blocks take all the tiles in turn. If the guard blocks them, they end at
  // once.
  void run(const launcher& launch, const integer_view& order, u64 count, const guard& allowed,
           u32* tickets = nullptr) const;

 private:
  bool has_wide_rows() const { return !matrices_.empty() || !wide_.empty(); }

  std::vector<word_matrix> matrices_;
  std::vector<raw_array> wide_;
  std::vector<row_table> tables_;
  std::size_t row_bytes_ = 0;
  std::byte* packed_ = nullptr;
};

}  // namespace psort::detail::gpu
