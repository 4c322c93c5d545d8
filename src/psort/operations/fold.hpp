// The operation behind reduce_by_key, sort_reduce_by_key, sort_unique and their forms for segments. The default has
// these steps:
//
// 1. It sorts the keys and the values, if the operation asks for that. Either way, the elements of a copy_into are
//    in its target after this step.
// 2. It marks the head, which is the first element, of each run of equal keys. A segment begins with a head, and every
//    element before the first segment is one. An exclusive scan of the marks gives the place of each run, and with that
//    the heads are listed.
// 3. It folds each run into its head, first within chunks of a fixed length and then across them. Operands thus keep
//    their order, and the brackets of a sum that rounds do not depend on the number of threads.
// 4. It moves the heads to their places.
#pragma once

#include <psort/operations/comparer.hpp>
#include <psort/operations/runs.hpp>
#include <psort/operations/sort.hpp>
#include <psort/operations/step.hpp>

namespace psort::detail {

template <class Operator, class T>
concept is_operator = is_device_lambda<std::decay_t<Operator>> || requires(Operator& combine, T&& a, T&& b) {
  static_cast<T>(combine(static_cast<T&&>(a), static_cast<T&&>(b)));
};

// The std::complex of GNU's library wraps a type of the compiler's, which nvcc has only on the host.
template <class T>
concept hides_arithmetic_from_device = PSORT_IS_NVCC && requires(const T& number) { number.__rep(); };

template <class Output>
integer_view integers_if_given([[maybe_unused]] const Output& output) {
  if constexpr (is_absent<Output>) {
    return {};
  } else {
    return integers_in(output.array);
  }
}

// Shape is whole_array, or each_segment with offsets that the fold rewrites.
template <bool Sorts, class Keys, class Values, class Count, class Starts = absent, class Ids = absent,
          class Shape = whole_array>
struct fold_operation {
  using operands = operands_of<Keys, Shape, Values, Starts, Ids, Count>;
  static constexpr division kind = division_of<Shape>;
  static constexpr bool rounds = has_rounding_sum<Values>;

  const char* name;
  Keys keys;
  Values values;        // Absent for sort_unique.
  Count count;          // Absent unless the caller passed count_into.
  std::size_t* result;  // Receives the number of runs, at least where `count` is absent.
  Starts starts = {};   // Of offsets_into.
  Ids ids = {};         // Of run_ids_into.
  Shape shape = {};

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
      PSORT_RULE((!OnDevice || !hides_arithmetic_from_device<element> || std::is_same_v<combine, sum> ||
                  std::is_same_v<combine, product>),
                 "psort: nvcc leaves the arithmetic of std::complex out of device code; for an operator of your own, "
                 "use Kokkos::complex or cuda::std::complex.");
      PSORT_RULE(!OnDevice || sizeof(element) <= 240, "psort: a fold on the device takes values of up to 240 bytes.");
      if (!check_value<OnDevice, 1, array>()) return false;
    }
    if constexpr (kind == division::segments) {
      if (!check_output<OnDevice, starts_sink<typename Shape::offsets_type>>()) return false;
    }
    return check_output<OnDevice, Count>() && check_output<OnDevice, Starts>() && check_output<OnDevice, Ids>() &&
           check_no_registers<typename Keys::array_type>() && check_keys<OnDevice, CallsOnHost, Keys>();
  }

  template <class Visit>
  void for_each_array(const Visit& visit) const {
    detail::visit_operand(visit, keys, {"keys", role::keys});
    detail::visit_operand(visit, shape, {"offsets", role::starts});
    detail::visit_operand(visit, values, {"values", role::value});
    detail::visit_operand(visit, starts, {"starts", role::run_starts});
    detail::visit_operand(visit, ids, {"ids", role::run_ids});
    detail::visit_operand(visit, count, {"count", role::count});
  }

  // The sort of the same keys and values, and of any `more` values.
  template <class... More>
  PSORT_FUNCTION auto sorting(const More&... more) const {
    if constexpr (is_absent<Values>) {
      return sort_operation<Shape, Keys, More...>{name, shape, keys, {more...}};
    } else {
      using sort = sort_operation<Shape, Keys, typename Values::array_type, More...>;
      return sort{name, shape, keys, {values.array, more...}};
    }
  }

  // For a backend that knows the number of runs on the side where the data lives.
  PSORT_FUNCTION void set_runs(std::size_t found) const {
    *result = found;
    if constexpr (!is_absent<Count>) count.array[0] = static_cast<typename Count::array_type::element>(found);
  }

  void check_sizes(std::span<const argument> arguments) const {
    const argument& model = arguments.front();
    const std::size_t length = keys.array.size();
    if (kind == division::whole) check_bound(name, model, length, Keys::bound);
    for (const argument& item : arguments) {
      if (is_moved(item.purpose) || item.purpose == role::run_ids) check_extent(name, item, model, 0);
      if (item.purpose == role::count) check_single(name, item);
      if (item.purpose == role::run_starts && item.array.extent[0] <= length) {
        throw_error(name, "starts has length %zu, but needs at least that of the keys plus one, %zu",
                    item.array.extent[0], length + 1);
      }
      if (!is_moved(item.purpose) && item.purpose != role::starts) check_holds(name, item, length);
    }
  }

  template <class Backend>
  void check_contents(Backend& backend) const {
    sorting().check_contents(backend);
  }

  template <backend_type Backend>
  void run_default(Backend& backend) const {
    const u64 length = keys.array.size();
    const std::size_t index = index_bytes(length + 1);
    const segments parts = segments_in(shape, keys.array);
    run_outputs outputs{parts.offsets, integers_if_given(starts), integers_if_given(ids), {}};
    run_layout layout{};
    std::byte* chunk_sums = nullptr;
    const auto lay_out = [&](arena& memory) {
      const auto first_step = plan_first_step(backend, memory, outputs);
      layout.heads = take_integers(memory, length, index);
      const std::size_t widest = detail::widest_moved<held_in::targets>(*this);
      layout.heads_before = dense_integers(memory.take(larger(length * widest, (length + 1) * index)), index);
      if constexpr (rounds) {
        using partial = partial_of<typename Values::element, sum>;
        chunk_sums = memory.take(length / fold_chunk * values.array.components() * sizeof(partial));
      }
      return first_step;
    };
    backend.with_memory(lay_out, [&](const auto& first_step) {
      first_step.run(backend);
      range active{0, kind == division::whole ? length : 0};
      if (parts.offsets.exists())
        active = {read_integer(backend, parts.offsets, 0), read_integer(backend, parts.offsets, parts.count)};
      layout.length = active.last;
      const u64 end = fold_runs(backend, layout, active, parts, chunk_sums);
      if (outputs.offsets.exists()) backend.for_each(parts.count + 1, write_run_offset{layout, outputs});
      if (!is_absent<Starts> || !is_absent<Ids>)
        backend.for_each(active.size() + 1, write_run_position{layout, outputs, active.first});
      *result = end - active.first;
      if constexpr (!is_absent<Count>) backend.for_each(1, fill_integers{integers_in(count.array), *result});
      detail::permute_arrays<held_in::targets>(backend, *this, layout.heads, {active.first, end}, 0,
                                               layout.heads_before.place.data);
    });
  }

 private:
  // The first step of a fold that does not sort.
  struct source_copies {
    const fold_operation& fold;

    template <class Backend>
    void run(Backend& backend) const {
      fold.for_each_array([&]<class Array>(const Array& array, label /*named*/) {
        if constexpr (is_copied<Array>) {
          if (array.size() > 0) detail::gather_array(backend, array.size(), {}, array.source, array, false);
        }
      });
    }
  };

  template <class Backend>
  auto plan_first_step(Backend& backend, arena& memory, [[maybe_unused]] run_outputs& outputs) const {
    if constexpr (!Sorts) {
      return source_copies{*this};
    } else if constexpr (is_absent<Ids>) {
      return detail::plan_step(backend, memory, sorting());
    } else {
      auto order = take_span<typename Ids::array_type::element, Ids::where>(memory, keys.array.size());
      outputs.order = integers_in(order);
      return detail::plan_step(backend, memory, sorting(order_sink<decltype(order)>{order}));
    }
  }

  // Steps 2 and 3. Returns the place after the last run.
  template <class Backend>
  u64 fold_runs(Backend& backend, const run_layout& layout, range active, const segments& parts,
                [[maybe_unused]] std::byte* chunk_sums) const {
    auto less = detail::comparer_for(backend, keys, keys);
    backend.for_each(active.last + 1, mark_head<decltype(less)>{layout, less, active.first});
    if (parts.offsets.exists()) backend.for_each(parts.count, mark_segment_head{layout, parts.offsets});
    backend.exclusive_scan(layout.heads_before, active.last + 1);
    backend.for_each(active.last, list_head{layout});
    const u64 end = read_integer(backend, layout.heads_before, active.last);
    PSORT_ASSERT(end <= active.last && (end > active.first || active.size() == 0));
    if constexpr (rounds) {
      using pass = sum_pass<Backend::on_device, typename Values::array_type>;
      auto* sums = reinterpret_cast<typename pass::partial*>(chunk_sums);
      backend.for_each(active.last / fold_chunk, pass{layout, values.array, sums, 0});
      backend.for_each(end, pass{layout, values.array, sums, end});
    } else if constexpr (!is_absent<Values>) {
      using pass = fold_pass<Backend::on_device, typename Values::array_type, typename Values::operator_type>;
      backend.for_each(divide_up(active.last, fold_chunk), pass{layout, values.array, *values.combine, 0});
      backend.for_each(end, pass{layout, values.array, *values.combine, end});
    }
    return end;
  }
};

}  // namespace psort::detail
