#include <algorithm>
#include <functional>
#include <psort/backends/gpu/move/fields.hpp>
#include <utility>

namespace psort::detail::gpu {

void add_fields(std::vector<field>& fields, const raw_array& array, const raw_array& to, bool rows) {
  if (array.elements() == 0) return;
  std::size_t bytes = array.element_bytes;
  std::size_t extent[raw_array::max_rank] = {1, rows ? 1 : array.extent[1], array.extent[2]};
  for (const int d : {2, 1}) {
    if (array.stride[d] != static_cast<std::ptrdiff_t>(bytes) || to.stride[d] != array.stride[d]) continue;
    bytes *= extent[d];
    extent[d] = 1;
  }
  for (std::size_t j = 0; j < extent[1]; ++j) {
    for (std::size_t k = 0; k < extent[2]; ++k) {
      fields.push_back({flat_view_of(array, rows), flat_view_of(to, rows), bytes});
      fields.back().place.data = array.address(0, j, k);
      fields.back().target.data = to.address(0, j, k);
    }
  }
}

std::vector<row_table> group_fields(std::vector<field> fields, std::size_t in_place_limit, std::size_t copy_limit) {
  // Fields in place go first. Then those with wide units do, so that every field is aligned within its row.
  std::ranges::stable_sort(fields, std::greater{},
                           [](const field& item) { return std::pair(item.is_in_place(), item.unit()); });
  std::vector<row_table> tables;
  for (field rest : fields) {
    const bool in_place = rest.is_in_place();
    const std::size_t row_limit = in_place ? in_place_limit : copy_limit;
    const std::size_t unit = smaller(row_limit, rest.unit());
    while (rest.bytes > 0) {
      // A field is cut only if no row could hold it whole.
      const std::size_t bytes = smaller(rest.bytes, row_limit);
      if (tables.empty() || tables.back().in_place != in_place || tables.back().count == row_table::capacity ||
          tables.back().bytes + bytes > row_limit) {
        tables.emplace_back().in_place = in_place;
      }
      row_table& table = tables.back();
      PSORT_ASSERT(table.bytes % unit == 0 && table.bytes + bytes <= widest_row);
      table.entries[table.count++] = {rest.place, rest.target, static_cast<u8>(table.bytes), static_cast<u8>(unit),
                                      static_cast<u8>(bytes / unit)};
      table.bytes += static_cast<u32>(bytes);
      rest.place.data += bytes;
      rest.target.data += bytes;
      rest.bytes -= bytes;
    }
  }
  return tables;
}

}  // namespace psort::detail::gpu
