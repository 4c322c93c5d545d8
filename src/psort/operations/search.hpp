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
  u64 row_queries;  // It is 0 unless the indices run over rows.
  integer_view positions;

  PSORT_FUNCTION void operator()(u64 q) const {
    const u64 first = row_queries == 0 ? 0 : q / row_queries * length;
    const auto is_before = [&](u64 i) { return less(upper ? q : i, upper ? i : q) != upper; };
    positions.store(q, partition_point(first, first + length, is_before) - first);
  }
};

// The queries have the order of the keys. With rank 2, each row of them is searched among that row of the keys.
template <bool Upper, class Keys, class Queries, class Positions>
struct search_operation {
  using operands = operands_of<Keys, Queries, Positions>;
  using shape_type = std::conditional_t<Keys::rank == 2, each_row, whole_array>;
  static constexpr division kind = division_of<shape_type>;
  static constexpr const char* name = Upper ? "upper_bound" : "lower_bound";

  Keys keys;
  Queries queries;
  Positions positions;

  template <bool OnDevice, bool CallsOnHost>
  PSORT_FUNCTION static constexpr bool check_types() {
    PSORT_RULE((Keys::rank == 1 || Keys::rank == 2) && Queries::rank == Keys::rank && Positions::rank == Keys::rank,
               "psort: the keys, the queries and the positions must all have rank 1, or all rank 2.");
    PSORT_RULE(!is_order_sink<Positions>, "psort: only a sort can fill order_into.");
    return check_no_registers<typename Keys::array_type, typename Queries::array_type, Positions>() &&
           check_keys<OnDevice, CallsOnHost, Keys>() && check_keys<OnDevice, CallsOnHost, Queries>() &&
           check_value<OnDevice, Keys::rank, order_sink<Positions>>();
  }

  template <class Visit>
  void for_each_array(const Visit& visit) const {
    detail::visit_operand(visit, keys, {"keys", role::read_keys});
    detail::visit_operand(visit, queries, {"queries", role::source});
    detail::visit_operand(visit, positions, {"positions", role::indices});
  }

  // Of the keys, or of a row of them.
  PSORT_FUNCTION std::size_t length() const { return keys.array.extent[Keys::rank - 1]; }

  void check_sizes(std::span<const argument> arguments) const {
    const argument& model = arguments.front();
    check_bound(name, model, length(), Keys::bound);
    for (const argument& item : arguments) {
      if (kind == division::rows) check_extent(name, item, model, 0);
      check_extent(name, item, is_key(item.purpose) ? model : argument_for(role::source, arguments), Keys::rank - 1);
    }
    check_holds(name, arguments.back(), length());
  }

  template <backend_type Backend>
  void run_default(Backend& backend) const {
    const auto search = [&]<class Less>(const Less& less) {
      const auto no_memory = [](arena& /*memory*/) { return nullptr; };
      backend.with_memory(no_memory, [&](std::nullptr_t) {
        const u64 row_queries = kind == division::rows ? positions.components() : 0;
        backend.for_each(positions.size() * positions.components(),
                         search_query<Less>{less, Upper, length(), row_queries, integers_in(positions)});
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
