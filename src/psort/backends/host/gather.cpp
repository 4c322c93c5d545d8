#include <psort/backends/host/permute.hpp>
#include <span>
#include <utility>

namespace psort::detail::host {

void spread(const std::byte* dense, std::size_t first, std::size_t last, const flat_view& to, std::size_t bytes) {
  if (to.is_contiguous(bytes)) {
    std::memcpy(to.address(first), dense, (last - first) * bytes);
    return;
  }
  with_size(bytes, [&](auto size) {
    with_addresses(to, to, [=, view = to](auto at) {
      for (std::size_t i = first; i < last; ++i) std::memcpy(at(view, i), dense + (i - first) * size, size);
    });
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
