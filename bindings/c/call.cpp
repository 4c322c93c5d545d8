#include "call.hpp"

#include <algorithm>
#include <psort/base/host_address.hpp>
#include <psort/operations/arguments.hpp>

namespace psort::detail::c {
namespace {

// For each psort_type, that of its numbers.
constexpr key_format number_formats[] = {
    {0, 0, false, false}, {1, 0, true, false},  {2, 0, true, false},  {4, 0, true, false},  {8, 0, true, false},
    {1, 0, false, false}, {2, 0, false, false}, {4, 0, false, false}, {8, 0, false, false}, {2, 5, true, false},
    {2, 8, true, false},  {4, 8, true, false},  {8, 11, true, false}, {4, 8, true, false},  {8, 11, true, false}};

bool is_known(psort_type type) { return static_cast<std::size_t>(type) < std::size(number_formats); }

raw_array described(const char* operation, const psort_array& array, const argument& item) {
  const std::size_t bytes = array.type == PSORT_BYTES ? array.element_bytes : bytes_of(array.type);
  if (bytes == 0) throw_error(operation, "%s has no known type, or elements of 0 bytes", argument_name(item).text);
  raw_array made{static_cast<std::byte*>(array.data), bytes, {1, 1, 1}, {0, 0, 0}, space::any};
  for (int d = 0; d < array.rank; ++d) {
    if (array.extent[d] < 0) throw_error(operation, "%s has a negative extent", argument_name(item).text);
    made.extent[d] = static_cast<std::size_t>(array.extent[d]);
    made.stride[d] = array.extent[d] > 1 ? array.stride[d] : static_cast<std::ptrdiff_t>(bytes);
  }
  return made;
}

bool is_aligned(const raw_array& array, std::size_t bytes) {
  const std::size_t all = reinterpret_cast<std::uintptr_t>(array.data) | array.stride[0] | array.stride[1];
  return array.elements() == 0 || all % bytes == 0;
}

}  // namespace

std::size_t bytes_of(psort_type type) {
  return is_known(type) ? number_formats[type].bytes * (type >= PSORT_COMPLEX64 ? 2 : 1) : 0;
}

call::call(const char* operation, const psort_policy* policy)
    : name(operation), given(policy != nullptr ? *policy : psort_policy{}) {
  if (given.base != 0 && given.base != 1) throw_error(name, "the base is %d, but must be 0 or 1", given.base);
  if (given.threads < 0) throw_error(name, "threads is %d, but must not be negative", given.threads);
  if ((given.allocate == nullptr) != (given.deallocate == nullptr))
    throw_error(name, "an allocator needs both its functions");
  arguments.reserve(4);
  context.operation = name;
  context.where = {given.is_queued != 0, given.has_device != 0 ? given.device : -1,
                   given.is_queued != 0 ? static_cast<stream_handle>(given.stream) : nullptr, given.threads,
                   given.is_queued == 0};
  if (given.allocate == nullptr) return;
  context.memory.allocator = {
      &given,
      [](void* own, std::size_t bytes, stream_handle stream) {
        return static_cast<psort_policy*>(own)->allocate(static_cast<psort_policy*>(own)->pool, bytes, stream);
      },
      [](void* own, void* block, std::size_t bytes, stream_handle stream) {
        static_cast<psort_policy*>(own)->deallocate(static_cast<psort_policy*>(own)->pool, block, bytes, stream);
      }};
}

argument& call::add(const psort_array* array, const char* its_name, role purpose, int number, int lowest_rank,
                    int highest_rank) {
  argument& item = arguments.emplace_back(argument{{}, its_name, number, purpose, false});
  if (array == nullptr) throw_error(name, "%s is NULL", argument_name(item).text);
  if (array->rank < lowest_rank || array->rank > highest_rank) {
    throw_error(name, "%s has rank %d, but must have %s %d", argument_name(item).text, array->rank,
                array->rank < lowest_rank ? "at least" : "at most",
                array->rank < lowest_rank ? lowest_rank : highest_rank);
  }
  item.array = described(name, *array, item);
  item.is_signed = number_formats[array->type].is_signed;
  if (const psort_array* source = array->source) {
    if (purpose != role::keys && purpose != role::value)
      throw_error(name, "%s cannot have a source", argument_name(item).text);
    if (source->type != array->type || source->rank != array->rank)
      throw_error(name, "%s differs from its source in type or rank", argument_name(item).text);
    item.source = described(name, *source, item);
  }
  return item;
}

key_format call::number_format(const psort_array& array, const argument& item) const {
  const key_format format = number_formats[array.type];
  if (format.bytes == 0) throw_error(name, "%s must hold numbers", argument_name(item).text);
  if (!is_aligned(item.array, format.bytes) || !is_aligned(item.source, format.bytes))
    throw_error(name, "%s is not aligned to its elements", argument_name(item).text);
  return format;
}

void call::add_keys(const psort_array* parts, int count, const char* its_name, role purpose, int highest_rank) {
  if (count < 1) throw_error(name, "there must be at least one array of keys");
  for (int p = 0; p < count; ++p) {
    const argument& item =
        add(parts + p, its_name, purpose, count > 1 ? p + 1 : 0, p > 0 ? rank : 1, p > 0 ? rank : highest_rank);
    rank = parts[p].rank;
    key_type_ = parts[p].type;
    if (key_type_ >= PSORT_COMPLEX64)
      throw_error(name, "%s is complex; pass its parts as two keys", argument_name(item).text);
    formats.emplace_back(number_format(parts[p], item)).descending = parts[p].direction != PSORT_ASCENDING;
    has_nans_first |= parts[p].direction == PSORT_NANS_THEN_DESCENDING;
    for (int d = 0; d < rank; ++d) check_extent(name, item, arguments.front(), d);
  }
}

void call::add_like_keys(const psort_array* array, const char* its_name, role purpose) {
  const argument& item = add(array, its_name, purpose, 0, rank, rank);
  if (array->type != key_type_ || item.source.exists())
    throw_error(name, "%s must have the type of the keys, and no source", its_name);
  number_format(*array, item);
  if (in_rows()) check_extent(name, item, arguments.front(), 0);
}

void call::add_values(const psort_array* values, int count) {
  if (count < 0) throw_error(name, "the number of values is negative");
  for (int v = 0; v < count; ++v) {
    const argument& item =
        add(values == nullptr ? nullptr : values + v, "value", role::value, v + 1, rank, raw_array::max_rank);
    for (int d = 0; d < rank; ++d) check_extent(name, item, arguments.front(), d);
  }
}

void call::add_summed(const psort_array* values) {
  const argument& item = add(values, "values", role::value, 0, 1, 2);
  check_extent(name, item, arguments.front(), 0);
  summed = number_format(*values, item);
  summed_parts = values->type >= PSORT_COMPLEX64 ? 2 : 1;
}

void call::add_indices(const psort_array* array, const char* its_name, role purpose, int wanted_rank) {
  argument& item = add(array, its_name, purpose, 0, wanted_rank, wanted_rank);
  item.base = purpose == role::count ? 0 : static_cast<u8>(given.base);
  if (const key_format format = number_format(*array, item); format.exponent > 0 || format.bytes < 4)
    throw_error(name, "%s must hold integers of 32 or 64 bits", its_name);
}

call_context& call::checked() {
  const auto filled = std::ranges::find_if(arguments, [](const argument& item) { return item.array.elements() > 0; });
  const auto is_on_device = [](const raw_array& array) { return array.data != nullptr && !host_can_read(array.data); };
  on_device = given.side == PSORT_ON_DEVICE ||
              (given.side == PSORT_ANY_SIDE && (given.is_queued != 0 || given.has_device != 0 ||
                                                (filled != arguments.end() && is_on_device(filled->array))));
  if (on_device && !has_gpu) throw_error(name, "the data is not on the host, but psort was built without CUDA or HIP");
  for (argument& item : arguments) {
    item.array.where = item.source.where = on_device ? space::device : space::host;
    for (const raw_array& array : {item.array, item.source}) {
      if (given.side == PSORT_ANY_SIDE && !on_device && array.elements() > 0 && is_on_device(array))
        throw_error(name, "%s is device data, but the call runs on the host", argument_name(item).text);
    }
  }
  context.arguments = arguments;
  check_addresses(name, on_device, arguments);
  check_disjoint(name, arguments);
  check_sources(name, on_device, arguments, source_length::same);
  return context;
}

const argument* call::find(role purpose) const {
  const auto found = std::ranges::find(arguments, purpose, &argument::purpose);
  return found != arguments.end() ? &*found : nullptr;
}

}  // namespace psort::detail::c
