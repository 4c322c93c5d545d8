// Kokkos' BinSort, on argsort_bins and permute.
#pragma once

#include <psort/frontend/kokkos_ranges.hpp>
#include <psort/kokkos.hpp>

namespace psort::detail {

// Indices count from the start of the range here, and from that of the keys for the caller's operator.
template <class Keys, class BinOperator>
struct bin_of_index {
  Keys keys;
  BinOperator binning;
  int begin;

  KOKKOS_FUNCTION int operator()(std::size_t i) const {
    const int index = begin + static_cast<int>(i);
    return static_cast<int>(binning.bin(keys, index));
  }
};

template <class Keys, class BinOperator>
struct precedes_in_bin {
  Keys keys;
  BinOperator binning;
  int begin;

  template <class Index>
  KOKKOS_FUNCTION bool operator()(Index a, Index b) const {
    int first = begin + static_cast<int>(a);
    int second = begin + static_cast<int>(b);
    return binning(keys, first, second);
  }
};

template <class Offsets, class Counts>
struct count_bin {
  Offsets starts;
  Counts counts;

  KOKKOS_FUNCTION void operator()(int bin) const { counts(bin) = static_cast<int>(starts(bin + 1) - starts(bin)); }
};

template <class Order>
struct shift_index {
  Order from;
  Order to;
  int amount;

  KOKKOS_FUNCTION void operator()(int i) const { to(i) = from(i) + amount; }
};

template <class Span>
struct copy_element {
  Span from;
  Span to;

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    for (std::size_t c = 0; c < from.components(); ++c) to.component(c)[i] = from.component(c)[i];
  }
};

// What the overloads without an instance do.
template <class Execution, class Work>
void between_fences(const Work& work) {
  Kokkos::fence();
  const Execution instance;
  work(instance);
  psort::wait(instance);
}

}  // namespace psort::detail

namespace psort::kokkos {

// NOLINTBEGIN(readability-identifier-naming): Kokkos' names
template <class KeyViewType, class BinSortOp, class Space = typename KeyViewType::device_type,
          class SizeType = typename KeyViewType::memory_space::size_type>
class BinSort {
 public:
  using exec_space = typename Space::execution_space;
  using bin_op_type = BinSortOp;
  using size_type = SizeType;
  using value_type = size_type;
  using offset_type = Kokkos::View<size_type*, Space>;
  using bin_count_type = Kokkos::View<const int*, Space>;
  using const_key_view_type = typename KeyViewType::const_type;
  using non_const_key_scalar = typename KeyViewType::non_const_value_type;
  using const_key_scalar = typename KeyViewType::const_value_type;

  BinSortOp bin_op;
  offset_type bin_offsets;
  bin_count_type bin_count_const;
  offset_type sort_order;
  int range_begin;
  int range_end;
  bool sort_within_bins;

  template <detail::execution_instance Execution>
  BinSort(const Execution& instance, const const_key_view_type& keys, int begin, int end, BinSortOp binning,
          bool sorts_within_bins = false)
      : bin_op(binning), range_begin(begin), range_end(end), sort_within_bins(sorts_within_bins), keys_(keys) {
    const int bins = bin_op.max_bins();
    if (bins <= 0) detail::throw_error("BinSort", "the operator has %d bins, but needs at least 1", bins);
    detail::check_range("BinSort", begin, end, keys.extent(0));
    const auto named = [&](const char* name) {
      return Kokkos::view_alloc(instance, Kokkos::WithoutInitializing, std::string(name));
    };
    starts_ = offset_type(named("psort::bin_offsets"), static_cast<std::size_t>(bins) + 1);
    bin_offsets = Kokkos::subview(starts_, Kokkos::make_pair(0, bins));
    bin_count_const = counts_ = Kokkos::View<int*, Space>(named("psort::bin_count"), bins);
    sort_order = offset_type(named("psort::sort_order"), end - begin);
    order_ = begin == 0 ? sort_order : offset_type(named("psort::order_in_range"), end - begin);
    // Until a call of create_permute_vector has succeeded, an index outside the range makes `sort` refuse.
    if (begin < end)
      Kokkos::deep_copy(instance, Kokkos::subview(order_, Kokkos::make_pair(0, 1)), static_cast<size_type>(-1));
    instance.fence();  // Later calls may name another instance.
  }

  BinSort(const const_key_view_type& keys, int begin, int end, BinSortOp binning, bool sorts_within_bins = false)
      : BinSort(exec_space{}, keys, begin, end, binning, sorts_within_bins) {}

  template <detail::execution_instance Execution>
  BinSort(const Execution& instance, const const_key_view_type& keys, BinSortOp binning, bool sorts_within_bins = false)
      : BinSort(instance, keys, 0, static_cast<int>(keys.extent(0)), binning, sorts_within_bins) {}

  BinSort(const const_key_view_type& keys, BinSortOp binning, bool sorts_within_bins = false)
      : BinSort(exec_space{}, keys, binning, sorts_within_bins) {}

  template <detail::execution_instance Execution>
  void create_permute_vector(const Execution& instance) {
    using bin_of = detail::bin_of_index<const_key_view_type, BinSortOp>;
    using precedes = detail::precedes_in_bin<const_key_view_type, BinSortOp>;
    const auto up_to = [&](std::size_t end) { return Kokkos::RangePolicy<Execution>(instance, 0, end); };
    // A queued call reports a bin that is out of range only later, and the bins must then stay empty.
    if (sort_within_bins) Kokkos::deep_copy(instance, starts_, size_type{0});
    psort::argsort_bins(instance, starts_, psort::computed(order_.size(), bin_of{keys_, bin_op, range_begin}), order_);
    if (sort_within_bins)
      psort::segmented_sort(instance, starts_, psort::ordered_by(order_, precedes{keys_, bin_op, range_begin}));
    Kokkos::parallel_for("psort::bin_count", up_to(counts_.size()),
                         detail::count_bin<offset_type, Kokkos::View<int*, Space>>{starts_, counts_});
    if (range_begin != 0) {
      Kokkos::parallel_for("psort::sort_order", up_to(order_.size()),
                           detail::shift_index<offset_type>{order_, sort_order, range_begin});
    }
  }

  void create_permute_vector() {
    detail::between_fences<exec_space>([&](const exec_space& instance) { create_permute_vector(instance); });
  }

  // As in Kokkos, the values are read from `begin` on, and written from range_begin on.
  template <detail::execution_instance Execution, class Values>
  void sort(const Execution& instance, const Values& values, int begin, int end) const {
    if (values.extent(0) == 0) return;
    if (end - begin != range_end - range_begin) {
      detail::throw_error("BinSort::sort", "the range of the values has length %d, but that of the keys %d",
                          end - begin, range_end - range_begin);
    }
    detail::check_range("BinSort::sort", begin, end, values.extent(0));
    if (begin != range_begin) return sort_to_other_range(instance, values, begin);
    detail::with_range("BinSort::sort", instance, values, begin, end, [&](const auto& part) {
      using permutation = detail::permute_operation<decltype(detail::read_only(detail::array_of(order_))),
                                                    decltype(detail::value_of(part))>;
      detail::dispatch(detail::policy_of(instance),
                       permutation{detail::read_only(detail::array_of(order_)), {detail::value_of(part)}, true});
    });
  }

  template <class Values>
  void sort(const Values& values, int begin, int end) const {
    detail::between_fences<exec_space>([&](const exec_space& instance) { this->sort(instance, values, begin, end); });
  }

  template <detail::execution_instance Execution, class Values>
  void sort(const Execution& instance, const Values& values) const {
    this->sort(instance, values, 0, range_end - range_begin);
  }

  template <class Values>
  void sort(const Values& values) const {
    this->sort(values, 0, range_end - range_begin);
  }

  KOKKOS_FUNCTION offset_type get_permute_vector() const { return sort_order; }
  KOKKOS_FUNCTION offset_type get_bin_offsets() const { return bin_offsets; }
  KOKKOS_FUNCTION bin_count_type get_bin_count() const { return bin_count_const; }

 private:
  // The two ranges may overlap, so the elements go through a copy.
  template <class Execution, class Values>
  void sort_to_other_range(const Execution& instance, const Values& values, int begin) const {
    const std::size_t count = order_.size();
    if (count == 0) return;
    const std::size_t end = detail::larger(begin, range_begin) + count;
    detail::with_range("BinSort::sort", instance, values, 0, end, [&](const auto& part) {
      const auto all = detail::value_of(part);
      using array = std::remove_const_t<decltype(all)>;
      const Kokkos::View<typename array::element*, typename Values::memory_space> memory(
          Kokkos::view_alloc(instance, Kokkos::WithoutInitializing, "psort::copy"), count * all.components());
      detail::view_range<array> copy{all.slice(0, count)};
      copy.array.data = memory.data();
      for (std::ptrdiff_t d = 0, step = 1; d < array::rank; step *= copy.array.extent[d++]) copy.array.stride[d] = step;
      psort::gather(instance, order_, detail::view_range<array>{all.slice(begin, count)}, copy);
      psort::wait(instance);  // After an error, the values must stay as they are.
      Kokkos::parallel_for("psort::copy_back", Kokkos::RangePolicy<Execution>(instance, 0, count),
                           detail::copy_element<array>{copy.array, all.slice(range_begin, count)});
      instance.fence();
    });
  }

  const_key_view_type keys_;
  offset_type starts_;  // The offsets, and the end.
  Kokkos::View<int*, Space> counts_;
  offset_type order_;  // It counts from the start of the range.
};
// NOLINTEND(readability-identifier-naming)

}  // namespace psort::kokkos
