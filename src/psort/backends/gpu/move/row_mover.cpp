// Chooses how each value array moves. Most are cut into fields, which move as packed rows. A few very wide rows would
// take thousands of short launches that way, so they move by columns, or are gathered into the buffer and copied back,
// a slice at a time.
#include <psort/backends/gpu/move/elements.hpp>
#include <psort/backends/gpu/move/rows.hpp>
#include <psort/base/dense.hpp>

namespace psort::detail::gpu {
namespace {

// A slice of this size stays in L2 until it is copied back.
constexpr std::size_t slice_bytes = std::size_t{16} << 20;
constexpr std::size_t narrowest_slice = 4 * widest_row;

// A slice is a range of the second dimension.
std::size_t column_bytes(const raw_array& array) { return array.extent[2] * array.element_bytes; }

}  // namespace

void row_mover::add(const raw_array& array, bool rows) {
  const std::size_t row_bytes = array.extent[1] * column_bytes(array);
  const bool is_wide =
      array.extent[0] > 0 && row_bytes > widest_row &&
      array.extent[0] * narrowest_slice <= (row_bytes >= narrowest_slice ? slice_bytes : slice_bytes / 4);
  if (!is_wide || rows) return add_fields(fields, array, rows);
  raw_array joined = array;
  join_components(joined, joined);
  const std::optional<word_matrix> matrix = word_matrix::of(joined);
  matrix ? matrices_.push_back(*matrix) : wide_.push_back(joined);
}

void row_mover::lay_out(arena& memory, u64 count, std::size_t limit) {
  const auto fits = [&](std::size_t row_bytes) {
    arena trial = memory;
    trial.take(count * row_bytes);
    return trial.bytes() <= limit;
  };
  if (row_bytes_ == 0 && tables_.empty()) {
    std::erase_if(wide_, [&](const raw_array& array) {
      const std::size_t slice =
          smaller(array.extent[1] * column_bytes(array), larger(slice_bytes / count, column_bytes(array)));
      const bool has_room = fits(slice);
      has_room ? void(row_bytes_ = larger(row_bytes_, slice)) : add_fields(fields, array, false);
      return !has_room;
    });
    for (std::size_t row_limit = widest_row; !fields.empty(); row_limit /= 2) {
      tables_ = group_fields(fields, row_limit, smaller(row_limit, widest_copied_row));
      std::size_t bytes = 0;
      for (const row_table& table : tables_) bytes = larger(bytes, table.is_packed() ? padded_row(table.bytes) : 0);
      if (!fits(bytes) && row_limit > padded_row(1)) continue;
      row_bytes_ = larger(row_bytes_, bytes);
      break;
    }
  }
  packed_ = memory.take(count * row_bytes_);
}

void row_mover::run(const launcher& launch, const integer_view& order, u64 count, const guard& allowed,
                    u32* tickets) const {
  for (const row_table& table : tables_) move_rows(launch, table, order, count, allowed, packed_, tickets);
  for (const word_matrix& matrix : matrices_) permute_columns(launch, matrix, order, count, allowed);
  for (const raw_array& array : wide_) {
    const std::size_t columns = row_bytes_ / column_bytes(array);
    for (std::size_t first = 0; first < array.extent[1]; first += columns) {
      raw_array slice = array;
      slice.data = array.address(0, first);
      slice.extent[1] = smaller(columns, array.extent[1] - first);
      raw_array buffer = row_major(slice);
      buffer.data = packed_;
      if (array.stride[0] < array.stride[1]) {  // The buffer has the array's own layout.
        const auto column = static_cast<std::ptrdiff_t>(count * array.element_bytes);
        buffer.stride[0] = static_cast<std::ptrdiff_t>(array.element_bytes);
        buffer.stride[1] = column;
        buffer.stride[2] = column * static_cast<std::ptrdiff_t>(slice.extent[1]);
      }
      gather_elements(launch, order, slice, buffer, allowed);
      gather_elements(launch, {}, buffer, slice, allowed);
    }
  }
}

}  // namespace psort::detail::gpu
