// The group algorithms on fibers, so that a machine without a GPU runs the real networks, padding and tie-breaking.
#pragma once

#include <psort/backends/group/operations.hpp>

#include "conformance/suite.hpp"
#include "emulation/fibers.hpp"

namespace test {

namespace detail = psort::detail;

// Serves as its own policy.
template <int UsualSize, bool SpansWarps>
struct emulated_group {
  static constexpr int usual_size = UsualSize;
  static constexpr bool spans_warps = SpansWarps;
  u32* buffer;
  psort::scratch memory;

  u32 rank() const { return fibers::rank(); }
  u32 size() const { return fibers::size(); }
  bool regular() const { return size() % 32 == 0 || detail::is_power_of_two(size()); }
  void sync() const { fibers::barrier(); }
  u32 shuffle(u32 word, u32 source) const { return fibers::shuffle(word, source); }
  u32* exchange_buffer() const { return buffer; }
  emulated_group complete() const { return *this; }

  template <class Operation>
  void run(const Operation& operation) const {
    detail::group::run<void>(*this, memory, operation);
  }

  template <bool Sorts, class Keys, class Values, class Count>
  std::size_t fold_arrays(const Keys& keys, const Values& values, const Count& count) const {
    if constexpr (detail::may_share_arrays<Keys>) {
      if (detail::are_one_array(keys)) return fold_arrays<Sorts>(detail::with_shared_parts_joined(keys), values, count);
    }
    std::size_t runs = 0;
    run(detail::fold_operation<Sorts, Keys, Values, Count>{"fold", keys, values, count, &runs});
    return runs;
  }

  template <bool Sorts, class Keys, class Values, class Operator, class Count>
  void fold(Keys& keys, Values& values, Operator combine, const Count& count) const {
    using folded = detail::folded<decltype(detail::array_of(values)), Operator>;
    fold_arrays<Sorts>(detail::keys_of(keys), folded{detail::array_of(values), &combine}, count);
  }

  template <bool Sorts, class Keys, class Values, class Count>
  void fold(Keys& keys, Values& values, const Count& count) const {
    fold<Sorts>(keys, values, detail::sum{}, count);
  }

  template <class Shape, class Keys, class... Values>
  void sort(const Shape& shape, const Keys& keys, const Values&... values) const {
    if constexpr (detail::may_share_arrays<Keys>) {
      if (Keys::moved && detail::are_one_array(keys))
        return sort(shape, detail::with_shared_parts_joined(keys), values...);
    }
    using operation =
        detail::sort_operation<Shape, decltype(detail::keys_of(keys)), decltype(detail::array_of(values))...>;
    run(operation{"sort", shape, detail::keys_of(keys), {detail::array_of(values)...}});
  }
};

template <class View>
auto constant(const View& given) {
  return detail::read_only(detail::array_of(given));
}

template <int N, bool S, class Keys, class... Values>
void sort_by_key(const emulated_group<N, S>& group, Keys&& keys, Values&&... values) {
  group.sort(detail::whole_array{}, keys, values...);
}

template <int N, bool S, class Keys, class Order>
void argsort(const emulated_group<N, S>& group, Keys&& keys, Order&& order) {
  group.sort(detail::whole_array{}, detail::read_only_keys(detail::keys_of(keys)), psort::order_into(order));
}

template <int N, bool S, class Offsets, class Keys, class... Values>
void segmented_sort(const emulated_group<N, S>& group, Offsets&& offsets, Keys&& keys, Values&&... values) {
  group.sort(detail::each_segment<decltype(constant(offsets))>{constant(offsets)}, keys, values...);
}

template <int N, bool S, class Keys, class... Values>
void sort_rows(const emulated_group<N, S>& group, Keys&& keys, Values&&... values) {
  group.sort(detail::each_row{}, keys, values...);
}

template <int N, bool S, class Offsets, class Bins, class... Values>
void bin_by_key(const emulated_group<N, S>& group, Offsets&& offsets, Bins&& bins, Values&&... values) {
  group.sort(detail::into_bins<decltype(detail::array_of(offsets))>{detail::array_of(offsets)}, bins, values...);
}

template <int N, bool S, class Order, class... Views>
void permute(const emulated_group<N, S>& group, Order&& order, Views&&... views) {
  using operation = detail::permute_operation<decltype(constant(order)), decltype(detail::array_of(views))...>;
  group.run(operation{constant(order), {detail::array_of(views)...}});
}

template <int N, bool S, class Order, class From, class To>
void gather(const emulated_group<N, S>& group, Order&& order, From&& from, To&& to) {
  group.run(detail::gather_operation{constant(order), constant(from), detail::array_of(to)});
}

template <int N, bool S, class Keys, class Values, class... Options>
void reduce_by_key(const emulated_group<N, S>& group, Keys&& keys, Values&& values, Options&&... options) {
  group.template fold<false>(keys, values, options...);
}

template <int N, bool S, class Keys, class Values, class... Options>
void sort_reduce_by_key(const emulated_group<N, S>& group, Keys&& keys, Values&& values, Options&&... options) {
  group.template fold<true>(keys, values, options...);
}

template <int N, bool S, class Keys, class... Count>
std::size_t sort_unique(const emulated_group<N, S>& group, Keys&& keys, const Count&... count) {
  const auto first = [](const auto& given, const auto&... /*others*/) { return given; };
  return group.template fold_arrays<true>(detail::keys_of(keys), detail::absent{}, first(count..., detail::absent{}));
}

template <int N, bool S, class Keys, class OutKeys, class Indices>
void select_k(const emulated_group<N, S>& group, Keys&& keys, OutKeys&& out_keys, Indices&& indices) {
  group.run(detail::select_operation{detail::read_only_keys(detail::keys_of(keys)), detail::keys_of(out_keys),
                                     detail::array_of(indices)});
}

template <int UsualSize, bool SpansWarps>
struct emulated {
  static constexpr bool thorough = false;
  u32 members;
  std::size_t longest;
  std::size_t scratch_length = 0;
  std::size_t longest_permute = std::max(scratch_length, members* detail::group::permute_items);

  template <class Operation, class... Arrays>
  void run(Operation operation, Arrays&... arrays) const {
    std::vector<u32> buffer(detail::group::exchange_words);
    std::vector<std::byte> memory(psort::scratch_bytes(psort::block, scratch_length) + 1);
    const emulated_group<UsualSize, SpansWarps> group{buffer.data(), {memory.data() + 1, memory.size() - 1}};
    fibers::run(members, [&] { operation(group, arrays.template in<space::device>(arrays.storage.data())...); });
  }
};

struct fiber_rank {
  u32 operator()() const { return fibers::rank(); }
};

}  // namespace test
