// Searching sorted keys for many queries at once.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <psort/frontend/dispatch.hpp>
#include <psort/operations/search.hpp>

namespace psort {
namespace detail {

// Whether a part's key is its element, or what keyed_by gives for it.
template <class Ordering>
inline constexpr bool gives_whole_key = std::is_same_v<Ordering, natural>;
template <class Rule, class First>
inline constexpr bool gives_whole_key<composed<Rule, First>> =
    is_instance_of<Rule, member_rule> || is_instance_of<Rule, function_rule>;

// Whether two orderings of one type have the same members and ranges of bits. Functions cannot be compared.
template <class Ordering>
PSORT_FUNCTION bool reads_alike([[maybe_unused]] const Ordering& a, [[maybe_unused]] const Ordering& b) {
  if constexpr (is_composed<Ordering>) {
    return detail::reads_alike(a.first, b.first) && detail::reads_alike(a.second, b.second);
  } else if constexpr (std::is_same_v<Ordering, bit_range>) {
    return a.begin == b.begin && a.end == b.end;
  } else if constexpr (std::is_same_v<Ordering, std::size_t>) {
    return a == b;
  } else {
    return true;
  }
}

// Returns the queries with the order of the keys. A part of the queries is read like the elements of the keys if it has
// their type, and otherwise as what keyed_by gives. A keyed_by of its own comes first.
template <class Keys, class Queries>
PSORT_FUNCTION auto ordered_like(const Keys& keys, const Queries& queries) {
  static_assert(Keys::parts == Queries::parts, "psort: the queries must have the parts of the keys.");
  if constexpr (Keys::parts > 1 && Keys::parts == Queries::parts) {
    return detail::join(detail::ordered_like(keys.head(), queries.head()),
                        detail::ordered_like(keys.rest, queries.rest));
  } else {
    using order = typename Keys::compare_type;
    using own_order = typename Queries::compare_type;
    using array = typename Queries::array_type;
    constexpr bool as_elements = std::is_same_v<typename Keys::key, typename Queries::key> &&
                                 (Queries::is_natural || std::is_same_v<order, own_order>);
    constexpr bool as_keys = gives_whole_key<order> && gives_whole_key<own_order> &&
                             std::is_same_v<typename Keys::compared, typename Queries::compared>;
    static_assert(as_elements || as_keys,
                  "psort: the queries must have the element type of the keys, or the type that keyed_by gives.");
    static_assert(!(as_elements && as_keys && Queries::is_natural && !Keys::is_natural),
                  "psort: these queries could be elements or their keys, so wrap them in a keyed_by of their own.");
    static_assert(Keys::descending || !Queries::descending,
                  "psort: the queries are descending, but the keys are not; the keys decide the order.");
    if constexpr (!as_keys && std::is_same_v<order, own_order>) {
      if (!detail::reads_alike(keys.compare, queries.compare)) {
        group::trap("search", "the bits or the member by which the queries are ordered differ from those of the",
                    keys.array.size(), "keys; the queries are", queries.array.size());
      }
    }
    if constexpr (as_keys) {
      return sort_keys<array, own_order, Keys::descending>{queries.array, detail::borrowed(queries.compare)};
    } else {
      return sort_keys<array, order, Keys::descending>{queries.array, detail::borrowed(keys.compare)};
    }
  }
}

// Of the wrappers, only ordered_by with a `less` leaves one array as it was.
template <class Given>
inline constexpr bool is_called_ascending = false;
template <class Array>
inline constexpr bool is_called_ascending<sort_keys<Array>> = !is_function_of_index<Array>;

template <int Rank, class Keys, class Given>
PSORT_FUNCTION auto queries_in_call(Given& given) {
  static_assert(!is_called_ascending<std::remove_const_t<Given>> || (Keys::is_natural && !Keys::descending),
                "psort: the queries have an order of their own that contradicts the keys'; the keys decide the order.");
  return detail::keys_in_call<Rank>(given);
}

inline namespace PSORT_COMPILER {

template <bool Upper, class Policy, class Keys, class Queries, class Positions>
PSORT_FUNCTION void start_search(const Policy& policy, const Keys& keys, const Queries& queries,
                                 const Positions& positions) {
  auto read = detail::read_only_keys(keys);
  auto asked = detail::ordered_like(read, detail::read_only_keys(queries));
  detail::dispatch(policy, search_operation<Upper, decltype(read), decltype(asked), Positions>{read, asked, positions});
}

template <bool Upper, class Policy, class Keys, class Queries, class Positions>
PSORT_FUNCTION void search(const Policy& policy, Keys& keys, Queries& queries, Positions& positions) {
  detail::with_rank_of_call(keys, queries, positions, [&]<int Rank>(std::integral_constant<int, Rank> /*rank*/) {
    using ranked_keys = decltype(detail::keys_in_call<Rank>(keys));
    detail::start_search<Upper>(detail::policy_of(policy), detail::keys_in_call<Rank>(keys),
                                detail::queries_in_call<Rank, ranked_keys>(queries), detail::array_of<Rank>(positions));
  });
}

}  // namespace PSORT_COMPILER
}  // namespace detail

inline namespace PSORT_COMPILER {

// positions[q] becomes the number of sorted keys that precede queries[q]. With rank 2, each row of queries is
// searched among that row of the keys.
template <detail::policy_or_instance Policy, class Keys, class Queries, class Positions>
PSORT_FUNCTION void lower_bound(const Policy& policy, Keys&& keys, Queries&& queries, Positions&& positions) {
  detail::search<false>(policy, keys, queries, positions);
}

// The same, but the keys that equal the query count too.
template <detail::policy_or_instance Policy, class Keys, class Queries, class Positions>
PSORT_FUNCTION void upper_bound(const Policy& policy, Keys&& keys, Queries&& queries, Positions&& positions) {
  detail::search<true>(policy, keys, queries, positions);
}

}  // namespace PSORT_COMPILER
}  // namespace psort

#include <psort/base/epilogue.hpp>
