#include <algorithm>
#include <array>
#include <optional>
#include <psort/base/overlap.hpp>
#include <psort/base/tiled.hpp>

namespace psort::detail {
namespace {

std::size_t components_of(const raw_array& array) { return array.extent[1] * array.extent[2]; }
// In tiles, one stride walks through all components.
std::ptrdiff_t component_stride(const raw_array& array) { return array.stride[array.extent[2] > 1 ? 2 : 1]; }

// The same `places` of so many tiles, as an array without tiles. Tile 0 holds element 0.
raw_array box_of(const raw_array& array, std::size_t first_tile, std::size_t tiles, std::size_t first_place,
                 std::size_t places) {
  const std::ptrdiff_t pitch = array.tiles.length * array.stride[0] + array.tiles.gap;
  std::byte* const start = array.data + static_cast<std::ptrdiff_t>(first_tile) * pitch +
                           (static_cast<std::ptrdiff_t>(first_place) - array.tiles.first) * array.stride[0];
  return {start,
          array.element_bytes,
          {tiles, components_of(array), places},
          {pitch, component_stride(array), array.stride[0]},
          array.where};
}

raw_array whole_tiles_of(const raw_array& array) {
  if (!array.tiles.exists()) return array;
  return box_of(array, 0, divide_up(array.tiles.first + array.extent[0], array.tiles.length), 0, array.tiles.length);
}

// The part of the first tile, the full tiles, and the part of the last.
std::array<raw_array, 3> boxes_of(const raw_array& array) {
  if (!array.tiles.exists()) return {array};
  const std::size_t length = array.tiles.length;
  const std::size_t head = smaller(array.extent[0], length - array.tiles.first);
  const std::size_t rest = array.extent[0] - head;
  return {box_of(array, 0, 1, array.tiles.first, head), box_of(array, 1, rest / length, 0, length),
          box_of(array, 1 + rest / length, 1, 0, rest % length)};
}

// Which component of `whole` an array of rank 1 is.
std::optional<std::size_t> component_in(const raw_array& whole, const raw_array& part) {
  if (part.element_bytes != whole.element_bytes || part.extent[0] != whole.extent[0] || components_of(part) != 1 ||
      part.stride[0] != whole.stride[0] || part.tiles != whole.tiles) {
    return {};
  }
  for (std::size_t c = 0; c < components_of(whole); ++c) {
    if (whole.address(0, c / whole.extent[2], c % whole.extent[2]) == part.data) return c;
  }
  return {};
}

}  // namespace

bool has_tiles(std::span<const argument> arguments) {
  return std::ranges::any_of(
      arguments, [](const argument& item) { return item.array.tiles.exists() || item.source.tiles.exists(); });
}

bool share_bytes_in_tiles(const raw_array& a, const raw_array& b) {
  if (!share_bytes(whole_tiles_of(a), whole_tiles_of(b))) return false;
  return std::ranges::any_of(boxes_of(a), [&](const raw_array& of_a) {
    return std::ranges::any_of(boxes_of(b), [&](const raw_array& of_b) { return share_bytes(of_a, of_b); });
  });
}

bool moves_with(const raw_array& keys, const raw_array& source_of_keys, const raw_array& value,
                const raw_array& source) {
  const raw_array& before = source.exists() ? source : value;
  const std::optional<std::size_t> read = component_in(before, source_of_keys.exists() ? source_of_keys : keys);
  return read && (!source_of_keys.exists() || read == component_in(value, keys));
}

}  // namespace psort::detail
