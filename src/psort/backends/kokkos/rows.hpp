// Moves whole arrays by an order. A random read of one value would waste most of a cache line, so the words of up to
// eight are first packed side by side into rows, and whole rows are then gathered.
#pragma once

#include <psort/operations/move.hpp>
#include <span>
#include <vector>

namespace psort::detail::kokkos {

// One word of each element of an array.
struct column {
  const std::byte* from;
  std::byte* to;
  std::ptrdiff_t from_stride;
  std::ptrdiff_t to_stride;
  std::size_t bytes;  // 1, 2, 4 or 8, or 0 for no column.

  PSORT_FUNCTION u64 load(u64 i) const {
    const std::byte* place = from + static_cast<std::ptrdiff_t>(i) * from_stride;
    if (bytes == 8) return load_bits<u64>(place);
    if (bytes == 4) return load_bits<u32>(place);
    return bytes == 2 ? load_bits<u16>(place) : bytes == 1 ? load_bits<u8>(place) : 0;
  }

  PSORT_FUNCTION void store(u64 i, u64 word) const {
    if (bytes > 0) integer_view{{to, to_stride}, static_cast<int>(bytes)}.store(i, word);
  }
};

// The keys and the values that an operation moves.
inline std::vector<column> columns_of(std::span<const argument> arguments) {
  std::vector<column> columns;
  for (const argument& item : arguments) {
    if (!is_moved(item.purpose)) continue;
    for_each_component(
        {}, item.source.exists() ? item.source : item.array, item.array, false, [&](const transfer& route) {
          const std::size_t unit = smaller(route.from.unit(route.bytes), route.to.unit(route.bytes));
          for (std::size_t b = 0; b < route.bytes; b += unit)
            columns.push_back({route.from.data + b, route.to.data + b, route.from.stride, route.to.stride, unit});
        });
  }
  return columns;
}

inline constexpr std::size_t widest_row = 8;

template <std::size_t Width>
struct row_mover {
  struct alignas(Width == 1 ? 8 : 16) row {
    u64 words[Width];
  };

  column columns[Width];
  row* rows;
  integer_view order;  // It packs if this does not exist, and gathers if it does.

  PSORT_FUNCTION void operator()(u64 i) const {
    row own;
    if (order.exists()) {
      own = rows[order.load(i)];
      PSORT_UNROLL
      for (std::size_t c = 0; c < Width; ++c) columns[c].store(i, own.words[c]);
    } else {
      PSORT_UNROLL
      for (std::size_t c = 0; c < Width; ++c) own.words[c] = columns[c].load(i);
      rows[i] = own;
    }
  }
};

// The buffer has `width` words for each element, which is a power of two.
template <std::size_t Width = widest_row, class Backend>
void move_in_rows(const Backend& backend, std::span<const column> columns, const integer_view& order, u64 count,
                  std::byte* buffer, std::size_t width) {
  while (Width <= width && columns.size() > Width / 2) {
    const std::size_t taken = smaller(columns.size(), Width);
    row_mover<Width> mover{{}, reinterpret_cast<typename row_mover<Width>::row*>(buffer), {}};
    for (std::size_t c = 0; c < taken; ++c) mover.columns[c] = columns[c];
    backend.for_each(count, mover);
    mover.order = order;
    backend.for_each(count, mover);
    columns = columns.subspan(taken);
  }
  if constexpr (Width > 1) kokkos::move_in_rows<Width / 2>(backend, columns, order, count, buffer, width);
}

}  // namespace psort::detail::kokkos
