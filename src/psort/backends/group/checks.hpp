// The checks on a call in a kernel. A check that fails prints a message and traps.
#pragma once

#include <cstddef>
#include <cstdio>
#include <psort/backends/group/scan.hpp>
#include <psort/base/compare.hpp>
#include <psort/base/flat_view.hpp>
#include <psort/base/overlap.hpp>
#include <psort/base/pieces.hpp>
#include <psort/error.hpp>

#ifdef SYCL_LANGUAGE_VERSION
#include <sycl/sycl.hpp>
#elif defined(__HIPCC__)
#include <hip/hip_runtime.h>
#endif

namespace psort::detail::group {

// Prints "psort::<operation>: <before> <a> <between> <b>". It is not inlined, since every call has several checks.
[[noreturn]] PSORT_COLD void trap(const char* operation, const char* before, long long a, const char* between,
                                  long long b) {
#ifdef __SYCL_DEVICE_ONLY__
  sycl::ext::oneapi::experimental::printf("psort::%s: %s %lld %s %lld\n", operation, before, a, between, b);
  __assert_fail("a call of psort is valid", __FILE__, __LINE__, operation);
  __builtin_unreachable();
#elif PSORT_DEVICE_PASS
  printf("psort::%s: %s %lld %s %lld\n", operation, before, a, between, b);
#ifdef __CUDA_ARCH__
  __trap();
#else
  __builtin_trap();
#endif
  __builtin_unreachable();
#else
  throw_error(operation, "%s %lld %s %lld", before, a, between, b);
#endif
}

PSORT_DEVICE void require(bool holds, const char* operation, const char* before, u64 a, const char* between, u64 b) {
  if (__builtin_expect(!holds, 0))
    trap(operation, before, static_cast<long long>(a), between, static_cast<long long>(b));
}

PSORT_DEVICE void check_bound(const char* operation, std::size_t length, std::size_t bound) {
  constexpr std::size_t longest = unbounded / 2;  // A larger length was negative.
  require(length <= smaller(bound, longest), operation, "the keys have length", length,
          bound == unbounded ? "but it must be at least" : "but at_most allows", bound == unbounded ? 0 : bound);
}

template <class Index>
PSORT_DEVICE void check_holds(const char* operation, std::size_t largest) {
  constexpr int bits = sizeof(Index) * 8 - (std::is_signed_v<Index> ? 1 : 0);
  if constexpr (bits < 63) {
    require(largest >> bits == 0, operation, "indices of", bits, "bits are too narrow to hold", largest);
  }
}

template <class Array>
PSORT_DEVICE void check_single(const char* operation, const Array& count) {
  require(count.size() == 1, operation, "the count has length", count.size(), "instead of", 1);
}

template <class Model, class Array>
PSORT_DEVICE void check_extents(const char* operation, const Model& model, const Array& array) {
  PSORT_UNROLL
  for (int d = 0; d < Model::rank; ++d) {
    require(array.extent[d] == model.extent[d], operation, "an argument has length", array.extent[d], "instead of",
            model.extent[d]);
  }
}

template <class First, class Second>
PSORT_DEVICE bool overlap(const First& a, const Second& b) {
  if constexpr (has_pieces<First> || has_pieces<Second>) {
    return detail::pieces_share_bytes(target_of(a), target_of(b));
  } else {
    return intersect(bounds_of(raw_array_of(a)), bounds_of(raw_array_of(b))) &&
           share_bytes(raw_array_of(a), raw_array_of(b));
  }
}

template <class Array, class... Others>
PSORT_DEVICE void check_apart_from([[maybe_unused]] const char* operation, [[maybe_unused]] const Array& array,
                                   const Others&... others) {
  [[maybe_unused]] const auto apart = [&]<class Other>(const Other& other) {
    if constexpr (!std::is_const_v<typename Array::element> || !std::is_const_v<typename Other::element>) {
      require(!group::overlap(array, other), operation, "two arguments share memory; their lengths are", array.size(),
              "and", other.size());
    }
    if constexpr (is_copied<Other>) check_apart_from(operation, target_of(array), other.source);
  };
  (apart(others), ...);
  if constexpr (is_copied<Array>) check_apart_from(operation, array.source, target_of(others)...);
}

template <class Array, class... Others>
PSORT_DEVICE void check_disjoint(const char* operation, const Array& array, const Others&... others) {
  if constexpr (!std::is_const_v<typename Array::element>) {
    require(array.stride[0] != 0 || array.size() <= 1 || array.components() == 0, operation, "an argument of length",
            array.size(), "has stride", 0);
  }
  if constexpr (is_copied<Array>) {
    check_extents(operation, array, array.source);
    check_apart_from(operation, array.source, target_of(array));
  }
  check_apart_from(operation, array, others...);
  if constexpr (sizeof...(Others) > 0) check_disjoint(operation, others...);
}

template <class... Others>
PSORT_DEVICE void check_distinct_registers([[maybe_unused]] const char* operation, [[maybe_unused]] const void* first,
                                           const Others*... others) {
  if constexpr (sizeof...(Others) > 0) {
    require(((first != others) && ...), operation, "the same registers are passed", 2, "times, not", 1);
    check_distinct_registers(operation, others...);
  }
}

template <class Keys>
PSORT_DEVICE void check_part_extents([[maybe_unused]] const char* operation, [[maybe_unused]] const Keys& keys) {
  if constexpr (Keys::parts > 1) {
    keys.rest.apply([&](const auto&... parts) { (check_extents(operation, keys.array, parts.array), ...); });
  }
}

template <class Keys, class... Others>
PSORT_DEVICE void check_parts_disjoint(const char* operation, const Keys& keys, const Others&... others) {
  keys.apply([&](const auto&... parts) { check_disjoint(operation, parts.array..., others...); });
}

// The caller synchronises afterwards, so that no member writes before all have finished checking.
template <class Group, class Array>
PSORT_DEVICE void check_below(const char* operation, const Group& group, const char* what, const Array& array,
                              u64 limit) {
  for (std::size_t i = group.rank(); i < array.size(); i += group.size()) {
    const auto value = static_cast<u64>(+array[i]);
    require(value < limit, operation, what, value, "is not in 0 ..", limit - 1);
  }
}

// For indices that are in range. A kernel has no memory to mark them in, so this compares the sums of a hash. One
// repeat always changes the sum, and several cancel with a chance of 2^-64.
template <class Group, class Order>
PSORT_DEVICE void check_no_repeats(const char* operation, const Group& group, const Order& order) {
  u64 difference = 0;
  for (std::size_t i = group.rank(); i < order.size(); i += group.size())
    difference += scramble(static_cast<u64>(order[i])) - scramble(i);
  require(scan_count(group, difference).total.pair(0) == 0, operation, "the order repeats an index of", 0, "..",
          order.size() - 1);
}

template <class Group, class Offsets>
PSORT_DEVICE void check_offsets(const char* operation, const Group& group, const Offsets& offsets, u64 length,
                                u64 bound) {
  check_below(operation, group, "the offset", offsets, length + 1);
  for (std::size_t s = group.rank() + 1; s < offsets.size(); s += group.size()) {
    const auto first = static_cast<u64>(offsets[s - 1]);
    const auto last = static_cast<u64>(offsets[s]);
    require(first <= last, operation, "the offsets decrease from", first, "to", last);
    check_bound(operation, last - first, bound);
  }
}

// Segments that ascend take one pass. Others are compared in pairs, since a kernel has no memory to sort them in.
template <class Group, class Begins, class Ends>
PSORT_DEVICE void check_listed(const char* operation, const Group& group, const Begins& begins, const Ends& ends,
                               u64 length, u64 bound) {
  const auto at = [&](std::size_t s) { return range{static_cast<u64>(begins[s]), static_cast<u64>(ends[s])}; };
  check_extents(operation, begins, ends);
  check_below(operation, group, "the end", ends, length + 1);
  u32 descents = 0;
  for (std::size_t s = group.rank(); s < begins.size(); s += group.size()) {
    require(at(s).first <= at(s).last, operation, "a segment begins at", at(s).first, "but ends at", at(s).last);
    check_bound(operation, at(s).size(), bound);
    if (s > 0 && at(s).first < at(s - 1).last) descents = 1;
  }
  if (scan_count(group, descents).total.pair(0) == 0) return;
  for (std::size_t s = group.rank(); s < begins.size(); s += group.size()) {
    for (std::size_t other = 0; other < s; ++other) {
      require(larger(at(s).first, at(other).first) >= smaller(at(s).last, at(other).last), operation, "segment", other,
              "overlaps segment", s);
    }
  }
}

template <class Group, class Offsets, class Keys>
PSORT_DEVICE void check_runs(const char* operation, const Group& group, const Offsets& offsets, const Keys& keys) {
  for (std::size_t r = 1; r < offsets.size(); ++r) {
    const auto last = static_cast<std::size_t>(offsets[r]);
    for (std::size_t i = static_cast<std::size_t>(offsets[r - 1]) + 1 + group.rank(); i < last; i += group.size())
      require(!detail::precedes_at(keys, i, i - 1), operation, "run", r - 1, "is out of order at key", i);
  }
}

}  // namespace psort::detail::group
