// An operation some of whose keys are `computed`. The default writes them to temporary memory, and runs the operation
// on those as a step.
#pragma once

#include <psort/operations/arguments.hpp>
#include <psort/operations/step.hpp>

namespace psort::detail {

template <class Operand>
inline constexpr bool has_computed_keys = requires { requires is_computed<typename Operand::array_type>; };
template <class... Operands>
inline constexpr bool has_computed_keys<operand_types<Operands...>> = (has_computed_keys<Operands> || ...);

inline namespace PSORT_COMPILER {

template <bool OnDevice, class T, class Function>
struct compute_key {
  Function function;
  u64 first;
  T* keys;

  PSORT_CALLS_USER T key_at(u64 i) const { return function(static_cast<std::size_t>(first + i)); }
  PSORT_FUNCTION void operator()([[maybe_unused]] u64 i) const {
    if constexpr (is_compiled_for<OnDevice>) new (keys + i) T(key_at(i));
  }
};

template <operation_type Inner>
struct computing_operation {
  using operands = typename Inner::operands;

  const char* name;
  Inner inner;

  template <bool OnDevice, bool CallsOnHost>
  PSORT_FUNCTION static constexpr bool check_types() {
    return Inner::template check_types<OnDevice, CallsOnHost>();
  }

  // The keys have no address to check.
  template <class Visit>
  void for_each_array(const Visit& visit) const {
    inner.for_each_array([&]<class Array>([[maybe_unused]] const Array& array, [[maybe_unused]] label named) {
      if constexpr (!is_computed<Array>) visit(array, named);
    });
  }

  void check_sizes(std::span<const argument> /*without the keys*/) const {
    const argument_list all(inner);
    for (const argument& item : all.view()) check_extents_of(name, item);
    inner.check_sizes(all.view());
  }

  // Calls `visit(keys)` for each computed array of a copy of the inner operation, which it may change.
  template <class Visit>
  static void for_each_computed(const Inner& copy, const Visit& visit) {
    copy.for_each_array([&]<class Array>([[maybe_unused]] const Array& array, label /*named*/) {
      if constexpr (is_computed<Array>) visit(const_cast<Array&>(array));
    });
  }

  template <class Backend>
  static void compute(Backend& backend, const Inner& placed) {
    for_each_computed(placed, [&]<class T, class Function>(const computed_array<T, Function>& keys) {
      using key = std::remove_const_t<T>;
      backend.for_each(keys.size(), compute_key<Backend::on_device, key, Function>{*keys.function, keys.first,
                                                                                   const_cast<key*>(keys.data)});
    });
  }

  // `run(backend, inner)` stands for the step.
  template <backend_type Backend, class Run>
  void run_by(Backend& backend, const Run& run) const {
    const auto lay_out = [&](arena& memory) {
      Inner placed = inner;  // NOLINT(performance-unnecessary-copy-initialization): its keys are redirected
      for_each_computed(placed, [&]<class Array>(Array& keys) {
        keys.data = take_span<typename Array::element>(memory, keys.size()).data;
      });
      return detail::plan_step(backend, memory, placed);
    };
    backend.with_memory(lay_out, [&](const auto& planned) {
      compute(backend, planned.operation);
      planned.run(backend, run);
    });
  }

  template <backend_type Backend>
  void run_default(Backend& backend) const {
    run_by(backend, [](auto& own, const Inner& placed) { detail::execute(own, placed); });
  }
};

}  // namespace PSORT_COMPILER

template <class>
inline constexpr bool is_computing = false;
template <class Inner>
inline constexpr bool is_computing<computing_operation<Inner>> = true;

}  // namespace psort::detail
