#include <cstdarg>
#include <cstdio>
#include <psort/base/fault.hpp>
#include <psort/error.hpp>
#include <string>

namespace psort::detail {

void throw_error(const char* operation, const char* format, ...) {
  char text[512];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  throw error(std::string("psort::") + operation + ": " + text);
}

void throw_fault(const char* operation, const fault& found) {
  const std::string number =
      found.is_signed ? std::to_string(static_cast<std::int64_t>(found.value)) : std::to_string(found.value);
  const char* value = number.c_str();
  const std::size_t position = found.position;
  const std::size_t limit = found.limit;
  switch (found.kind) {
    case fault_kind::offset_outside:
      throw_error(operation, "offsets[%zu] is %s, outside the %zu keys", position, value, limit);
    case fault_kind::offset_decreases:
      throw_error(operation, "offsets decrease: offsets[%zu] is %s, after %zu", position, value, limit);
    case fault_kind::segment_too_long:
      throw_error(operation, "segment %zu has %s keys, but at_most allows %zu", position, value, limit);
    case fault_kind::bin_outside:
      throw_error(operation, "bins[%zu] is %s, but offsets has room for %zu bins", position, value, limit);
    case fault_kind::index_outside:
      throw_error(operation, "order[%zu] is %s, outside the %zu elements", position, value, limit);
    case fault_kind::run_out_of_order:
      throw_error(operation, "a run is out of order: keys[%zu] precedes keys[%zu]", position, position - 1);
    case fault_kind::begin_past_end:
      throw_error(operation, "begins[%zu] is %s, but that segment ends at %zu", position, value, limit);
    case fault_kind::end_outside:
      throw_error(operation, "ends[%zu] is %s, outside the %zu keys", position, value, limit);
    case fault_kind::segments_overlap:
      throw_error(operation, "the segments overlap: keys[%zu] lies in more than one", position);
    default:
      throw_error(operation, "order is not a permutation: order[%zu] repeats index %s", position, value);
  }
}

}  // namespace psort::detail
