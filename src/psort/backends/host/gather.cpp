#include <psort/backends/host/gather.hpp>
#include <span>
#include <utility>

namespace psort::detail::host {

void joint_gather::finish() {
  const std::span<const gathered_field> fields(fields_, std::exchange(used_, 0));
  if (fields.empty()) return;
  team_.share(count_, [&](std::size_t first, std::size_t last) {
    for (const gathered_field& field : fields)
      with_size(field.bytes, [&](auto bytes) { gather_rows(order_, first, last, field.from, field.to, bytes); });
  });
}

}  // namespace psort::detail::host
