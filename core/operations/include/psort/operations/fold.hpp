// The operation behind reduce_by_key, sort_reduce_by_key and sort_unique. The default has these steps:
//
// 1. It sorts the keys and the values, if the operation asks for that. Either way, the elements of a copy_into are
//    in its target after this step.
// 2. It marks the head, which is the first element, of each run of equal keys. An exclusive scan of the marks gives the
//    number of each run, and with that the heads are listed.
// 3. It folds each run into its head, first within chunks of a fixed length and then across them. Operands thus keep
//    their order, and the brackets of a floating-point sum do not depend on the number of threads.
// 4. It moves the heads to the front.
#pragma once

#include <functional>
#include <psort/base/compare.hpp>
#include <psort/base/folding.hpp>
#include <psort/operations/sort.hpp>

namespace psort::detail {

struct run_layout {
  integer_view heads_before;  // For each element, and for the end. The scan makes these from the marks.
  integer_view heads;         // The position of each run.
  u64 length;

  PSORT_FUNCTION bool is_head(u64 i) const { return heads_before.load(i + 1) != heads_before.load(i); }
};

struct list_head : run_layout {
  PSORT_FUNCTION void operator()(u64 i) const {
    if (is_head(i)) heads.store(heads_before.load(i), i);
  }
};

template <class Less>
struct mark_head : run_layout {
  Less less;

  PSORT_FUNCTION void operator()(u64 i) const {
    heads_before.store(i, i < length && (i == 0 || less(i - 1, i) || less(i, i - 1)) ? 1 : 0);
  }
};

inline constexpr u64 fold_chunk = 256;

// Without `runs`, an item folds the elements of one chunk. With `runs`, it folds the chunks of one run. A device has
// its own copy of the operator, and the host uses the caller's.
template <bool OnDevice, class Array, class Operator>
struct fold_pass : run_layout {
  Array values;
  mutable std::conditional_t<OnDevice, std::decay_t<Operator>, std::reference_wrapper<Operator>> combine;
  u64 runs;

  PSORT_FUNCTION void operator()([[maybe_unused]] u64 item) const {
    if constexpr (is_compiled_for<OnDevice>) {
      u64 head = runs > 0 ? heads.load(item) : item * fold_chunk;
      const u64 end = runs == 0 ? smaller(head + fold_chunk, length) : item + 1 < runs ? heads.load(item + 1) : length;
      const u64 step = runs > 0 ? fold_chunk : 1;
      for (u64 i = round_up(head + 1, step); i < end; i += step) {
        if (is_head(i)) head = i;
        for (std::size_t c = 0; c < values.components() && head != i; ++c)
          detail::fold_into(values.component(c)[head], values.component(c)[i], combine);
      }
    }
  }
};

template <class Operator, class T>
concept is_operator = is_device_lambda<std::decay_t<Operator>> || requires(Operator& combine, T&& a, T&& b) {
  static_cast<T>(combine(static_cast<T&&>(a), static_cast<T&&>(b)));
};

template <bool Sorts, class Keys, class Values, class Count>
struct fold_operation {
  using operands = operands_of<Keys, Values, Count>;

  const char* name;
  Keys keys;
  Values values;      // Absent for sort_unique.
  Count count;        // Absent unless the caller passed count_into.
  std::size_t* runs;  // Receives the number of runs, at least where `count` is absent.

  template <bool OnDevice, bool CallsOnHost>
  PSORT_FUNCTION static constexpr bool check_types() {
    PSORT_RULE(Keys::moved, "psort: the keys are folded in place, so they must not be const.");
    PSORT_RULE(Keys::rank == 1, "psort: the keys must have rank 1.");
    if constexpr (!is_absent<Values>) {
      using array = typename Values::array_type;
      using element = typename Values::element;
      using combine = std::decay_t<typename Values::operator_type>;
      PSORT_RULE(!is_order_sink<array> && !is_array_list<array> && !in_registers<array>,
                 "psort: the values of a fold must be one view, vector or span.");
      constexpr bool has_sum = requires(const element& a) { static_cast<element>(a + a); };
      PSORT_RULE((has_sum || !std::is_same_v<combine, sum>), "psort: these values need an operator+ or an operator.");
      PSORT_RULE((is_operator<typename Values::operator_type, element>),
                 "psort: the operator must take two values, by value or by const reference, and return one.");
      PSORT_RULE(!((CallsOnHost || Values::where == space::host) && is_device_lambda<combine>),
                 "psort: a __device__ lambda cannot fold on the host; mark it __host__ __device__.");
      PSORT_RULE(!OnDevice || sizeof(element) <= 240, "psort: a fold on the device takes values of up to 240 bytes.");
      if (!check_value<OnDevice, 1, array>()) return false;
    }
    if constexpr (!is_absent<Count>) {
      if (!check_indices<decltype(Count::array)>() || !check_value<OnDevice, 1, decltype(Count::array)>()) return false;
    }
    return check_no_registers<typename Keys::array_type>() && check_keys<OnDevice, CallsOnHost, Keys>();
  }

  template <class Visit>
  void for_each_array(const Visit& visit) const {
    detail::visit_operand(visit, keys, {"keys", role::keys});
    detail::visit_operand(visit, values, {"values", role::value});
    detail::visit_operand(visit, count, {"count", role::count});
  }

  // The sort of the same keys and values.
  PSORT_FUNCTION auto sorting() const {
    if constexpr (is_absent<Values>) {
      return sort_operation<whole_array, Keys>{name, {}, keys, {}};
    } else {
      return sort_operation<whole_array, Keys, typename Values::array_type>{name, {}, keys, values.array};
    }
  }

  // For a backend that knows the number of runs on the side where the data lives.
  PSORT_FUNCTION void set_runs(std::size_t found) const {
    *runs = found;
    if constexpr (!is_absent<Count>) count.array[0] = static_cast<typename Count::array_type::element>(found);
  }

  void check_sizes(std::span<const argument> arguments) const {
    sorting().check_sizes(arguments.first(arguments.size() - (is_absent<Count> ? 0 : 1)));
    if constexpr (!is_absent<Count>) {
      if (count.array.size() != 1) throw_error(name, "count has length %zu, but must have 1", count.array.size());
      check_holds(name, argument_for(role::count, arguments), keys.array.size());
    }
  }

  template <backend_type Backend>
  void run_default(Backend& backend) const {
    const u64 length = keys.array.size();
    const std::size_t index = index_bytes(length + 1);
    const auto unsorted = detail::source_keys(keys);
    const auto lay_out = [&](arena& memory) {
      const std::size_t buffer_bytes =
          larger(length * detail::widest_moved<held_in::targets>(*this), (length + 1) * index);
      return detail::lay_out_sort(backend, memory, whole_array{}, unsorted, buffer_bytes);
    };
    backend.with_memory(lay_out, [&](const auto& memory) {
      if (Sorts && length > 0) {
        memory.find_order({0, length});
        detail::permute_arrays(backend, *this, memory.order, {0, length}, 0, memory.buffer);
      } else if (length > 0) {
        for_each_array([&]<class Array>(const Array& array, label /*named*/) {
          if constexpr (is_copied<Array>) detail::gather_array(backend, length, {}, array.source, array, false);
        });
      }
      const run_layout layout{dense_integers(memory.buffer, index), memory.order, length};
      using less = flat_order<Backend::on_device, decltype(flattened(keys))>;
      backend.for_each(length + 1, mark_head<less>{layout, {flattened(keys)}});
      backend.exclusive_scan(layout.heads_before, length + 1);
      backend.for_each(length, list_head{layout});
      *runs = read_integer(backend, layout.heads_before, length);
      PSORT_ASSERT(*runs <= length && (*runs > 0 || length == 0));
      if constexpr (!is_absent<Count>)
        backend.for_each(1, copy_indices{layout.heads_before.from(length), integers_in(count.array), 0});
      if constexpr (!is_absent<Values>) {
        using pass = fold_pass<Backend::on_device, typename Values::array_type, typename Values::operator_type>;
        backend.for_each(divide_up(length, fold_chunk), pass{layout, values.array, *values.combine, 0});
        backend.for_each(*runs, pass{layout, values.array, *values.combine, *runs});
      }
      detail::permute_arrays<held_in::targets>(backend, *this, layout.heads, {0, *runs}, 0, memory.buffer);
    });
  }
};

}  // namespace psort::detail
