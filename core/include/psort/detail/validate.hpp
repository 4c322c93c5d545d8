// validated(policy): run the reference on copies, run the policy, and compare.
#pragma once

#include <new>
#include <psort/backends/cuda/device.hpp>
#include <psort/detail/on_host.hpp>
#include <psort/detail/snapshot.hpp>
#include <psort/error.hpp>
#include <psort/policy.hpp>
#include <tuple>

namespace psort::detail {

template <bool OnDevice>
struct validation {
  const char* operation;
  queue where;
  memory_source memory;

  // `expect` runs the reference on the copies of `arrays`. It goes first, so bad contents throw with nothing changed.
  template <class Run, class Expect, class... Arrays>
  void compare(const Run& run, const Expect& expect, const Arrays&... arrays) const try {
    if (memory.query != nullptr) return run();
    settle();
    std::tuple<snapshot<Arrays>...> copies{snapshot<Arrays>(operation, where, arrays)...};
    std::apply([&](auto&... copy) { expect(copy.array()...); }, copies);
    run();
    settle();
    std::size_t index = no_difference;
    std::apply([&](const auto&... copy) { ((index = smaller(index, copy.first_difference())), ...); }, copies);
    if (index != no_difference) throw_error(operation, "the result differs from the reference at index %zu", index);
  } catch (const std::bad_alloc&) {
    throw_error(operation, "out of host memory for the copies that validated compares");
  }

  void settle() const {
    if constexpr (has_cuda) {
      if (OnDevice || where.asynchronous) cuda::synchronize(operation, where);
    }
  }
};

using reference_policy = policy<executor::reference>;

template <class Validation, class Run, class Shape, class Keys, class... Values>
void validate_sort(const Validation& check, const Run& run, const Shape& shape, const Keys& keys,
                   const Values&... values) {
  const auto expect = [&](const auto& copied_shape, const auto& copied_keys, const auto&... copies) {
    sort_on_host(check.operation, reference_policy{}, copied_shape, keys.over(copied_keys), copies...);
  };
  if constexpr (requires { shape.offsets; }) {
    const auto with_offsets = [&]<class Offsets>(const Offsets& offsets, const auto&... copies) {
      constexpr bool bins = division_of<Shape> == division::bins;
      expect(std::conditional_t<bins, into_bins<Offsets>, each_segment<Offsets>>{offsets}, copies...);
    };
    check.compare(run, with_offsets, shape.offsets, keys.array, values...);
  } else {
    check.compare(run, [&](const auto&... copies) { expect(shape, copies...); }, keys.array, values...);
  }
}

template <class Validation, class Run, class... Arrays>
void validate_permute(const Validation& check, const Run& run, const Arrays&... arrays) {
  check.compare(run, [](const auto&... copies) { permute_on_host(reference_policy{}, copies...); }, arrays...);
}

template <class Validation, class Run, class... Arrays>
void validate_gather(const Validation& check, const Run& run, const Arrays&... arrays) {
  check.compare(run, [](const auto&... copies) { gather_on_host(reference_policy{}, copies...); }, arrays...);
}

}  // namespace psort::detail
