// The operation behind lower_bound and upper_bound. The default makes a binary search for each query.
#pragma once

#include <psort/operations/arguments.hpp>
#include <psort/operations/comparer.hpp>
#include <psort/operations/step.hpp>
#include <psort/operations/type_rules.hpp>

namespace psort::detail {

// `less` compares a key with a query or, for an upper bound, a query with a key.
template <class Less>
struct search_query {
  Less less;
  bool upper;
  u64 length;
  integer_view positions;

  PSORT_FUNCTION void operator()(u64 q) const {
    const auto is_before = [&](u64 i) { return less(upper ? q : i, upper ? i : q) != upper; };
    positions.store(q, partition_point(u64{0}, length, is_before));
  }
};

// The queries have the order of the keys.
template <bool Upper, class Keys, class Queries, class Positions>
struct search_operation {
  using operands = operands_of<Keys, Queries, Positions>;
  static constexpr const char* name = Upper ? "upper_bound" : "lower_bound";

  Keys keys;
  Queries queries;
  Positions positions;

  template <bool OnDevice, bool CallsOnHost>
  PSORT_FUNCTION static constexpr bool check_types() {
    PSORT_RULE(Keys::rank == 1 && Queries::rank == 1, "psort: the keys and the queries must have rank 1.");
    return check_no_registers<typename Keys::array_type, typename Queries::array_type>() &&
           check_keys<OnDevice, CallsOnHost, Keys>() && check_keys<OnDevice, CallsOnHost, Queries>() &&
           check_indices<Positions>() && check_value<OnDevice, 1, Positions>();
  }

  template <class Visit>
  void for_each_array(const Visit& visit) const {
    detail::visit_operand(visit, keys, {"keys", role::read_keys});
    detail::visit_operand(visit, queries, {"queries", role::source});
    detail::visit_operand(visit, positions, {"positions", role::indices});
  }

  void check_sizes(std::span<const argument> arguments) const {
    check_bound(name, arguments.front(), keys.array.size(), Keys::bound);
    for (const argument& item : arguments)
      check_extent(name, item, is_key(item.purpose) ? arguments.front() : argument_for(role::source, arguments), 0);
    check_holds(name, arguments.back(), keys.array.size());
  }

  template <backend_type Backend>
  void run_default(Backend& backend) const {
    const auto search = [&]<class Less>(const Less& less) {
      const auto no_memory = [](arena& /*memory*/) { return nullptr; };
      backend.with_memory(no_memory, [&](std::nullptr_t) {
        backend.for_each(positions.size(), search_query<Less>{less, Upper, keys.array.size(), integers_in(positions)});
      });
    };
    if constexpr (Upper) {
      search(detail::comparer_for(backend, queries, keys));
    } else {
      search(detail::comparer_for(backend, keys, queries));
    }
  }
};

}  // namespace psort::detail
