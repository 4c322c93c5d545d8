// The backend for device data. The compiled library knows built-in keys and sums of numbers, and the caller's file
// supplies the kernels for anything else. A check does not wait: it leaves a verdict on the device, which the later
// kernels of the call read. The sorts, the moves, the folds and select_k have plans (plan/plan.hpp). So has
// rebin. The searches, is_sorted and merge_runs have kernels for plain keys. All else runs by its default.
#pragma once

#include <array>
#include <psort/backends/gpu/compiled_bodies.hpp>
#include <psort/operations/computing.hpp>
#include <psort/operations/fold.hpp>
#include <psort/operations/permute.hpp>
#include <psort/operations/rebin.hpp>
#include <psort/operations/scatter.hpp>
#include <psort/operations/select.hpp>

#ifdef PSORT_COMPILES_KERNELS
#include <psort/backends/gpu/callers_kernels.cuh>
#endif

namespace psort::detail::gpu {

// The type of the numbers of which a value consists.
template <class T>
struct number_in : std::type_identity<T> {};
template <complex_number T>
struct number_in<T> : std::type_identity<typename T::value_type> {};

template <class T, class Number = typename number_in<T>::type>
inline constexpr bool has_compiled_sum =
    (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= sizeof(u64)) ||
    (exponent_bits<Number> > 0 && sizeof(Number) > 1);

// Whether an operand needs kernels from the caller's file.
template <class Operand>
inline constexpr bool brings_kernels = requires { requires !Operand::built_in || Operand::computed; };
template <class Array, class Operator>
inline constexpr bool brings_kernels<folded<Array, Operator>> =
    !std::is_same_v<std::remove_cv_t<Operator>, sum> || !has_compiled_sum<typename Array::element>;
template <class... Operands>
inline constexpr bool brings_kernels<operand_types<Operands...>> = (brings_kernels<Operands> || ...);

// The same for a whole operation. The comparer of keys that have too many fields is the caller's too.
template <class Operation>
inline constexpr bool may_launch_callers_kernels =
    brings_kernels<typename Operation::operands> || requires { requires !has_few_fields<decltype(Operation::keys)>; };
template <class Sort, int Index>
inline constexpr bool may_launch_callers_kernels<inverting_operation<Sort, Index>> = may_launch_callers_kernels<Sort>;
template <class Inner>
inline constexpr bool may_launch_callers_kernels<computing_operation<Inner>> =
    has_computed_keys<typename Inner::operands> || may_launch_callers_kernels<Inner>;

inline namespace PSORT_COMPILER {

template <scope Who>
class backend {
 public:
  static constexpr bool on_device = true;

  const call_context& call;

  // `threads` is the size of the warp or the block that sorts one array, or 0 for the usual size.
  backend(const call_context& served, int threads, bool vendor)
      : call(served),
        state_{served},
        method_{Who, threads > 0 ? threads : usual_threads[static_cast<int>(Who)], vendor} {}

  backend with_call(const call_context& inner) const { return {inner, method_.threads, method_.vendor}; }

  template <class LayOut, class Work>
  void with_memory(const LayOut& lay_out, const Work& work) {
    // Two references fit in a std::function without an allocation.
    gpu::with_memory(state_, [&lay_out, &work](arena& memory, bool runs) {
      const auto divided = lay_out(memory);
      if (runs) work(divided);
    });
  }

  template <class Body>
  void for_each(u64 count, const Body& body) const {
    gpu::for_each(*state_.launch, state_.failed, count, body);
  }

  void exclusive_scan(const integer_view& values, u64 count) const { detail::scan_by_for_each(*this, values, count); }

  template <class Test>
  void check(u64 count, const Test& test) {
    gpu::check(state_, count, test);
  }

  template <class Shape, class Keys>
  auto plan_sort(arena& memory, const Shape& shape, const Keys& keys, const integer_view& order) const {
    const field_list fields(keys);
    sort_request wanted = request_for(division_of<Shape>, keys, fields);
    const argument_list arguments(sort_operation<Shape, Keys>{call.operation, shape, keys, {}});
    wanted.call.arguments = arguments.view();
    return gpu::plan_index_sort(state_, memory, wanted, order);
  }

  void gather(const integer_view& order, const raw_array& from, const raw_array& to) const {
    gpu::gather(state_, order, from, to);
  }

  void wait() const { gpu::synchronize(call.operation, call.where); }

  void copy_to_host(void* to, const void* from, std::size_t bytes) const {
    gpu::download(call.operation, call.where, to, from, bytes);
  }

  std::unique_ptr<staging> make_staging(std::size_t device_bytes, std::size_t pinned_bytes) const {
    return gpu::make_staging(call, device_bytes, pinned_bytes);
  }

  template <class First, class Second>
  auto comparer([[maybe_unused]] const First& first, [[maybe_unused]] const Second& second) const {
    if constexpr (has_few_fields<First> && has_few_fields<Second>) {
      return field_comparer::of(first, second);
    } else {
#ifdef PSORT_COMPILES_KERNELS
      require_launchable<Who, First>(call.operation);
      require_launchable<Who, Second>(call.operation);
      if constexpr (can_launch<First> && can_launch<Second>) {
        return detail::typed_comparer_of<true>(first, second);
      } else {
        return field_comparer{};
      }
#else
      static_assert(
          never<First>,
          "psort: a comparator, a function, a key type of your own or a key of more than 8 scalars needs nvcc "
          "or hipcc to be searched or merged on the device.");
      return field_comparer{};
#endif
    }
  }

  template <class Shape, class Keys, class... Values>
    requires(basic_shape<Shape> || is_interleaved<Shape>)
  void run(const sort_operation<Shape, Keys, Values...>& operation) const {
    const field_list fields(operation.keys);
    sort_request wanted = request_for(operation.kind, operation.keys, fields);
    wanted.origin = operation.origin;
    if constexpr (is_interleaved<Shape>) wanted.group = operation.shape.group;
    if constexpr (division_of<Shape> == division::bins) wanted.keeps_outside = operation.shape.keeps_outside;
    gpu::sort(wanted);
  }

  template <class Inner>
  void run(const computing_operation<Inner>& operation) {
#ifdef PSORT_COMPILES_KERNELS
    operation.inner.for_each_array([]<class Array>(const Array& /*array*/, label /*named*/) {
      if constexpr (is_computed<Array>) {
        static_assert(can_launch<typename Array::function_type>,
                      "psort: the function of computed keys on the device must be a functor, a __device__ lambda or a "
                      "KOKKOS_LAMBDA.");
      }
    });
    operation.run_default(*this);
#else
    constexpr bool computes = has_computed_keys<typename Inner::operands>;
    static_assert(!computes, "psort: computed keys need nvcc or hipcc to run on the device.");
    if constexpr (!computes) operation.run_default(*this);
#endif
  }

  template <class Begins, class Ends, class Keys, class... Values>
    requires(Who == scope::device && Keys::built_in)
  void run(const sort_operation<listed_segments<Begins, Ends>, Keys, Values...>& operation) {
    if (!gpu::try_sort_listed(request_for(operation.kind, operation.keys, field_list(operation.keys))))
      operation.run_default(*this);
  }

  template <class Order, class From, class To>
  void run(const gather_operation<Order, From, To>& operation) const {
    gpu::copy_by_order(call, fields_of(operation.from, operation.to), operation.from.size(), false);
  }

  template <class Order, class From, class To>
  void run(const scatter_operation<Order, From, To>& operation) const {
    gpu::copy_by_order(call, fields_of(operation.from, operation.to), operation.to.size(), true);
  }

  template <class Order, class... Values>
  void run(const permute_operation<Order, Values...>& /*operation*/) const {
    gpu::permute(call);
  }

  template <bool Sorts, class Keys, class Values, class Count, class Starts, class Ids, class Shape>
  void run(const fold_operation<Sorts, Keys, Values, Count, Starts, Ids, Shape>& operation) const {
    const field_list fields(operation.keys);
    fold_request wanted{request_for<Sorts>(operation.kind, operation.keys, fields), Sorts};
#ifdef PSORT_COMPILES_KERNELS
    if constexpr (brings_kernels<Keys> && can_launch<Keys>) wanted.mark_heads = mark_by_comparing<Keys>;
    if constexpr (brings_kernels<Values>) {
      using combine = std::decay_t<typename Values::operator_type>;
      require_launchable<Who, combine>(operation.name);
      if constexpr (can_launch<combine>)
        wanted.values = kernels_of<typename Values::element, combine>(operation.values.combine);
    }
#else
    static_assert(!brings_kernels<Values>,
                  "psort: a fold other than a sum of numbers needs nvcc or hipcc to run on the device.");
#endif
    if constexpr (!is_absent<Values> && !brings_kernels<Values>) {
      using element = typename Values::element;
      wanted.values = sum_kernels(format_of<typename number_in<element>::type>(false), complex_number<element> ? 2 : 1);
    }
    *operation.result = gpu::fold(wanted);
  }

  template <class Keys, class OutKeys, class Indices, class Shape>
  void run(const select_operation<Keys, OutKeys, Indices, Shape>& operation) const {
    gpu::select(request_for(operation.kind, operation.keys, field_list(operation.keys)));
  }

  template <class... Operands>
  void run(const rebin_operation<Operands...>& operation) const {
    gpu::rebin(call, operation.bins(), operation.length(), operation.moves_keys);
  }

  // Bins in tiles need no dense copy.
  template <class Starts, class Ends, class Keys, class... Values>
    requires(is_tiled<typename Keys::array_type> && !is_tiled<Starts> && !is_tiled<Ends>)
  void run(const computing_operation<rebin_operation<Starts, Ends, Keys, Values...>>& operation) const {
    const auto& inner = operation.inner;
    gpu::rebin(call, inner.bins_of(inner.keys.array.home), inner.length(), inner.moves_keys);
  }

  template <class Offsets, class Keys, class... Values>
    requires Keys::plain
  void run(const merge_operation<Offsets, Keys, Values...>& operation) {
    if (!gpu::try_merge(request_for(operation.kind, operation.keys, field_list(operation.keys))))
      operation.run_default(*this);
  }

  template <bool Upper, class Keys, class Queries, class Positions>
    requires(Keys::plain && Queries::plain)
  void run(const search_operation<Upper, Keys, Queries, Positions>& /*operation*/) const {
    gpu::search(call, plain_format<Keys>, Upper, Keys::rank == 2);
  }

  template <class Keys, class Count>
  void run(const is_sorted_operation<Keys, Count>& operation) {
    if constexpr (is_absent<Count>) gpu::refuse_capture(call);
    if constexpr (Keys::plain) {
      if (gpu::try_is_sorted(call, plain_format<Keys>, operation.result)) return;
    }
    operation.run_default(*this);
  }

 private:
  static constexpr int usual_threads[] = {1, warp_size, default_block_threads, 0};  // For each scope.

  template <class From, class To>
  static std::vector<field> fields_of(const From& from, const To& to) {
    std::vector<field> fields;
    const pieces all(to, from, sequence::any);
    for (std::size_t p = 0; p < all.count() && from.size() > 0; ++p)
      add_fields(fields, all.of(from, p), all.of(to, p), false);
    return fields;
  }

  template <bool Sorts = true, class Keys>
  sort_request request_for(division kind, [[maybe_unused]] const Keys& keys, const field_list<Keys>& fields) const {
    sort_request wanted{call, method_, kind, Keys::bound, Keys::parts};
    if constexpr (Keys::plain) wanted.format = plain_format<Keys>;
    wanted.fields = fields.view();
    if constexpr (brings_kernels<Keys>) {
#ifdef PSORT_COMPILES_KERNELS
      require_launchable<Who, Keys>(call.operation);
      wanted.comparison.keys = &keys;
      if constexpr (Keys::built_in && can_launch<Keys>) wanted.fields.pack = pack_by_calling<Keys>;
      if constexpr (Sorts && !Keys::built_in && can_launch<Keys>) wanted.comparison = order_kernels_of<Who>(keys);
      if constexpr (Sorts && Keys::rank == 1 && Keys::moved) wanted.comparison.relocate = relocated<Keys>;
#else
      static_assert(
          never<Keys>,
          "psort: a comparator, a function or a key type of your own needs nvcc or hipcc to run on the device.");
#endif
    }
    return wanted;
  }

  call_state state_;
  sorter method_;
};

}  // namespace PSORT_COMPILER
}  // namespace psort::detail::gpu
