// Kokkos' own sorting interface in psort::kokkos, so that a port changes only a namespace.
#pragma once

#include <Kokkos_Sort.hpp>
#include <psort/kokkos.hpp>
//
#include <psort/base/prologue.hpp>
//
#include <psort/frontend/kokkos_bin_sort.hpp>

namespace psort::detail {

template <class View>
concept kokkos_array = is_static_view<View> || is_dynamic_view<View> || is_chunked_view<View>;

// Calls `work(array)` for the keys or the values of a sort. Those in one piece pass as they are.
template <class Execution, class View, class Work>
void with_whole(const char* operation, const Execution& instance, const View& view, const Work& work) {
  if constexpr (is_chunked_view<View>) {
    if (view.extent(0) > 0) return detail::with_range(operation, instance, view, 0, view.extent(0), work);
    work(Kokkos::View<typename View::value_type*, typename View::memory_space>());
  } else {
    work(view);
  }
}

struct no_comparator {};

PSORT_EITHER_SIDE
template <class Keys, class Compare>
PSORT_FUNCTION auto in_order(const Keys& keys, [[maybe_unused]] const Compare& compare) {
  if constexpr (std::is_same_v<Compare, no_comparator>) {
    return detail::keys_of(keys);
  } else {
    return psort::ordered_by(keys, compare);
  }
}

}  // namespace psort::detail

namespace psort::kokkos {

using Kokkos::BinOp1D;
using Kokkos::BinOp3D;

template <detail::execution_instance Execution, detail::kokkos_array Keys, class Compare = detail::no_comparator>
void sort(const Execution& instance, const Keys& keys, const Compare& compare = {}) {
  detail::with_whole("sort", instance, keys,
                     [&](const auto& all) { psort::sort(instance, detail::in_order(all, compare)); });
}

template <detail::kokkos_array Keys, class Compare = detail::no_comparator>
void sort(const Keys& keys, const Compare& compare = {}) {
  detail::between_fences<typename Keys::execution_space>(
      [&](const auto& instance) { kokkos::sort(instance, keys, compare); });
}

template <detail::execution_instance Execution, detail::kokkos_array Keys>
void sort(const Execution& instance, const Keys& keys, std::size_t begin, std::size_t end) {
  if (keys.extent(0) <= 1) return;
  detail::with_range("sort", instance, keys, begin, end, [&](const auto& part) { psort::sort(instance, part); });
}

template <detail::kokkos_array Keys>
void sort(const Keys& keys, std::size_t begin, std::size_t end) {
  detail::between_fences<typename Keys::execution_space>(
      [&](const auto& instance) { kokkos::sort(instance, keys, begin, end); });
}

template <detail::execution_instance Execution, detail::kokkos_array Keys, detail::kokkos_array Values,
          class Compare = detail::no_comparator>
void sort_by_key(const Execution& instance, const Keys& keys, const Values& values, const Compare& compare = {}) {
  // Programs that test for this expect Kokkos' words, and its abort.
  if (keys.extent(0) != values.extent(0)) Kokkos::abort("psort::sort_by_key: values and keys extents must be the same");
  detail::with_whole("sort_by_key", instance, keys, [&](const auto& all_keys) {
    detail::with_whole("sort_by_key", instance, values, [&](const auto& all_values) {
      psort::sort_by_key(instance, detail::in_order(all_keys, compare), all_values);
    });
  });
}

template <class Team, class Keys, class Compare = detail::no_comparator>
KOKKOS_FUNCTION void sort_team(const Team& team, const Keys& keys, const Compare& compare = {}) {
  psort::sort(psort::block.on(team), detail::in_order(keys, compare));
}

template <class Team, class Keys, class Values, class Compare = detail::no_comparator>
KOKKOS_FUNCTION void sort_by_key_team(const Team& team, const Keys& keys, const Values& values,
                                      const Compare& compare = {}) {
  psort::sort_by_key(psort::block.on(team), detail::in_order(keys, compare), values);
}

template <class Team, class Keys, class Compare = detail::no_comparator>
KOKKOS_FUNCTION void sort_thread(const Team& team, const Keys& keys, const Compare& compare = {}) {
  psort::sort(psort::warp.on(team), detail::in_order(keys, compare));
}

template <class Team, class Keys, class Values, class Compare = detail::no_comparator>
KOKKOS_FUNCTION void sort_by_key_thread(const Team& team, const Keys& keys, const Values& values,
                                        const Compare& compare = {}) {
  psort::sort_by_key(psort::warp.on(team), detail::in_order(keys, compare), values);
}

// Kokkos has these here.
namespace Experimental {  // NOLINT(readability-identifier-naming)
using kokkos::sort_by_key, kokkos::sort_team, kokkos::sort_by_key_team, kokkos::sort_thread, kokkos::sort_by_key_thread;
}

}  // namespace psort::kokkos

#include <psort/base/epilogue.hpp>
