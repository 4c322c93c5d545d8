// The backend for device data. The compiled library knows built-in keys and sums of numbers, and the caller's file
// supplies the kernels for anything else. A check does not wait: it leaves a verdict on the device, which the later
// kernels of the call read. gather runs by its default, and the other operations have plans of their own.
#pragma once

#include <array>
#include <psort/backends/gpu/device.hpp>
#include <psort/backends/gpu/key_fields.hpp>
#include <psort/operations/fold.hpp>
#include <psort/operations/permute.hpp>
#include <psort/operations/scan.hpp>
#include <psort/operations/select.hpp>

#ifdef PSORT_COMPILES_KERNELS
#include <psort/backends/gpu/callers_kernels.cuh>
#endif

namespace psort::detail::gpu {

template <class T>
inline constexpr bool has_compiled_sum =
    (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= sizeof(u64)) || std::is_same_v<T, float> ||
    std::is_same_v<T, double>;

// Whether an operand needs kernels from the caller's file.
template <class Operand>
inline constexpr bool brings_kernels = requires { requires !Operand::built_in || Operand::computed; };
template <class Array, class Operator>
inline constexpr bool brings_kernels<folded<Array, Operator>> =
    !std::is_same_v<std::remove_cv_t<Operator>, sum> || !has_compiled_sum<typename Array::element>;
template <class... Operands>
inline constexpr bool brings_kernels<operand_types<Operands...>> = (brings_kernels<Operands> || ...);

template <class Keys>
inline constexpr key_format plain_format = format_of<typename Keys::key>(Keys::descending);

inline namespace PSORT_COMPILER {

template <scope Who>
class backend {
 public:
  static constexpr bool on_device = true;

  // `threads` is the size of the warp or the block that sorts one array, or 0 for the usual size.
  backend(const call_context& call, int threads, bool vendor)
      : state_{call}, method_{Who, threads > 0 ? threads : usual_threads[static_cast<int>(Who)], vendor} {}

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
    const argument_list arguments(sort_operation<Shape, Keys>{state_.call.operation, shape, keys, {}});
    wanted.call.arguments = arguments.view();
    return gpu::plan_index_sort(state_, memory, wanted, order);
  }

  void gather(const integer_view& order, const raw_array& from, const raw_array& to) const {
    gpu::gather(state_, order, from, to);
  }

  void wait() const { gpu::synchronize(state_.call.operation, state_.call.where); }

  void copy_to_host(void* to, const void* from, std::size_t bytes) const {
    gpu::download(state_.call.operation, state_.call.where, to, from, bytes);
  }

  std::unique_ptr<staging> make_staging(std::size_t device_bytes, std::size_t pinned_bytes) const {
    return gpu::make_staging(state_.call, device_bytes, pinned_bytes);
  }

  template <class Shape, class Keys, class... Values>
  void run(const sort_operation<Shape, Keys, Values...>& operation) const {
    gpu::sort(request_for(operation.kind, operation.keys, field_list(operation.keys)));
  }

  template <class Order, class... Values>
  void run(const permute_operation<Order, Values...>& /*operation*/) const {
    gpu::permute(state_.call);
  }

  template <bool Sorts, class Keys, class Values, class Count>
  void run(const fold_operation<Sorts, Keys, Values, Count>& operation) const {
    const field_list fields(operation.keys);
    fold_request wanted{request_for<Sorts>(division::whole, operation.keys, fields), Sorts};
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
    if constexpr (!is_absent<Values> && !brings_kernels<Values>)
      wanted.values = sum_kernels(format_of<typename Values::element>(false));
    *operation.runs = gpu::fold(wanted);
  }

  template <class Keys, class OutKeys, class Indices>
  void run(const select_operation<Keys, OutKeys, Indices>& operation) const {
    gpu::select(request_for(operation.kind, operation.keys, field_list(operation.keys)));
  }

 private:
  static constexpr int usual_threads[] = {1, warp_size, default_block_threads, 0};  // For each scope.

  template <bool Sorts = true, class Keys>
  sort_request request_for(division kind, [[maybe_unused]] const Keys& keys, const field_list<Keys>& fields) const {
    sort_request wanted{state_.call, method_, kind, Keys::bound, Keys::parts};
    if constexpr (Keys::plain) wanted.format = &plain_format<Keys>;
    wanted.fields = fields.view();
    if constexpr (brings_kernels<Keys>) {
#ifdef PSORT_COMPILES_KERNELS
      require_launchable<Who, Keys>(state_.call.operation);
      wanted.comparison.keys = &keys;
      if constexpr (Keys::built_in && can_launch<Keys>) wanted.fields.pack = pack_by_calling<Keys>;
      if constexpr (Sorts && !Keys::built_in && can_launch<Keys>) wanted.comparison = order_kernels_of<Who>(keys);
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
