// validated(policy) runs the reference on copies of the arrays, runs the policy's backend, and compares the results.
#pragma once

#include <psort/backends/reference/reference.hpp>
#include <psort/frontend/check_order.hpp>
#include <psort/frontend/snapshot.hpp>

namespace psort::detail {

// The reference goes first, so bad contents and bad comparators throw before anything has changed.
template <class Backend, operation_type Operation>
void execute_validated(Backend& backend, const Operation& operation, const call_context& call) {
  constexpr bool folds = requires { operation.runs; };
  backend.wait();
  snapshot copies([&](void* to, const void* from, std::size_t bytes) { backend.copy_to_host(to, from, bytes); });
  Operation model = operation;  // NOLINT(performance-unnecessary-copy-initialization): its arrays are redirected
  model.for_each_array([&]<class Array>(const Array& array, label named) {
    // Folded floating-point numbers may differ by rounding, and an operator may write anything to padding.
    using element = typename Array::element;
    constexpr bool exact =
        !bitwise<element> || (std::has_unique_object_representations_v<element> && exponent_bits<element> == 0);
    copies.redirect(const_cast<Array&>(array), exact || !folds || named.purpose != role::value);
  });
  detail::check_comparators(model, call);
  std::size_t expected = 0;
  if constexpr (folds) model.runs = &expected;
  reference::backend{call}.run(model);

  detail::execute(backend, operation);
  backend.wait();
  std::size_t index = copies.first_difference();
  if constexpr (folds) {
    if (index >= expected) index = no_difference;  // What lies past the count is unspecified.
    if (is_absent<decltype(operation.count)> && *operation.runs != expected)
      index = smaller(index, smaller(*operation.runs, expected));
  }
  if (index != no_difference) throw_error(call.operation, "the result differs from the reference at index %zu", index);
}

}  // namespace psort::detail
