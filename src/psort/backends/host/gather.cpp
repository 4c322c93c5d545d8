#include <psort/backends/host/permute.hpp>
#include <span>
#include <utility>

namespace psort::detail::host {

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
  team_.share(count_, [&](std::size_t first, std::size_t last) {
    for (const gathered_field& field : fields)
      with_size(field.bytes, [&](auto bytes) { gather_rows(order_, first, last, field.from, field.to, bytes); });
  });
}

}  // namespace psort::detail::host
