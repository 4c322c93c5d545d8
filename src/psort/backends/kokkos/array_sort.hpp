// The sort of a whole array by built-in keys, with or without bins. Contiguous keys carry a lone value through the
// radix sort. Otherwise that sort finds an order, by which the keys and the values then move in rows.
#pragma once

#include <psort/backends/kokkos/radix_sort.hpp>
#include <psort/backends/kokkos/rows.hpp>
#include <psort/operations/sort.hpp>

namespace psort::detail::kokkos {
inline namespace PSORT_COMPILER {

template <class Shape, class Keys, class... Values>
concept suits_array_sort =
    (division_of<Shape> == division::whole || division_of<Shape> == division::bins) && basic_shape<Shape> &&
    Keys::built_in && Keys::is_bitwise && (bitwise<typename Values::element> && ...);

// Whether the first column is all of the keys, and the radix sort can move it and the other as they are.
inline bool can_carry(std::span<const argument> arguments, std::span<const column> columns) {
  if (arguments[0].purpose != role::keys || columns.size() > 2 || columns[0].bytes != arguments[0].array.element_bytes)
    return false;
  for (const argument& item : arguments) {
    if (item.purpose == role::indices) return false;
  }
  for (const column& each : columns) {
    const auto bytes = static_cast<std::ptrdiff_t>(each.bytes);
    if (bytes < 4 || each.from_stride != bytes || each.to_stride != bytes) return false;
  }
  return true;
}

template <class Word, class Backend>
word_sort<Word> plan_carrying(const Backend& backend, arena& memory, const key_format& format,
                              std::span<const column> columns, u64 count) {
  sorted_array arrays[2] = {};
  for (std::size_t c = 0; c < columns.size(); ++c)
    arrays[c] = {columns[c].from, columns[c].to, memory.take(count * columns[c].bytes), columns[c].bytes};
  const u64 chunk_length = kokkos::chunk_length_for(backend, count);
  return {codec<Word>::of(format),
          arrays[0],
          arrays[1],
          true,
          0,
          count,
          chunk_length,
          take_places(memory, count, chunk_length)};
}

template <class Backend, class Shape, class Keys, class... Values>
void sort_array(const Backend& backend, const sort_operation<Shape, Keys, Values...>& operation) {
  const argument_list arguments(operation);
  if (has_tiles(arguments.view())) return operation.run_default(backend);
  const std::vector<column> columns = kokkos::columns_of(arguments.view());
  const u64 count = operation.length();
  const auto with_checks = [&](const auto& lay_out, const auto& sort) {
    backend.with_memory(lay_out, [&](auto memory) {
      operation.check_contents(backend);
      if (count > 0) sort(memory);
      if constexpr (requires { memory.order; }) return operation.finish(backend, memory.order);
      operation.finish(backend);
    });
  };

  if constexpr (Keys::plain && sizeof(typename Keys::key) >= sizeof(u32)) {
    if (kokkos::can_carry(arguments.view(), columns)) {
      constexpr key_format format = format_of<typename Keys::key>(Keys::descending);
      return with_checks(
          [&](arena& memory) {
            return kokkos::plan_carrying<code_word<Keys>>(backend, memory, format, columns, count);
          },
          [&](auto& carrying) { carrying.run(backend); });
    }
  }

  const auto unsorted = detail::source_keys(operation.keys);
  std::size_t width = columns.empty() ? 0 : smaller(power_of_two_at_least(columns.size()), widest_row);
  const auto lay_out = [&](arena& memory) {
    return detail::lay_out_sort(backend, memory, operation.shape, unsorted, count * width * sizeof(u64));
  };
  while (width > 1 && bytes_for(lay_out) > memory_limit(backend.call.memory)) width /= 2;
  // The buffer of the default is only as wide as the widest element.
  if (bytes_for(lay_out) > memory_limit(backend.call.memory)) return operation.run_default(backend);
  with_checks(lay_out, [&](const auto& memory) {
    memory.find_order({0, count});
    kokkos::move_in_rows(backend, columns, memory.order, count, memory.buffer, width);
    for (const argument& item : arguments.view()) {
      if (item.purpose == role::indices)
        backend.for_each(count, copy_indices{memory.order, integers_of(item, false), 0});
    }
  });
}

}  // namespace PSORT_COMPILER
}  // namespace psort::detail::kokkos
