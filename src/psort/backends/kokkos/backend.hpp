// The backend for any Kokkos execution space. It has the primitives, and its own sort of a whole array by built-in
// keys. All else runs by its default.
#pragma once

#include <Kokkos_Core.hpp>
#include <atomic>
#include <exception>
#include <memory>
#include <psort/backends/kokkos/array_sort.hpp>
#include <psort/backends/kokkos/memory.hpp>
#include <psort/backends/kokkos/merge_sort.hpp>
#include <psort/backends/kokkos/staging.hpp>
#include <psort/error.hpp>
#include <psort/operations/move.hpp>

namespace psort::detail::kokkos {
inline namespace PSORT_COMPILER {

template <class Test>
struct find_first_fault {
  using value_type = u64;
  Test test;

  PSORT_FUNCTION void operator()(std::int64_t i, u64& first) const {
    if (test(i).kind != fault_kind::none) first = smaller(first, i);
  }
};

template <class Test>
struct describe_fault {
  Test test;
  u64 position;
  fault* found;

  PSORT_FUNCTION void operator()(u64 /*only*/) const { *found = test(position); }
};

struct scan_in_place {
  using value_type = u64;
  integer_view values;

  PSORT_FUNCTION void operator()(std::int64_t i, u64& sum, bool is_final) const {
    const u64 own = values.load(i);
    if (is_final) values.store(i, sum);
    sum += own;
  }
};

template <class Execution>
inline constexpr bool is_device_space = !Kokkos::SpaceAccessibility<Execution, Kokkos::HostSpace>::accessible;

// A call waits for its work before it ends, so a check throws at once. TeamThreads is the size of the radix sort's
// teams, or 0 for none.
template <class Execution, u32 TeamThreads = is_device_space<Execution> ? 256 : 0>
struct backend {
  static constexpr bool on_device = is_device_space<Execution>;
  static constexpr u32 team_threads = TeamThreads;
  using execution_space = Execution;
  using memory_space = typename Execution::memory_space;

  const call_context& call;
  Execution instance;

  backend with_call(const call_context& inner) const { return {inner, instance}; }

  template <class LayOut, class Work>
  void with_memory(const LayOut& lay_out, const Work& work) const {
    const std::size_t bytes = bytes_for(lay_out);
    if (answers_query(call.memory, bytes)) return;
    admit(call.operation, call.memory, bytes);
    const borrowed_block<memory_space> block(call.operation, instance, call.memory.has_scratch ? 0 : bytes,
                                             call.memory.allocator);
    const waiting at_end{{}, instance};
    arena memory(static_cast<std::byte*>(call.memory.has_scratch ? call.memory.given.data : block.data()));
    work(lay_out(memory));
  }

  // On the host, the first exception of a body is thrown again here.
  template <class Body>
  void for_each(u64 count, const Body& body) const {
    if constexpr (on_device) {
      Kokkos::parallel_for("psort::portable", over(count), kokkos::as_functor(body));
    } else {
      std::atomic<bool> failed = false;
      std::exception_ptr failure;
      Kokkos::parallel_for("psort::portable", over(count), [&failed, &failure, body](std::int64_t i) {
        PSORT_TRY { body(i); }
        PSORT_CATCH(...) {
          if (!failed.exchange(true)) failure = std::current_exception();
        }
      });
      wait();
      if (failure) std::rethrow_exception(failure);
    }
  }

  void exclusive_scan(const integer_view& values, u64 count) const {
    Kokkos::parallel_scan("psort::portable", over(count), as_functor(scan_in_place{values}));
  }

  template <class Test>
  void check(u64 count, const Test& test) const {
    u64 first = count;
    Kokkos::parallel_reduce("psort::portable", over(count), kokkos::as_functor(find_first_fault<Test>{test}),
                            Kokkos::Min<u64>(first));
    if (first >= count) return;
    fault found{};
    const borrowed_block<memory_space> slot(call.operation, instance, sizeof found);
    for_each(1, describe_fault<Test>{test, first, reinterpret_cast<fault*>(slot.data())});
    copy_to_host(&found, slot.data(), sizeof found);
    throw_fault(call.operation, found);
  }

  template <class Shape, class Keys>
  auto plan_sort(arena& memory, const Shape& shape, const Keys& keys, const integer_view& order) const {
    const u64 count = raw_array_of(keys.array).elements();
    if constexpr (Keys::built_in) {
      return kokkos::plan_radix_sort(*this, memory, flattened(keys), segments_in(shape, keys.array), count, order);
    } else {
      return kokkos::plan_merge_sort(*this, memory, flattened(keys), segments_in(shape, keys.array), count, order);
    }
  }

  void gather(const integer_view& order, const raw_array& from, const raw_array& to) const {
    detail::gather_by_for_each(*this, order, from, to);
  }

  void wait() const { instance.fence(); }

  void copy_to_host(void* to, const void* from, std::size_t bytes) const {
    Kokkos::deep_copy(instance, Kokkos::View<u8*, Kokkos::HostSpace>(static_cast<u8*>(to), bytes),
                      Kokkos::View<const u8*, memory_space>(static_cast<const u8*>(from), bytes));
    wait();
  }

  template <class Shape, class Keys, class... Values>
    requires suits_array_sort<Shape, Keys, Values...>
  void run(const sort_operation<Shape, Keys, Values...>& operation) const {
    kokkos::sort_array(*this, operation);
  }

#ifdef KOKKOS_HAS_SHARED_HOST_PINNED_SPACE
  std::unique_ptr<staging> make_staging(std::size_t device_bytes, std::size_t pinned_bytes) const {
    return std::make_unique<device_staging<backend, Kokkos::SharedHostPinnedSpace>>(*this, device_bytes, pinned_bytes);
  }
#endif

  auto over(u64 count) const {
    return Kokkos::RangePolicy<Execution, Kokkos::IndexType<std::int64_t>>(instance, 0,
                                                                           static_cast<std::int64_t>(count));
  }

 private:
  // The next call may get the same memory, also after an error.
  struct waiting : immovable {
    const Execution& instance;
    ~waiting() { instance.fence(); }
  };
};

}  // namespace PSORT_COMPILER
}  // namespace psort::detail::kokkos
