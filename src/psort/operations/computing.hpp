// An operation that has `computed` keys, or operands that lie in tiles. The default writes dense arrays to temporary
// memory, runs the operation on those as a step, and copies back to the tiles what it has changed.
#pragma once

#include <exception>
#include <psort/operations/arguments.hpp>
#include <psort/operations/step.hpp>

namespace psort::detail {

template <class Operand>
inline constexpr bool has_computed_keys = requires { requires is_computed<typename Operand::array_type>; };
template <class... Operands>
inline constexpr bool has_computed_keys<operand_types<Operands...>> = (has_computed_keys<Operands> || ...);

// Whether an operation changes the keys other than by moving them.
template <class Operation>
inline constexpr bool rewrites_keys = requires { requires Operation::rewrites_keys; };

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

  // The arrays as the caller has them. Computed keys have no address, and keys in a value are checked with it.
  template <class Visit>
  void for_each_array(const Visit& visit) const {
    inner.for_each_array([&]<class Array>([[maybe_unused]] const Array& array, [[maybe_unused]] label named) {
      if constexpr (is_tiled<Array>) {
        if (!is_in_value(array, named)) visit(tiled_list<1, Array::where>{{array.home}, {array.source_home}}, named);
      } else if constexpr (!is_computed<Array>) {
        visit(array, named);
      }
    });
  }

  void check_sizes(std::span<const argument> /*of the caller*/) const {
    const argument_list all(inner);
    for (const argument& item : all.view()) check_extents_of(name, item);
    inner.check_sizes(all.view());
  }

  // Returns the inner operation on dense arrays, each of which `take(span)` gives an address.
  template <class Take>
  Inner placed_by(const Take& take) const {
    Inner placed = inner;  // NOLINT(performance-unnecessary-copy-initialization): its arrays are redirected
    placed.for_each_array([&]<class Array>([[maybe_unused]] const Array& array, label /*named*/) {
      if constexpr (is_computed<Array> || is_tiled<Array>) take(const_cast<Array&>(array));
      if constexpr (is_tiled<Array> && is_copied<Array>) take(const_cast<Array&>(array).source);
    });
    return placed;
  }

  // A call may leave some of a target as it was, so that is copied too.
  template <class Backend>
  void fill(Backend& backend, const Inner& placed) const {
    placed.for_each_array([&]<class Array>([[maybe_unused]] const Array& array, [[maybe_unused]] label named) {
      if constexpr (is_computed<Array>) {
        using key = std::remove_const_t<typename Array::element>;
        using body = compute_key<Backend::on_device, key, typename Array::function_type>;
        backend.for_each(array.size(), body{*array.function, array.first, const_cast<key*>(array.data)});
      } else if constexpr (is_tiled<Array>) {
        const raw_array& before = array.source_home.exists() ? array.source_home : array.home;
        backend.gather({}, before, raw_array_of(source_of(array)));
        if (is_copied<Array> && !is_in_value(array, named)) backend.gather({}, array.home, raw_array_of(array));
      }
    });
  }

  template <class Backend>
  void write_back(Backend& backend, const Inner& placed) const {
    placed.for_each_array([&]<class Array>([[maybe_unused]] const Array& array, [[maybe_unused]] label named) {
      if constexpr (is_tiled<Array>) {
        if (is_written(named.purpose) && (rewrites_keys<Inner> || !is_in_value(array, named)))
          backend.gather({}, raw_array_of(array), array.home);
      }
    });
  }

  // If a comparator throws, some segments may have been sorted, and their keys must stay with their values.
  template <class Backend, class Step>
  void on_copies(Backend& backend, const Inner& placed, const Step& step) const {
    fill(backend, placed);
    std::exception_ptr failure;
    PSORT_TRY { step(); }
    PSORT_CATCH(...) { failure = std::current_exception(); }
    if (!failure || !Backend::on_device) write_back(backend, placed);
    if (failure) std::rethrow_exception(failure);
    // A call that returns its count has finished.
    if constexpr (operands::has_staged && requires { requires is_absent<decltype(inner.count)>; }) backend.wait();
  }

  // `run(backend, inner)` stands for the step.
  template <backend_type Backend, class Run>
  void run_by(Backend& backend, const Run& run) const {
    const auto lay_out = [&](arena& memory) {
      const Inner placed = placed_by([&]<class Array>(Array& dense) {
        dense.data = take_span<typename Array::element>(memory, dense.size() * dense.components()).data;
      });
      return detail::plan_step(backend, memory, placed);
    };
    backend.with_memory(lay_out, [&](const auto& planned) {
      on_copies(backend, planned.operation, [&] { planned.run(backend, run); });
    });
  }

  template <backend_type Backend>
  void run_default(Backend& backend) const {
    run_by(backend, [](auto& own, const Inner& placed) { detail::execute(own, placed); });
  }

 private:
  template <class Array>
  bool is_in_value(const Array& keys, label named) const {
    if (named.purpose != role::keys) return false;
    bool found = false;
    inner.for_each_array([&]<class Value>([[maybe_unused]] const Value& value, label /*named*/) {
      if constexpr (is_array_list<Value>) {
        detail::for_each_with_source(value, [&](const raw_array& view, const raw_array& source) {
          found = found || moves_with(keys.home, keys.source_home, view, source);
        });
      }
    });
    return found;
  }
};

}  // namespace PSORT_COMPILER

template <class>
inline constexpr bool is_computing = false;
template <class Inner>
inline constexpr bool is_computing<computing_operation<Inner>> = true;

}  // namespace psort::detail
