// Permuting a few wide rows in place. A block reads some columns of all the rows into shared memory, in their new
// order, and writes them back. Every word is read once and written once, and no temporary memory is needed.
#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/move/rows.hpp>

namespace psort::detail::gpu {
namespace {

constexpr u32 threads = 256;
constexpr u32 tile_bytes = 32 << 10;

struct alignas(16) quad {
  u32 words[4];
};

// A tile has `1 << column_bits` columns. Neighbouring threads take words that are neighbours in memory.
template <class Word>
PSORT_KERNEL(threads)
void permute_columns_kernel(integer_view order, word_matrix matrix, guard allowed, int row_bits, int column_bits) {
  await_previous_kernel();
  const range active = allowed.active();
  const u64 first = u64{block_index()} << column_bits;
  const auto for_each_word = [&](auto visit) {
    PSORT_UNROLL_BY(4)
    for (u32 i = thread_rank(); i < 1U << (row_bits + column_bits); i += threads) {
      const bool by_rows = matrix.row_stride > matrix.word_stride;
      const u32 row = by_rows ? i >> column_bits : i % (1U << row_bits);
      const u64 column = first + (by_rows ? i % (1U << column_bits) : i >> row_bits);
      if (row >= active.first && row < active.last && column < matrix.words)
        visit(shared_at<Word>(0) + i, row, matrix.data + static_cast<std::ptrdiff_t>(column) * matrix.word_stride);
    }
  };
  for_each_word([&](Word* staged, u32 row, const std::byte* column) {
    start_copy(staged, reinterpret_cast<const Word*>(column +
                                                     static_cast<std::ptrdiff_t>(order.load(row)) * matrix.row_stride));
  });
  finish_copies();
  sync_block();
  for_each_word([&](const Word* staged, u32 row, std::byte* column) {
    *in_global<Word>(column + row * matrix.row_stride) = *staged;
  });
}

}  // namespace

std::optional<word_matrix> word_matrix::of(const raw_array& array) {
  constexpr std::size_t sector = 32;
  if (array.extent[0] > tile_bytes / sector) return {};
  const bool is_contiguous =
      array.stride[1] == static_cast<std::ptrdiff_t>(array.extent[2] * array.element_bytes) &&
      (array.extent[2] == 1 || array.stride[2] == static_cast<std::ptrdiff_t>(array.element_bytes));
  const std::size_t bytes = array.element_bytes * (is_contiguous ? array.extent[1] * array.extent[2] : 1);
  const std::size_t all = sizeof(quad) | bytes | reinterpret_cast<std::uintptr_t>(array.data) |
                          static_cast<std::size_t>(array.stride[0] | (is_contiguous ? 0 : array.stride[1]));
  const std::size_t unit = all & (0 - all);
  if (unit < sizeof(u32)) return {};
  if (is_contiguous)
    return word_matrix{array.data, array.stride[0], static_cast<std::ptrdiff_t>(unit), bytes / unit, unit};
  if (array.extent[2] == 1 && unit == bytes)
    return word_matrix{array.data, array.stride[0], array.stride[1], array.extent[1], unit};
  return {};
}

void permute_columns(const launcher& launch, const word_matrix& matrix, const integer_view& order, u64 rows,
                     const guard& allowed) {
  const int row_bits = bit_width(rows - 1);
  // Smaller tiles fill the device sooner, as long as a row has a whole cache line in each.
  const std::size_t bytes = smaller(larger(std::size_t{128} << row_bits, tile_bytes / 2), tile_bytes);
  const int column_bits = bit_width(bytes / matrix.unit - 1) - row_bits;
  const auto kernel = matrix.unit == 16  ? permute_columns_kernel<quad>
                      : matrix.unit == 8 ? permute_columns_kernel<u64>
                                         : permute_columns_kernel<u32>;
  launch.chained(kernel, {divide_up(matrix.words, u64{1} << column_bits), threads, bytes}, order, matrix, allowed,
                 row_bits, column_bits);
}

}  // namespace psort::detail::gpu
