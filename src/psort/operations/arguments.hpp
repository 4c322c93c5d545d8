// The checks on the sizes and addresses of a call from host code. Each throws psort::error, and touches no element.
#pragma once

#include <psort/error.hpp>
#include <psort/operations/operands.hpp>

namespace psort::detail {

// The name of an argument in a message, such as "keys" or "value 2".
struct argument_name {
  explicit argument_name(const argument& named, const char* prefix = "");
  char text[48];
};

// Across ranks, the source of a copy_into may be longer or shorter than its target.
enum class source_length : u8 { same, any };

// Checks that none was negative.
void check_extents_of(const char* operation, const argument& item);
void check_addresses(const char* operation, bool on_device, std::span<const argument> arguments);
void check_disjoint(const char* operation, std::span<const argument> arguments);
// Checks the address and the extents of the source of each copy_into, and that the call does not write to it.
void check_sources(const char* operation, bool on_device, std::span<const argument> arguments, source_length length);
void check_extent(const char* operation, const argument& item, const argument& model, int dimension);
void check_bound(const char* operation, const argument& keys, std::size_t length, std::size_t bound);
void check_single(const char* operation, const argument& item);
// Checks that the elements of `indices` are wide enough for the number `largest`.
void check_holds(const char* operation, const argument& indices, std::size_t largest);

template <operation_type Operation>
argument_list<Operation> checked_arguments(const Operation& operation, bool on_device, sequence wanted = sequence::any,
                                           source_length length = source_length::same) {
  argument_list<Operation> list(operation, wanted);
  check_addresses(operation.name, on_device, list.view());
  operation.check_sizes(list.view());
  check_disjoint(operation.name, list.view());
  if constexpr (Operation::operands::may_have_sources) check_sources(operation.name, on_device, list.view(), length);
  return list;
}

}  // namespace psort::detail
