// validated(policy) runs the reference on copies of the arrays, runs the policy's backend, and compares the results.
#pragma once

#include <psort/backends/reference/reference.hpp>
#include <psort/frontend/check_order.hpp>
#include <psort/frontend/snapshot.hpp>

namespace psort::detail {

// The end of the range that a fold's keys cover.
template <class Fold>
std::size_t end_of_keys(const Fold& fold, std::size_t whole) {
  if constexpr (Fold::kind == division::segments) {
    const auto& offsets = fold.shape.offsets;
    return offsets.size() > 0 ? static_cast<std::size_t>(offsets[offsets.size() - 1]) : 0;
  } else {
    return whole;
  }
}

template <class Search>
void check_keys_are_sorted(const Search& search) {
  for (segment row{0, 0, 0}; row.row < count_segments(typename Search::shape_type{}, search.keys.array); ++row.row) {
    for (std::size_t i = 1; i < search.length(); ++i) {
      if (!reference::precedes_at(keys_in<Search::kind>(search.keys, row), i, i - 1)) continue;
      if (Search::kind == division::rows)
        throw_error(search.name, "row %zu of the keys is not sorted: column %zu precedes column %zu", row.row, i,
                    i - 1);
      throw_error(search.name, "the keys are not sorted: keys[%zu] precedes keys[%zu]", i, i - 1);
    }
  }
}

// The reference goes first, so bad contents and bad comparators throw before anything has changed.
template <class Backend, operation_type Operation>
void execute_validated(Backend& backend, const Operation& operation, const call_context& call) {
  constexpr bool returns = requires { operation.result; };
  constexpr bool folds = requires { operation.sorting(); };
  backend.wait();
  const auto download = [&](void* to, const void* from, std::size_t bytes) { backend.copy_to_host(to, from, bytes); };
  snapshot copies(Backend::on_device ? snapshot::download(download) : nullptr);
  Operation model = operation;  // NOLINT(performance-unnecessary-copy-initialization): its arrays are redirected
  model.for_each_array([&]<class Array>(const Array& array, label named) {
    // Folded floating-point numbers may differ by rounding, and an operator may write anything to padding.
    using element = typename Array::element;
    constexpr bool exact =
        !bitwise<element> || (std::has_unique_object_representations_v<element> && exponent_bits<element> == 0);
    const bool is_folded = folds && is_moved(named.purpose);
    copies.redirect(const_cast<Array&>(array), !is_folded                              ? compared::all
                                               : exact || named.purpose != role::value ? compared::specified
                                                                                       : compared::nothing);
  });
  detail::check_comparators(model, call);
  if constexpr (requires { model.queries; }) detail::check_keys_are_sorted(model);
  std::size_t expected = 0;
  range unspecified{0, 0};
  if constexpr (returns) model.result = &expected;
  if constexpr (folds) unspecified.last = detail::end_of_keys(model, model.keys.array.size());
  reference::backend{call}.run(model);
  if constexpr (folds) unspecified.first = detail::end_of_keys(model, expected);

  detail::execute(backend, operation);
  backend.wait();
  std::size_t index = copies.first_difference(unspecified);
  if constexpr (returns) {
    if (is_absent<decltype(operation.count)> && *operation.result != expected)
      index = smaller(index, smaller(*operation.result, expected));
  }
  if (index != no_difference) throw_error(call.operation, "the result differs from the reference at index %zu", index);
}

// A function may read what only the device can, so the reference gets the dense arrays too.
template <backend_type Backend, operation_type Inner>
void execute_validated(Backend& backend, const computing_operation<Inner>& operation, const call_context& /*call*/) {
  operation.run_by(backend, [](auto& own, const Inner& placed) { detail::execute_validated(own, placed, own.call); });
  backend.wait();
}

}  // namespace psort::detail
