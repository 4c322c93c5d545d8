// Sorting across the ranks of an MPI communicator. Link psort::mpi.
#pragma once

#include <mpi.h>
#include <psort/base/prologue.hpp>
//
#include <cstddef>
#include <psort/backends/mpi/global_sort.hpp>
#include <psort/backends/mpi/placed.hpp>
#include <psort/frontend/signature.hpp>
#include <psort/psort.hpp>
#include <type_traits>

namespace psort {

// As the last argument of `distributed`: MPI is given device pointers. An MPI that says that it cannot take them is
// refused.
struct cuda_aware_t {};
inline constexpr cuda_aware_t cuda_aware{};

namespace detail {

// Local is the policy for one rank's arrays.
template <class Local>
struct across_ranks {
  Local local;
  MPI_Comm communicator;
  bool cuda_aware;
  std::size_t most_merged = host::most_tiled_runs;
  std::size_t piece_bytes = mpi::usual_piece_bytes;
  mpi::report* times = nullptr;
};

template <class Local>
bool holds_on_all_ranks(const across_ranks<Local>& ranks, bool holds) {
  return mpi::holds_everywhere(ranks.communicator, holds);
}

inline namespace PSORT_COMPILER {

template <class Local, class Keys, class... Values>
class rank_work final : public mpi::local_work {
 public:
  using whole_sort = sort_operation<whole_array, Keys, Values...>;
  static constexpr bool on_device = runs_on_device<Local, whole_sort>;

  rank_work(const Local& local, const whole_sort& operation) : local_(local), operation_(operation) {}

  void await() const override {
    const call_context call{operation_.name, local_.where, {}, arguments_.given()};
    detail::await_device<whole_sort>(local_, call);
    if constexpr (Local::who == executor::portable || (on_device && falls_back<Local>))
      detail::backend_for<whole_sort>(local_, call).wait();
  }

  std::span<const argument> checked_arguments() override {
    arguments_.keep(detail::checked_arguments(operation_, on_device, sequence::row_major, source_length::any).view());
    return arguments_.given();
  }

  mpi::signatures describe() const override {
    const u64 value_types = detail::signature_of(1, type_signature<typename Values::element>()...);
    return {detail::key_types_signature(operation_.keys), detail::key_order_signature(operation_.keys),
            whole_sort::operands::has_list ? mpi::signatures::unknown : value_types};
  }

  std::unique_ptr<staging> make_staging([[maybe_unused]] const call_context& call,
                                        [[maybe_unused]] std::size_t device_bytes,
                                        [[maybe_unused]] std::size_t pinned_bytes) const override {
    if constexpr (on_device)
      return detail::backend_for<whole_sort>(local_, call).make_staging(device_bytes, pinned_bytes);
    return nullptr;
  }

  void sort(const raw_array* arrays, const memory_source& memory) const override {
    run(operation_.map(mpi::placed<false>{arrays}), arguments_.at(arrays, nullptr, {}), memory);
  }

  void merge(std::span<const u64> offsets, const raw_array* from, const raw_array* to,
             const memory_source& memory) const override {
    merge_of(offsets, operation_.map(mpi::placed<true>{to, from}), from, to, memory);
  }

  void merge_in_place([[maybe_unused]] std::span<const u64> offsets, [[maybe_unused]] const raw_array* arrays,
                      [[maybe_unused]] const memory_source& memory) const override {
    if constexpr (!on_device) merge_of(offsets, operation_.map(mpi::placed<false>{arrays}), nullptr, arrays, memory);
  }

  bool precedes([[maybe_unused]] const raw_array* a, [[maybe_unused]] std::size_t i,
                [[maybe_unused]] const raw_array* b, [[maybe_unused]] std::size_t j) const override {
    if constexpr (!on_device) {
      const auto both = operation_.keys.map([&]<class Array>(const Array& /*part*/) {
        return mpi::two_keys<typename Array::element>{{(a++)->address(i), (b++)->address(j)}};
      });
      return detail::precedes_at(both, 0, 1);
    }
    return false;
  }

  void find_bounds([[maybe_unused]] const raw_array* keys, [[maybe_unused]] const raw_array* probes,
                   [[maybe_unused]] std::span<u64> lower, [[maybe_unused]] std::span<u64> upper,
                   [[maybe_unused]] const memory_source& memory) const override {
    if constexpr (on_device) {
      search<false>(keys, probes, lower, memory);
      search<true>(keys, probes, upper, memory);
    }
  }

 private:
  template <bool Upper>
  void search(const raw_array* keys, const raw_array* probes, std::span<u64> bounds,
              const memory_source& memory) const {
    const auto keys_at = [&](const raw_array* parts) {
      return operation_.keys.map([&]<class Array>(const Array& /*part*/) {
        return mpi::typed<const typename Array::element, 1, Array::where>(*parts++);
      });
    };
    using read_keys = decltype(keys_at(keys));
    using positions = span<u64, 1, space::any>;
    const search_operation<Upper, read_keys, read_keys, positions> step{
        keys_at(keys), keys_at(probes), {bounds.data(), {bounds.size()}, {1}}};
    const argument_list arguments(step);
    call_context call{operation_.name, local_.where, memory, arguments.view()};
    call.where.asynchronous = true;  // The caller waits once for both searches.
    auto backend = detail::backend_for<whole_sort>(local_, call);
    detail::execute(backend, step);
  }

  template <class Placed, class... Others>
  void merge_of(std::span<const u64> offsets, const sort_operation<whole_array, Placed, Others...>& arrays,
                const raw_array* from, const raw_array* to, const memory_source& memory) const {
    using starts = span<const u64, 1, space::any>;
    const merged_runs<starts> runs{{offsets.data(), {offsets.size()}, {1}}, true};
    run(merge_operation<starts, Placed, Others...>{arrays.name, runs, arrays.keys, arrays.values},
        arguments_.at(to, from, raw_array_of(runs.offsets)), memory);
  }

  // The arrays are the caller's, which have been checked, or psort's own, which have no real address during a query.
  template <class Step>
  void run(const Step& step, std::span<const argument> arguments, const memory_source& memory) const {
    const call_context call{step.name, local_.where, memory, arguments};
    auto backend = detail::backend_for<whole_sort>(local_, call);
    if constexpr (Local::template has<flag::validated>) {
      if (memory.query == nullptr) return detail::execute_validated(backend, step, call);
    }
    detail::execute(backend, step);
  }

  const Local& local_;
  const whole_sort& operation_;
  mutable mpi::step_arguments arguments_;
};

template <class Local, class Keys, class... Values>
void run_across(const across_ranks<Local>& ranks, const memory_source& memory,
                const sort_operation<whole_array, Keys, Values...>& operation) {
  using operation_kind = sort_operation<whole_array, Keys, Values...>;
  operation.keys.apply([]<class... Parts>(const Parts&... /*parts*/) {
    static_assert((bitwise<typename Parts::key> && ...) && (bitwise<typename Values::element> && ...),
                  "psort: keys and values that cross ranks must be trivially copyable.");
  });
  if constexpr (check_call<Local, operation_kind>()) {
    using work_type = rank_work<Local, Keys, Values...>;
    work_type work(ranks.local, operation);
    if (memory.query != nullptr && answers_query(memory, mpi::scratch_for(work))) return;
    const bool has_own_memory = memory.has_scratch || memory.pool != nullptr || memory.allocator.exists();
    const memory_source& source = has_own_memory ? memory : ranks.local.memory;
    const mpi::sort_request wanted{operation.name,    ranks.communicator,   ranks.local.where, source,
                                   Keys::parts,       work_type::on_device, ranks.cuda_aware,  ranks.most_merged,
                                   ranks.piece_bytes, ranks.times};
    mpi::sort(wanted, work);
  }
}

}  // namespace PSORT_COMPILER

// `reference` takes its memory as it goes, so the ranks could not agree on it first. `seq` gives the same bits.
template <class Local>
auto with_known_memory(const Local& local) {
  if constexpr (Local::who == executor::reference) {
    return policy<executor::seq, 0, 1, flag::host_only | flag::host_instance>{local.where, local.memory};
  } else {
    return local;
  }
}

}  // namespace detail

// For sort and sort_by_key, called by all ranks. The ranks' arrays, end to end, come out sorted. Each keeps the
// number of elements that it had, or gets as many as the targets of its copy_into hold. `local` sorts and merges one
// rank's arrays.
template <class Local>
auto distributed(MPI_Comm communicator, const Local& local) {
  const auto own = detail::with_known_memory(detail::policy_of(local));
  using local_type = std::remove_const_t<decltype(own)>;
  using context = detail::across_ranks<local_type>;
  static_assert(!local_type::in_team && local_type::who != detail::executor::distributed,
                "psort: the local policy of distributed must be one for host code on one rank.");
  using result = detail::policy<detail::executor::distributed, 0, 1, detail::flag::host_only, context>;
  return result{{}, {}, context{own, communicator, false}};
}

template <class Local>
auto distributed(MPI_Comm communicator, const Local& local, cuda_aware_t /*tag*/) {
  auto policy = psort::distributed(communicator, local);
  policy.context.cuda_aware = true;
  return policy;
}

}  // namespace psort

#include <psort/base/epilogue.hpp>
