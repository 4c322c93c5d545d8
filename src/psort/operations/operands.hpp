// What all operations have in common. An operation is a struct of named operands, with these members:
//
//   name                                  the public function, for error messages
//   operands                              the operand_types of its operands
//   check_types<OnDevice, CallsOnHost>()  its rules on types and ranks, which stop the build
//   for_each_array(visit)                 calls visit_operand for each operand
//   check_sizes(arguments)                its rules on sizes, which throw before any element is read
//   run_default(backend)                  checks what the arrays hold, and then does the work, on the primitives alone
#pragma once

#include <array>
#include <cstddef>
#include <psort/base/pieces.hpp>
#include <psort/base/raw_array.hpp>
#include <psort/base/refusal.hpp>
#include <psort/base/sort_keys.hpp>
#include <psort/base/tiled.hpp>
#include <span>
#include <type_traits>
#include <vector>

namespace psort::detail {

// Any number of values as one operand. A kernel cannot use std::tuple.
template <class... Arrays>
struct value_pack {
  // Calls `visit(values...)`.
  PSORT_EITHER_SIDE
  template <class Visit, class... Earlier>
  PSORT_FUNCTION auto apply(const Visit& visit, const Earlier&... earlier) const {
    return visit(earlier...);
  }
};

template <class First, class... Rest>
struct value_pack<First, Rest...> {
  First array;
  value_pack<Rest...> rest;

  PSORT_FUNCTION value_pack(const First& first, const Rest&... others) : array(first), rest{others...} {}

  template <class Visit, class... Earlier>
  PSORT_FUNCTION auto apply(const Visit& visit, const Earlier&... earlier) const {
    return rest.apply(visit, earlier..., array);
  }
};

template <int Index, class Pack>
PSORT_FUNCTION auto& value_at(Pack& values) {
  if constexpr (Index == 0) {
    return values.array;
  } else {
    return detail::value_at<Index - 1>(values.rest);
  }
}

// Whether an operand is or holds a copy_into. A view_list knows that only at run time.
template <class Operand>
inline constexpr bool may_copy = is_copied<Operand> || is_array_list<Operand>;
template <class Operand>
  requires requires { typename Operand::array_type; }
inline constexpr bool may_copy<Operand> = is_copied<typename Operand::array_type>;

// Whether an operand is or holds an array of which the operation needs a dense copy.
template <class Operand>
inline constexpr bool needs_staging =
    is_tiled<Operand> || requires { requires is_tiled<typename Operand::array_type>; } || requires {
      requires is_tiled<typename Operand::offsets_type>;
    } || requires { requires is_tiled<decltype(Operand::indices)>; };

template <class... Operands>
struct operand_types {
  static constexpr std::size_t count = sizeof...(Operands);
  template <space Where>
  static constexpr bool has = ((Operands::where == Where) || ...);
  static constexpr bool has_list = (is_array_list<Operands> || ...);
  static constexpr bool has_known_count = !has_list && !(has_pieces<Operands> || ...);  // Of raw arrays.
  static constexpr bool has_staged = (needs_staging<Operands> || ...);
  static constexpr bool may_have_sources = (has_staged || ... || may_copy<Operands>);
};

// Each part of lexicographic keys counts as an operand of its own, and so do begins and ends.
template <class Done, class... Operands>
struct list_parts : std::type_identity<Done> {};
template <class... Done, class First, class... Operands>
struct list_parts<operand_types<Done...>, First, Operands...> : list_parts<operand_types<Done..., First>, Operands...> {
};
template <class... Done, class Head, class Rest, class... Operands>
struct list_parts<operand_types<Done...>, tuple_keys<Head, Rest>, Operands...>
    : list_parts<operand_types<Done..., Head>, Rest, Operands...> {};
template <class... Done, class Begins, class Ends, class... Operands>
struct list_parts<operand_types<Done...>, listed_segments<Begins, Ends>, Operands...>
    : list_parts<operand_types<Done..., Begins, Ends>, Operands...> {};

template <class... Operands>
using operands_of = typename list_parts<operand_types<>, Operands...>::type;

// Policies live in this namespace, so a user's unqualified call finds its functions. This keeps them from matching.
template <class T>
concept operation_type = requires { typename T::operands; };

// How error messages name an array, and what the operation does with it.
struct label {
  const char* name;
  role purpose;
  int number = 0;
};

// Calls `visit(array, label)` for each span, array_list or register_array in an operand. The parts of keys and the
// values of a pack are numbered from 1.
template <class Visit, class Operand>
void visit_operand([[maybe_unused]] const Visit& visit, [[maybe_unused]] const Operand& operand,
                   [[maybe_unused]] label named) {
  if constexpr (requires { operand.rest; }) {
    named.number = larger(named.number, 1);
    detail::visit_operand(visit, operand.array, named);
    if constexpr (std::is_same_v<decltype(operand.array), array_list>)
      named.number += static_cast<int>(operand.array.count) - 1;
    detail::visit_operand(visit, operand.rest, {named.name, named.purpose, named.number + 1});
  } else if constexpr (is_order_sink<Operand>) {
    visit(operand.indices, label{"order", role::indices});
  } else if constexpr (requires { operand.array; }) {
    visit(operand.array, named);
  } else if constexpr (requires { operand.offsets; }) {
    visit(operand.offsets, named);
  } else if constexpr (is_listed<Operand>) {
    visit(operand.begins, label{"begins", named.purpose});
    visit(operand.ends, label{"ends", named.purpose});
  } else if constexpr (!std::is_empty_v<Operand>) {
    visit(operand, named);
  }
}

// Calls `visit(view, source)` for each piece of a span, or each view of a list. The source does not exist unless the
// view is the target of a copy_into.
template <class Array, class Visit>
void for_each_with_source(const Array& array, const Visit& visit, [[maybe_unused]] sequence wanted = sequence::any) {
  if constexpr (is_array_list<Array>) {
    const array_list list = array;
    for (std::size_t v = 0; v < list.count; ++v)
      visit(list.views[v], list.sources != nullptr ? list.sources[v] : raw_array{});
  } else if constexpr (has_pieces<Array>) {
    auto source = source_of(array);
    // The pieces would hide that the extents differ.
    const int dimension = detail::differing_dimension(array, source);
    if (dimension > 0 && refusal_at(source.data).kind == flaw::none)
      source = {static_cast<decltype(source.data)>(address_for({flaw::other_extent, dimension})), {}, {}};
    const pieces all(array, source, wanted);
    for (std::size_t p = 0; p < all.count(); ++p)
      visit(all.of(array, p), is_copied<Array> ? all.of(source, p) : raw_array{});
  } else if constexpr (is_copied<Array>) {
    visit(raw_array_of(array), raw_array_of(array.source));
  } else {
    visit(raw_array_of(array), raw_array{});
  }
}

// The same as `visit(view)`.
template <class Array, class Visit>
void for_each_raw_array(const Array& array, const Visit& visit) {
  if constexpr (is_array_list<Array>) {
    const array_list list = array;
    for (const raw_array& view : std::span(list.views, list.count)) visit(view);
  } else if constexpr (has_pieces<Array>) {
    const pieces all(array, array, sequence::any);
    for (std::size_t p = 0; p < all.count(); ++p) visit(all.of(array, p));
  } else {
    visit(raw_array_of(array));
  }
}

// The arrays of an operation, described at run time. The list stays off the heap unless a view_list or pieces make its
// length unknown, since host kernels call psort for every short row.
template <operation_type Operation>
class argument_list {
 public:
  explicit argument_list(const Operation& operation, sequence wanted = sequence::any) {
    if constexpr (!operands::has_known_count) items_.reserve(16);
    operation.for_each_array([&]<class Array>(const Array& array, label named) {
      const auto add = [&](const raw_array& view, const raw_array& source) {
        if constexpr (!operands::has_known_count) items_.emplace_back();
        items_[count_++] = {view,  named.name, named.number, named.purpose, std::is_signed_v<typename Array::element>,
                            source};
        if constexpr (std::is_same_v<Array, array_list>) ++named.number;
      };
      detail::for_each_with_source(array, add, wanted);
    });
  }

  std::span<const argument> view() const { return {items_.data(), count_}; }

 private:
  using operands = typename Operation::operands;

  std::conditional_t<operands::has_known_count, std::array<argument, operands::count>, std::vector<argument>> items_{};
  std::size_t count_ = 0;
};

}  // namespace psort::detail
