#include <algorithm>
#include <functional>
#include <psort/backends/gpu/move/fields.hpp>
#include <utility>

namespace psort::detail::gpu {

u32 field::unit(std::size_t widest) const {
  std::size_t all = widest | bytes | static_cast<std::size_t>(place_pitch | target_pitch);
  for (const flat_view& side : {place, target})
    all |= reinterpret_cast<std::uintptr_t>(side.data) | static_cast<std::size_t>(side.stride | side.gap);
  return static_cast<u32>(all & (0 - all));
}

field field::slice(range of_columns, range of_bytes) const {
  field part = *this;
  part.place.data +=
      static_cast<std::ptrdiff_t>(of_columns.first) * place_pitch + static_cast<std::ptrdiff_t>(of_bytes.first);
  part.target.data +=
      static_cast<std::ptrdiff_t>(of_columns.first) * target_pitch + static_cast<std::ptrdiff_t>(of_bytes.first);
  part.bytes = of_bytes.size();
  part.columns = of_columns.size();
  if (part.columns == 1) part.place_pitch = part.target_pitch = 0;
  return part;
}

void add_fields(std::vector<field>& fields, const raw_array& from, const raw_array& to, bool rows) {
  for_each_field_of(from, to, rows, [&](const field& made) { fields.push_back(made); });
}

void for_each_field_of(const raw_array& from, const raw_array& to, bool rows,
                       const std::function<void(const field&)>& visit) {
  if (from.elements() == 0 || to.elements() == 0) return;
  std::size_t bytes = from.element_bytes;
  std::size_t extent[raw_array::max_rank] = {1, rows ? 1 : from.extent[1], from.extent[2]};
  for (const int d : {2, 1, 2}) {
    if (from.stride[d] != static_cast<std::ptrdiff_t>(bytes) || to.stride[d] != from.stride[d]) continue;
    bytes *= extent[d];
    extent[d] = 1;
  }
  const int longer = extent[1] >= extent[2] ? 1 : 2;
  for (std::size_t k = 0; k < extent[3 - longer]; ++k) {
    field made{flat_view_of(from, rows), flat_view_of(to, rows), bytes, extent[longer]};
    made.place.data += static_cast<std::ptrdiff_t>(k) * from.stride[3 - longer];
    made.target.data += static_cast<std::ptrdiff_t>(k) * to.stride[3 - longer];
    made.place_pitch = made.columns > 1 ? from.stride[longer] : 0;
    made.target_pitch = made.columns > 1 ? to.stride[longer] : 0;
    visit(made);
  }
}

std::vector<row_table> group_fields(const std::vector<field>& given, std::size_t row_limit) {
  std::vector<field> fields;
  fields.reserve(given.size());
  for (const field& item : given) {
    for (u64 c = 0; c < item.columns; ++c) fields.push_back(item.slice({c, c + 1}, {0, item.bytes}));
  }
  // Fields in place go first. Then those with wide units do, so that every field is aligned within its row.
  const auto rank = [](const field& item) { return std::pair(item.is_in_place(), item.unit()); };
  for (auto next = fields.begin(); next != fields.end(); ++next)
    std::rotate(std::ranges::upper_bound(fields.begin(), next, rank(*next), std::greater{}, rank), next, next + 1);
  std::vector<row_table> tables;
  for (field rest : fields) {
    const bool in_place = rest.is_in_place();
    const std::size_t unit = smaller(row_limit, rest.unit());
    while (rest.bytes > 0) {
      // A field is cut only if no row could hold it whole.
      const std::size_t bytes = smaller(rest.bytes, row_limit);
      if (tables.empty() || tables.back().in_place != in_place || tables.back().count == row_table::capacity ||
          tables.back().bytes + bytes > row_limit) {
        tables.emplace_back().in_place = in_place;
      }
      row_table& table = tables.back();
      table.may_shift &= rest.may_shift();
      table.has_tiles |= rest.place.row_length > 0 || rest.target.row_length > 0;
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
