// The backend for host data, on one thread or on a team. It overrides most operations with code that is compiled for
// the types of the arrays, and that keeps a short segment in the cache from its first step to its last.
#pragma once

#include <psort/backends/host/contents.hpp>
#include <psort/backends/host/fold.hpp>
#include <psort/backends/host/merge_runs.hpp>
#include <psort/backends/host/select.hpp>
#include <psort/backends/host/sort.hpp>
#include <psort/operations/fold.hpp>
#include <psort/operations/gather.hpp>
#include <psort/operations/scan.hpp>

namespace psort::detail::host {

// Whether threads may call the comparators and the operator at once. They would share a host_function or an operator,
// so a call must not be able to change one of those.
template <class Operand>
inline constexpr bool suits_threads = true;
template <class Function, class T>
inline constexpr bool can_be_shared = true;
template <class Function, class T>
inline constexpr bool can_be_shared<host_function<Function>, T> =
    std::is_invocable_v<const Function&, const T&, const T&> || std::is_invocable_v<const Function&, const T&>;
template <class Rule, class First, class Second, class T>
inline constexpr bool can_be_shared<composed<Rule, First, Second>, T> =
    can_be_shared<First, T> &&
    can_be_shared<Second,
                  std::conditional_t<std::is_same_v<Rule, key_comparison_rule>, typename key_type<First, T>::type, T>>;
template <class Array, class Compare, bool Descending, std::size_t Bound>
inline constexpr bool suits_threads<sort_keys<Array, Compare, Descending, Bound>> =
    can_be_shared<Compare, typename Array::element>;
template <class Array, class Operator>
inline constexpr bool suits_threads<folded<Array, Operator>> =
    std::is_invocable_v<const Operator&, typename Array::element, typename Array::element>;
template <class... Operands>
inline constexpr bool suits_threads<operand_types<Operands...>> = (suits_threads<Operands> && ...);

struct backend {
  static constexpr bool on_device = false;

  const call_context& call;
  thread_team team;
  // In a kernel, scratch of any size will do, and the same code must work where the kernel runs on the host.
  bool ignores_small_scratch;

  backend with_call(const call_context& inner) const { return {inner, team, ignores_small_scratch}; }

  template <class LayOut, class Work>
  void with_memory(const LayOut& lay_out, const Work& work) const {
    with_bytes(bytes_for(lay_out), [&](std::byte* block) {
      arena divided(block);
      work(lay_out(divided));
    });
  }

  template <class Body>
  void for_each(u64 count, const Body& body) const {
    team.for_each(count, body);
  }

  void exclusive_scan(const integer_view& values, u64 count) const { detail::scan_by_for_each(*this, values, count); }

  // The threads only find out whether something is wrong. One thread then finds the first fault, so that the message
  // does not depend on their number.
  template <class Test>
  void check(u64 count, const Test& test) const {
    const auto fails = [test](std::size_t i) { return test(i).kind != fault_kind::none ? 1U : 0U; };
    if (host::largest(team, count, fails) == 0) return;
    u64 first = 0;
    while (fails(first) == 0) ++first;
    throw_fault(call.operation, test(first));
  }

  template <class Shape, class Keys>
  auto plan_sort(arena& divided, const Shape& shape, const Keys& keys, const integer_view& order) const {
    auto* list = reinterpret_cast<u64*>(divided.take(order_bytes<Keys>(team, keys.array.extent[Keys::rank - 1], 8)));
    return [=, this, parts = segments_in(shape, keys.array), flat = flattened(keys)](range /*active*/) {
      for (u64 s = 0; s < parts.count; ++s) {
        const range part = parts.at(s);
        for_each(part.size(), [=](u64 i) { list[i] = part.first + i; });
        host::order_by<u64>(team, flat, part.size(), reinterpret_cast<std::byte*>(list));
        for_each(part.size(), [=](u64 i) { order.store(part.first + i, list[i]); });
      }
    };
  }

  void gather(const integer_view& order, const raw_array& from, const raw_array& to) const {
    order.exists() ? detail::gather_by_for_each(*this, order, from, to) : copy_array(team, from, to);
  }

  void wait() const {}
  void copy_to_host(void* to, const void* from, std::size_t bytes) const { std::memcpy(to, from, bytes); }

  template <basic_shape Shape, class Keys, class... Values>
  void run(const sort_operation<Shape, Keys, Values...>& operation) const {
    if constexpr (division_of<Shape> == division::bins) {
      const counted_bins<Shape, Keys, Values...> counted{team, operation.shape, operation.keys};
      if (operation.values.apply([&](const Values&... values) {
            if (!counted.suits(values...)) return false;
            with_bytes(counted.bytes(values...), [&](std::byte* block) {
              counted.run(block, [&] { operation.check_contents(*this); }, values...);
              operation.count_from_origin(*this);
            });
            return true;
          }))
        return;
    }
    sort_and_then(operation, checked_longest(operation),
                  [&](std::byte* /*block*/) { operation.count_from_origin(*this); });
  }

  template <class Offsets, class Keys, class... Values>
  void run(const merge_operation<Offsets, Keys, Values...>& operation) const {
    const run_merger merger(team, operation, call.arguments);
    with_bytes(merger.bytes(), [&](std::byte* block) {
      operation.check_contents(*this);
      merger.run(block);
    });
  }

  template <class Order, class... Values>
  void run(const permute_operation<Order, Values...>& operation) const {
    const Order& order = operation.order;
    operation.values.apply([&](const Values&... values) {
      with_bytes(order.size() * larger(widest_buffer<division::whole>(values...), 1), [&](std::byte* block) {
        if (order.size() == 0) return;
        operation.check_contents(*this);
        if (!operation.is_trusted) host::check_no_repeats(call.operation, team, order, reinterpret_cast<u8*>(block));
        (host::permute<division::whole>(team, order, {0, 0, order.size()}, block, values), ...);
      });
    });
  }

  template <class Order, class From, class To>
  void run(const gather_operation<Order, From, To>& operation) const {
    if (answers_query(call.memory, 0)) return;
    operation.check_contents(*this);
    host::gather(team, operation.order, operation.from, operation.to);
  }

  template <bool Sorts, class Keys, class Values, class Count>
  void run(const fold_operation<Sorts, Keys, Values, Count>& operation) const {
    const auto fold = [&](std::byte* block) {
      operation.set_runs(host::fold(team, block, operation.keys, operation.values));
    };
    if constexpr (Sorts) {
      sort_and_then(operation.sorting(), operation.keys.array.size(), fold);
    } else {
      const segment all{0, 0, operation.keys.array.size()};
      with_bytes(all.count, [&](std::byte* block) {
        operation.for_each_array(
            [&](const auto& array, label /*named*/) { host::copy_sources<division::whole>(team, all, array); });
        fold(block);
      });
    }
  }

  template <class Keys, class OutKeys, class Indices, class Shape>
  void run(const select_operation<Keys, OutKeys, Indices, Shape>& operation) const {
    const schedule plan = host::plan_select<Shape>(team, operation.keys, checked_longest(operation), operation.k());
    with_bytes(plan.bytes(), [&](std::byte* block) { host::select(plan, block, operation); });
  }

 private:
  // Checks the contents, and returns the length of the longest segment. A query reads nothing, and gets a bound.
  template <class Operation>
  std::size_t checked_longest(const Operation& operation) const {
    const auto check = [&] { operation.check_contents(*this); };
    if (call.memory.query != nullptr) return operation.length();
    if constexpr (Operation::kind == division::segments) {
      return host::longest_segment(team, operation.shape.offsets, operation.length(), decltype(Operation::keys)::bound,
                                   check);
    } else {
      check();
      return operation.length();
    }
  }

  template <class Work>
  void with_bytes(std::size_t array_bytes, const Work& work) const {
    const std::size_t bytes = memory::with_margin(array_bytes);
    if (answers_query(call.memory, bytes)) return;
    const bool ignores_scratch = ignores_small_scratch && call.memory.has_scratch && memory_cap(call.memory) < bytes;
    const memory block(call.operation, ignores_scratch ? memory_source{} : call.memory, bytes);
    work(block.data());
  }

  // `next(block)` may use the memory of the sort again.
  template <class Shape, class Keys, class... Values, class Next>
  void sort_and_then(const sort_operation<Shape, Keys, Values...>& operation, std::size_t longest,
                     const Next& next) const {
    operation.values.apply([&](const Values&... values) {
      const schedule plan = host::plan_sort<Shape>(team, longest, operation.keys, values...);
      with_bytes(plan.bytes(), [&](std::byte* block) {
        host::sort(plan, block, operation.shape, operation.keys, values...);
        next(block);
      });
    });
  }
};

}  // namespace psort::detail::host
