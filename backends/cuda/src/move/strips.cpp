#include "move/strips.hpp"

#include <algorithm>

namespace psort::detail::cuda {

void add_strips(std::vector<strip>& strips, const column& array, bool rows) {
  if (array.elements() == 0) return;
  std::size_t bytes = array.element_bytes;
  std::size_t extent[column::max_rank] = {1, rows ? 1 : array.extent[1], array.extent[2]};
  for (const int d : {2, 1}) {
    if (array.stride[d] != static_cast<std::ptrdiff_t>(bytes)) continue;
    bytes *= extent[d];
    extent[d] = 1;
  }
  for (std::size_t j = 0; j < extent[1]; ++j) {
    for (std::size_t k = 0; k < extent[2]; ++k) {
      strips.push_back({line_of(array, rows), bytes});
      strips.back().place.data = array.address(0, j, k);
    }
  }
}

std::vector<row_table> group_strips(std::vector<strip> strips, std::size_t row_limit) {
  // Wide units first, so that every strip is aligned within its row.
  std::ranges::stable_sort(strips, [](const strip& a, const strip& b) { return a.unit() > b.unit(); });
  std::vector<row_table> tables;
  for (strip rest : strips) {
    const std::size_t unit = smaller(row_limit, rest.unit());
    while (rest.bytes > 0) {
      // A strip is cut only if no row could hold it whole.
      const std::size_t bytes = smaller(rest.bytes, row_limit);
      if (tables.empty() || tables.back().count == row_table::capacity || tables.back().bytes + bytes > row_limit) {
        tables.emplace_back();
      }
      row_table& table = tables.back();
      table.entries[table.count++] = {rest.place, static_cast<u8>(table.bytes), static_cast<u8>(unit),
                                      static_cast<u8>(bytes / unit)};
      table.bytes += static_cast<u32>(bytes);
      rest.place.data += bytes;
      rest.bytes -= bytes;
    }
  }
  return tables;
}

}  // namespace psort::detail::cuda
