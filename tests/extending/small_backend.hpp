// The backend of docs/extending.md. It has only the primitives, and runs them on the calling thread.
#pragma once

#include <algorithm>
#include <cstring>
#include <numeric>
#include <psort/psort.hpp>
#include <vector>

namespace test {

namespace detail = psort::detail;

struct small_backend {
  static constexpr bool on_device = false;

  const detail::call_context& call;

  static small_backend with_call(const detail::call_context& inner) { return {inner}; }

  template <class LayOut, class Work>
  void with_memory(const LayOut& lay_out, const Work& work) const {
    const std::size_t bytes = detail::bytes_for(lay_out);
    if (detail::answers_query(call.memory, bytes)) return;
    detail::admit(call.operation, call.memory, bytes);
    std::vector<std::byte> block(call.memory.has_scratch ? 0 : bytes);
    detail::arena memory(call.memory.has_scratch ? static_cast<std::byte*>(call.memory.given.data) : block.data());
    work(lay_out(memory));
  }

  // It goes backwards, so that a default which relied on the order would fail.
  template <class Body>
  void for_each(std::size_t count, const Body& body) const {
    while (count > 0) body(--count);
  }

  void exclusive_scan(const detail::integer_view& values, std::size_t count) const {
    for (std::size_t i = 0, sum = 0; i < count; ++i) {
      const std::size_t own = values.load(i);
      values.store(i, sum);
      sum += own;
    }
  }

  template <class Test>
  void check(std::size_t count, const Test& test) const {
    for (std::size_t i = 0; i < count; ++i) {
      if (test(i).kind != detail::fault_kind::none) detail::throw_fault(call.operation, test(i));
    }
  }

  template <class Shape, class Keys>
  auto plan_sort(detail::arena& memory, const Shape& shape, const Keys& keys, const detail::integer_view& order) const {
    auto* list = memory.take<std::size_t>(detail::raw_array_of(keys.array).elements());
    return [=, parts = detail::segments_in(shape, keys.array), flat = detail::flattened(keys)](detail::range active) {
      const auto less = [&](std::size_t i, std::size_t j) { return detail::precedes_at(flat, i, j); };
      std::iota(list + active.first, list + active.last, active.first);
      for (std::size_t s = 0; s < parts.count; ++s)
        std::stable_sort(list + parts.start(s), list + parts.start(s + 1), less);
      for (std::size_t i = active.first; i < active.last; ++i) order.store(i, list[i]);
    };
  }

  void gather(const detail::integer_view& order, const detail::raw_array& from, const detail::raw_array& to) const {
    detail::gather_by_for_each(*this, order, from, to);
  }

  void wait() const {}
  void copy_to_host(void* to, const void* from, std::size_t bytes) const { std::memcpy(to, from, bytes); }
};

static_assert(detail::backend_type<small_backend>);

// An object of this type stands for a policy, as a Kokkos execution space instance does.
struct small_instance {};

}  // namespace test

template <>
struct psort::detail::instance_adapter<test::small_instance> {
  static constexpr bool on_device = false;
  static constexpr bool is_tuned = false;

  static test::small_backend backend_of(const test::small_instance& /*instance*/, const call_context& call) {
    return {call};
  }
};
