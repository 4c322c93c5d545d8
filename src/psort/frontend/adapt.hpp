// Turns the containers that psort accepts into spans.
#pragma once

#include <array>
#include <iterator>
#include <memory>
#include <psort/base/host_address.hpp>
#include <psort/base/sort_keys.hpp>
#include <psort/frontend/dynamic_rank.hpp>
#include <psort/frontend/mdspan.hpp>
#include <psort/span.hpp>
#include <span>
#include <type_traits>
#include <vector>

namespace psort::detail {

// Specialised by <psort/kokkos.hpp> and <psort/view_list.hpp>, with `array_of(container)`.
template <class Container>
struct container_adapter;

template <class>
inline constexpr bool is_standard_view = false;
template <class T, std::size_t N>
inline constexpr bool is_standard_view<std::span<T, N>> = true;
template <class T, std::size_t N>
inline constexpr bool is_standard_view<std::array<T, N>> = true;

// std::vector, thrust::host_vector, std::span and std::array. A type that merely has data() may point anywhere.
template <class Container>
concept host_container =
    (is_standard_view<std::remove_const_t<Container>> || requires { typename Container::allocator_type; }) &&
    requires(Container& container) { requires std::is_pointer_v<decltype(container.data())>; };

template <class>
inline constexpr bool is_standard_vector = false;
template <class T, class Allocator>
inline constexpr bool is_standard_vector<std::vector<T, Allocator>> = true;

// Whether the allocator might give device memory, as that of AMReX' Gpu::DeviceVector does. A std::vector touches its
// elements on the host, whatever its allocator.
template <class Container>
concept has_unknown_memory =
    !is_instance_of<typename Container::allocator_type, std::allocator> && !is_standard_vector<Container>;

template <class Container>
auto host_data_of(Container& container) {
  if constexpr (has_unknown_memory<std::remove_const_t<Container>>) {
    return detail::checked_host_address(container.data(), container.size(), flaw::unreadable_container);
  } else {
    return container.data();
  }
}

template <class Container>
concept thrust_vector = requires(Container& container) {
  { container.data() } -> wrapped_pointer;
  container.size();
};

// The pointer of a thrust::universal_vector gives a real reference, and that of a device_vector only a proxy.
template <class Pointer>
inline constexpr space space_behind =
    std::is_reference_v<decltype(*std::declval<Pointer>())> ? space::managed : space::device;

// Strides or tiles, as in Kokkos, Cabana and Eigen, or iterators that are more than pointers.
template <class Container>
concept has_own_layout = requires(Container& given) {
  requires std::is_pointer_v<decltype(given.data())>;
  requires requires { given.stride(0); } || requires { given.strides(); } || requires { given.outerStride(); } ||
               requires { Container::vector_length; } || requires {
                 { given.begin() } -> std::input_iterator;
                 requires !std::contiguous_iterator<decltype(given.begin())>;
               };
};

template <class Range>
concept computes_elements = requires(Range& range) {
  range.begin();
  requires requires { range.base(); } || !std::is_reference_v<decltype(*range.begin())>;
};

// Fails the build if a kernel reaches it.
template <class Result>
PSORT_FUNCTION Result refuse_in_kernel() {
  PSORT_BY_PASS(psort_error_a_kernel_cannot_use_host_data_or_a_host_container(), void());
  return {};
}

// An mdspan whose accessor names no side is host data, as a std::span is. It is just as common over device memory,
// though, so the system is asked whether the host can read it.
template <is_mdspan Mdspan>
struct container_adapter<Mdspan> {
  static constexpr space named = side_of_mdspan<Mdspan>;

  PSORT_FUNCTION static auto scalar_of(const Mdspan& given)
    requires(rank_of_mdspan<Mdspan> == 0)
  {
    return located(given);
  }

  PSORT_FUNCTION static auto array_of(const Mdspan& given) {
    static_assert(rank_of_mdspan<Mdspan> > 0, "psort: only count_into takes an array of rank 0.");
    return located(given);
  }

 private:
  using on_host = span_for<space::host, Mdspan>;

  PSORT_FUNCTION static auto located([[maybe_unused]] const Mdspan& given) {
    if constexpr (named == space::any) {
      return PSORT_BY_PASS(refuse_in_kernel<on_host>(), checked(given));
    } else {
      return detail::span_of_mdspan<named>(given);
    }
  }

  static on_host checked(const Mdspan& given) {
    const on_host array = detail::span_of_mdspan<space::host>(given);
    auto* data = detail::checked_host_address(array.data, array.size() * array.components(), flaw::unreadable_mdspan);
    return data == array.data ? array : on_host{data, {}, {}};
  }
};

// For the wrappers, which leave a dynamic rank as it is.
template <class Given>
PSORT_FUNCTION auto adapted([[maybe_unused]] Given& given) {
  using plain = std::remove_const_t<Given>;
  if constexpr (in_registers<plain> || is_order_sink<plain> || is_copied<plain> || is_tiled_list<plain>) {
    return plain{given};
  } else if constexpr (requires { span_of(given); }) {
    return span_of(given);
  } else if constexpr (requires { sizeof(container_adapter<plain>); }) {
    return container_adapter<plain>::array_of(given);
  } else if constexpr (host_container<Given>) {
    using result = span<std::remove_pointer_t<decltype(given.data())>, 1, space::host>;
    return PSORT_BY_PASS(refuse_in_kernel<result>(), (result{detail::host_data_of(given), {given.size()}, {1}}));
  } else if constexpr (thrust_vector<Given>) {
    using result = span<pointee<decltype(given.data())>, 1, space_behind<decltype(given.data())>>;
    return PSORT_BY_PASS(refuse_in_kernel<result>(), (result{given.data().get(), {given.size()}, {1}}));
  } else if constexpr (is_listed<plain>) {
    static_assert(never<Given>, "psort: segments(begins, ends) stands only for the offsets of segmented_sort.");
  } else if constexpr (is_sort_keys<plain>) {
    static_assert(never<Given>,
                  "psort: descending, ordered_by, keyed_by, key_bits, lexicographic and at_most apply only to the "
                  "keys, and so do computed, within, outside_last and interleaved.");
  } else if constexpr (std::is_pointer_v<plain> || std::is_array_v<plain> || wrapped_pointer<plain>) {
    static_assert(never<Given>, "psort: wrap a pointer or a C array in psort::host_span or psort::device_span.");
  } else if constexpr (is_standard_vector<plain>) {
    static_assert(never<Given>, "psort: std::vector<bool> holds bits, not an array; use a std::vector<char> instead.");
  } else if constexpr (has_own_layout<Given>) {
    static_assert(never<Given>,
                  "psort: this container has a layout of its own, which its data() and size() do not describe; include "
                  "<psort/kokkos.hpp> if it is Kokkos' or Cabana's, and otherwise give its stride or its tiles to "
                  "psort::host_span or psort::device_span.");
  } else if constexpr (requires { requires std::is_pointer_v<decltype(given.data())>; }) {
    static_assert(never<Given>,
                  "psort: this container's memory may be on either side; if its elements lie side by side, wrap its "
                  "data() and size() in psort::host_span or psort::device_span.");
  } else if constexpr (computes_elements<Given>) {
    static_assert(never<Given>,
                  "psort: a transform view is no array; to sort items by a function of each, pass "
                  "psort::keyed_by(items, function).");
  } else {
    static_assert(never<Given>,
                  "psort: an array must be a Kokkos::View (with <psort/kokkos.hpp>), std::vector, std::span, "
                  "mdspan, thrust::device_vector, psort::host_span or psort::device_span.");
  }
}

// An operand of an operation, such as offsets or an order. Rank is what it must have if its own is dynamic.
template <int Rank = 1, class Given>
PSORT_FUNCTION auto array_of(Given& given) {
  return detail::with_rank<Rank>(detail::adapted(given));
}

// The same for a value, which may have any rank from that of the keys on.
template <int KeyRank = 1, class Given>
PSORT_FUNCTION auto typed_value_of(Given& given) {
  return detail::with_rank<highest_dynamic_rank, KeyRank>(detail::adapted(given));
}

// The same for a value that only moves, for which its type does not matter.
template <int KeyRank = 1, class Given>
PSORT_FUNCTION auto value_of(Given& given) {
  // The front end of nvcc 12.4 would garble the type of the call itself.
  auto value = detail::typed_value_of<KeyRank>(given);
  using array = decltype(value);
  if constexpr (is_tiled<array> && KeyRank == 1) {
    static_assert(!std::is_const_v<typename array::element>, "psort: an array that is written must not be const.");
    return tiled_list<1, array::where>{{value.home}, {value.source_home}};
  } else {
    return value;
  }
}

template <class Given>
PSORT_FUNCTION auto keys_of(Given& given) {
  if constexpr (is_sort_keys<std::remove_const_t<Given>>) {
    return given;
  } else {
    return sort_keys<decltype(detail::adapted(given))>{detail::adapted(given), {}};
  }
}

// Returns the keys for an operation, which the caller's keys outlive. It allocates nothing, and so cannot fail on one
// MPI rank alone.
template <int Rank = 1, bool MayBeArranged = false, class Given>
PSORT_FUNCTION auto keys_in_call(Given& given) {
  static_assert(MayBeArranged || arrangement_of<std::remove_const_t<Given>> == 0,
                "psort: within is only for sort, sort_by_key, argsort, bin_by_key and argsort_bins, and outside_last "
                "and interleaved only for the last two.");
  if constexpr (is_sort_keys<std::remove_const_t<Given>>) {
    return given.map([](const auto& array) { return detail::with_rank<Rank>(array); });
  } else {
    return sort_keys<decltype(detail::array_of<Rank>(given))>{detail::array_of<Rank>(given), {}};
  }
}

// Calls `visit(rank)` for an operation that takes one array or rows, with the rank that its keys, other keys and
// indices share.
PSORT_EITHER_SIDE
template <class Keys, class Others, class Indices, class Visit>
PSORT_FUNCTION void with_rank_of_call([[maybe_unused]] Keys& keys, Others& others, Indices& indices,
                                      const Visit& visit) {
  constexpr int known =
      larger(larger(known_rank<decltype(detail::keys_of(keys))>, known_rank<decltype(detail::keys_of(others))>),
             decltype(detail::adapted(indices))::rank);
  if constexpr (known != dynamic_rank) {
    visit(std::integral_constant<int, known>{});
  } else if (detail::keys_in_call<dynamic_rank>(keys).array.actual_rank < 2) {
    visit(std::integral_constant<int, 1>{});
  } else {
    visit(std::integral_constant<int, 2>{});
  }
}

}  // namespace psort::detail
