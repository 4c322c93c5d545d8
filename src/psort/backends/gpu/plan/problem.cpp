#include <psort/backends/gpu/plan/problem.hpp>
#include <utility>

namespace psort::detail::gpu {

operand operand_of(const argument& item) {
  return {item.source.exists() ? item.source : item.array, is_written(item.purpose) ? item.array : raw_array{}};
}

sort_problem sort_problem::by(const operand& scalars, const key_format& their_format) const {
  sort_problem other = *this;
  other.keys = {scalars};
  other.format = their_format;
  other.fields = {};
  other.comparison = {};
  return other;
}

sort_problem problem_of(const sort_request& wanted) {
  const raw_array& keys = wanted.call.arguments.front().array;
  const segments parts = wanted.kind == division::rows
                             ? segments{{}, keys.extent[0], keys.extent[1]}
                             : segments{{}, wanted.kind == division::segments ? 0U : 1U, keys.extent[0]};
  sort_problem given{wanted.method, wanted.kind,      parts, keys.elements(), wanted.bound, {}, wanted.format,
                     wanted.fields, wanted.comparison};
  given.keeps_outside = wanted.keeps_outside;
  given.origin = wanted.origin;
  given.first_bin = wanted.call.arguments.front().base;
  given.ceiling = wanted.fields.ceiling;
  if (wanted.call.arguments.size() > 2) given.values.reserve(wanted.call.arguments.size());
  bool has_begins = false;
  for (const argument& item : wanted.call.arguments) {
    const u64 length = item.array.extent[0];
    if (is_key(item.purpose)) given.keys.push_back(operand_of(item));
    if (item.purpose == role::value) given.values.push_back(operand_of(item));
    if (item.purpose == role::indices) given.orders.push_back(integers_of(item, given.in_rows()));
    if ((item.purpose != role::input && item.purpose != role::starts) || length == 0) continue;
    if (wanted.kind == division::bins) {
      given.starts = integers_of(item, false);
      given.bins = length - 1;
    } else if (std::exchange(has_begins, true)) {
      given.parts.ends = integers_of(item, false);
      given.parts.count = length;
    } else {
      given.parts.offsets = integers_of(item, false);
      given.parts.count = length - 1;
    }
  }
  return given;
}

operand array_at(std::byte* data, std::size_t rows, std::size_t columns, std::size_t element_bytes) {
  const auto step = static_cast<std::ptrdiff_t>(element_bytes);
  const raw_array array{
      data, element_bytes, {rows, columns, 1}, {step * static_cast<std::ptrdiff_t>(columns), step, 0}, space::device};
  return {array, array};
}

}  // namespace psort::detail::gpu
