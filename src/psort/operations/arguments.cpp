#include <cstdio>
#include <limits>
#include <psort/base/overlap.hpp>
#include <psort/base/refusal.hpp>
#include <psort/base/tiled.hpp>
#include <psort/error.hpp>
#include <psort/operations/arguments.hpp>

namespace psort::detail {
namespace {

void check_interleaved(const char* operation, const argument& a, const argument& b) {
  if (!share_bytes_in_tiles(a.array, b.array)) return;
  throw_error(operation, "%s (%zu elements) and %s (%zu elements) share memory", argument_name(a).text,
              a.array.elements(), argument_name(b).text, b.array.elements());
}

// The bounds of the first arguments, so that most pairs take two comparisons.
class known_bounds {
 public:
  explicit known_bounds(std::span<const argument> arguments) : arguments_(arguments) {
    for (std::size_t a = 0; a < smaller(arguments.size(), capacity); ++a) bounds_[a] = bounds_of(arguments[a].array);
  }

  byte_range operator[](std::size_t a) const { return a < capacity ? bounds_[a] : bounds_of(arguments_[a].array); }

 private:
  static constexpr std::size_t capacity = 32;

  std::span<const argument> arguments_;
  byte_range bounds_[capacity];
};

void check_not_refused(const char* operation, const argument& item) {
  const auto [kind, found, wanted] = refusal_at(item.array.data);
  if (kind == flaw::none) return;
  const argument_name name(item);
  if (kind == flaw::other_extent) throw_error(operation, "%s differs from its target in extent(%d)", name.text, found);
  if (kind == flaw::other_rank || kind == flaw::lower_rank) {
    throw_error(operation, "%s has rank %d, but must have %srank %d", name.text, found,
                kind == flaw::lower_rank ? "at least " : "", wanted);
  }
  throw_error(operation, "the host cannot read the memory of %s; if it is on the device, pass psort::device_span(%s)",
              name.text, kind == flaw::unreadable_mdspan ? "mdspan" : "container.data(), container.size()");
}

}  // namespace

void check_extents_of(const char* operation, const argument& item) {
  for (const std::size_t extent : item.array.extent) {
    if (extent > std::size_t{std::numeric_limits<std::ptrdiff_t>::max()}) {
      throw_error(operation, "%s has a negative length, %td", argument_name(item).text,
                  static_cast<std::ptrdiff_t>(extent));
    }
  }
}

void check_addresses(const char* operation, bool on_device, std::span<const argument> arguments) {
  for (const argument& item : arguments) {
    const raw_array& array = item.array;
    check_extents_of(operation, item);
    if (array.data == nullptr && array.elements() > 0) {
      throw_error(operation, "%s is a null pointer with %zu elements", argument_name(item).text, array.elements());
    }
    check_not_refused(operation, item);
    if (on_device ? !device_reaches(array.where) : !host_reaches(array.where)) {
      throw_error(operation, "%s is %s data, but the call runs on the %s", argument_name(item).text,
                  on_device ? "host" : "device", on_device ? "device" : "host");
    }
  }
}

void check_disjoint(const char* operation, std::span<const argument> arguments) {
  const known_bounds bounds(arguments);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const argument& a = arguments[i];
    if (is_written(a.purpose) && overlaps_itself(a.array)) {
      throw_error(operation, "the strides of %s make its %zu elements overlap", argument_name(a).text,
                  a.array.elements());
    }
    for (std::size_t e = 0; e < i; ++e) {
      const argument& earlier = arguments[e];
      if (intersect(bounds[e], bounds[i]) && (is_written(earlier.purpose) || is_written(a.purpose)))
        check_interleaved(operation, earlier, a);
    }
  }
}

void check_sources(const char* operation, bool on_device, std::span<const argument> arguments, source_length length) {
  const known_bounds bounds(arguments);
  for (const argument& item : arguments) {
    if (!item.source.exists()) continue;
    const argument source{item.source, item.name, item.number, role::source, item.is_signed, {}, "the source of "};
    check_addresses(operation, on_device, {&source, 1});
    for (int d = length == source_length::any ? 1 : 0; d < raw_array::max_rank; ++d)
      check_extent(operation, source, item, d);
    if (item.source.element_bytes != item.array.element_bytes) {
      throw_error(operation, "%s has elements of %zu bytes, but its source has elements of %zu",
                  argument_name(item).text, item.array.element_bytes, item.source.element_bytes);
    }
    const byte_range own = bounds_of(item.source);
    for (std::size_t a = 0; a < arguments.size(); ++a) {
      if (intersect(own, bounds[a]) && is_written(arguments[a].purpose))
        check_interleaved(operation, source, arguments[a]);
    }
  }
}

void check_extent(const char* operation, const argument& item, const argument& model, int dimension) {
  const std::size_t found = item.array.extent[dimension];
  const std::size_t wanted = model.array.extent[dimension];
  if (found == wanted) return;
  if (dimension == 0) {
    throw_error(operation, "%s has length %zu, but %s has length %zu", argument_name(item).text, found,
                argument_name(model).text, wanted);
  }
  throw_error(operation, "%s has extent(%d) = %zu, but %s has %zu", argument_name(item).text, dimension, found,
              argument_name(model).text, wanted);
}

void check_bound(const char* operation, const argument& keys, std::size_t length, std::size_t bound) {
  if (length > bound) throw_error(operation, "%s has length %zu, but at_most allows %zu", keys.name, length, bound);
}

void check_single(const char* operation, const argument& item) {
  if (item.array.extent[0] != 1)
    throw_error(operation, "%s has length %zu, but must have 1", item.name, item.array.extent[0]);
}

argument_name::argument_name(const argument& named, const char* prefix) : text{} {
  std::snprintf(text, sizeof text, named.number > 0 ? "%s%s%s %d" : "%s%s%s", prefix, named.prefix, named.name,
                named.number);
}

void check_holds(const char* operation, const argument& item, std::size_t largest) {
  const std::size_t bits = item.array.element_bytes * 8;
  if (static_cast<std::size_t>(bit_width(largest)) + (item.is_signed ? 1 : 0) > bits) {
    throw_error(operation, "%s has %s %zu-bit elements, too narrow to hold %zu", argument_name(item).text,
                item.is_signed ? "signed" : "unsigned", bits, largest);
  }
}

}  // namespace psort::detail
