// merge_runs on the host. The compiled merge (src/merge) moves plain arrays by itself where it can. Otherwise it yields
// an order, which is applied here as that of a sort is.
#pragma once

#include <psort/backends/host/merge/keys.hpp>
#include <psort/backends/host/permute.hpp>
#include <psort/operations/merge_runs.hpp>

namespace psort::detail::host {

template <class Offsets, class Keys, class... Values>
class run_merger : immovable {
 public:
  run_merger(thread_team team, const merge_operation<Offsets, Keys, Values...>& operation,
             std::span<const argument> arguments)
      : team_(team),
        operation_(operation),
        keys_(read_only_keys(source_keys(operation.keys))),
        task_{keys_, segments_in(each_segment<Offsets>{operation.shape.offsets}, operation.keys.array), arguments,
              is_plain && !has_tiles(arguments), widest_moved_by(operation)} {}

  std::size_t bytes() const { return merge_bytes(team_, task_); }

  // The offsets have been checked.
  void run(std::byte* memory) const {
    if (task_.runs.count == 0) return;
    if (!operation_.shape.is_trusted) check_runs(operation_.name, team_, task_);
    const merge_result left = host::merge(team_, task_, memory);
    if (!left.order.exists()) return;
    const segment all = segment_at(operation_.shape, operation_.keys.array, 0);
    with_index_type(task_.runs.length, [&]<class Index>(Index /*type*/) {
      const found_order<Index> order{reinterpret_cast<const Index*>(left.order.place.data), nullptr};
      const auto move = [&](const auto&... arrays) {
        (host::permute<division::segments>(team_, order, all, left.buffer, arrays), ...);
      };
      operation_.keys.apply([&](const auto&... parts) { move(parts.array...); });
      operation_.values.apply(move);
    });
  }

 private:
  static std::size_t widest_moved_by(const merge_operation<Offsets, Keys, Values...>& operation) {
    const auto widest = [](const auto&... arrays) { return host::widest_buffer<division::segments>(arrays...); };
    return larger(operation.keys.apply([&](const auto&... parts) { return widest(parts.array...); }),
                  operation.values.apply(widest));
  }

  static constexpr bool is_plain =
      Keys::is_bitwise && ((bitwise<typename Values::element> && !is_order_sink<Values>) && ...);

  thread_team team_;
  const merge_operation<Offsets, Keys, Values...>& operation_;
  typed_merge_keys<decltype(read_only_keys(source_keys(std::declval<Keys>())))> keys_;
  merge_task task_;
};

}  // namespace psort::detail::host
