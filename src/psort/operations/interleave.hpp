// The default of bins that are interleaved. A step finds the plain order and the offsets. Each group of bins then deals
// out its part of that order, and everything moves by the result.
#pragma once

#include <psort/operations/sort.hpp>
#include <psort/operations/step.hpp>
#include <tuple>

namespace psort::detail {

template <class>
inline constexpr bool interleaves = false;
template <class... Operands>
inline constexpr bool interleaves<operand_types<Operands...>> = (is_interleaved<Operands> || ...);

struct interleaving {
  integer_view starts;
  u64 bins;
  u64 group;
  integer_view plain;
  integer_view order;

  PSORT_FUNCTION u64 groups() const { return bins == 0 ? 0 : (bins - 1) / group + 1; }
  PSORT_FUNCTION range bins_of(u64 g) const { return {g * group, g * group + smaller(group, bins - g * group)}; }
};

// `waiting` has an entry for each bin, and lists those of a group that have elements left.
struct deal_out_group : interleaving {
  integer_view waiting;

  PSORT_FUNCTION void operator()(u64 g) const {
    const range own = bins_of(g);
    for (u64 bin = own.first; bin < own.last; ++bin) waiting.store(bin, bin);
    for (u64 turn = 0, place = starts.load(own.first), last = own.last; last > own.first; ++turn) {
      u64 kept = own.first;
      for (u64 i = own.first; i < last; ++i) {
        const u64 bin = waiting.load(i);
        if (starts.load(bin) + turn == starts.load(bin + 1)) continue;
        order.store(place++, plain.load(starts.load(bin) + turn));
        waiting.store(kept++, bin);
      }
      last = kept;
    }
  }
};

template <backend_type Backend, class Offsets, class Keys, class... Values>
void run_shape_default(Backend& backend, const sort_operation<interleaved_bins<Offsets>, Keys, Values...>& operation) {
  const u64 count = operation.length();
  const u64 bins = operation.shape.offsets.size() - 1;
  const auto read = detail::read_only_keys(detail::source_keys(operation.keys));
  const auto lay_out = [&](arena& memory) {
    const auto plain = take_span<u64>(memory, count);
    const deal_out_group deal{{integers_in(operation.shape.offsets), bins, operation.shape.group, integers_in(plain),
                               take_integers(memory, count, index_bytes(count))},
                              take_integers(memory, bins, index_bytes(bins))};
    using sink = order_sink<span<u64, 1, space::any>>;
    const sort_operation<into_bins<Offsets>, std::remove_const_t<decltype(read)>, sink> find{
        operation.name, operation.shape, read, sink{plain}};
    const auto inner = detail::plan_step(backend, memory, find);
    return std::tuple(deal, inner, memory.take(count * detail::widest_moved(operation)));
  };
  backend.with_memory(lay_out, [&](const auto& memory) {
    const auto& [deal, inner, buffer] = memory;
    operation.check_contents(backend);
    inner.run(backend);
    if (operation.shape.keeps_outside) backend.for_each(count, copy_indices{deal.plain, deal.order, 0});
    backend.for_each(deal.groups(), deal);
    detail::permute_arrays(backend, operation, deal.order, {0, count}, 0, buffer);
    operation.count_from_origin(backend);
  });
}

}  // namespace psort::detail
