// Sorting across the ranks of an MPI communicator. Link psort::mpi.
#pragma once

#include <mpi.h>

#include <psort/base/prologue.hpp>
//
#include <cstddef>
#include <optional>
#include <psort/backends/mpi/global_sort.hpp>
#include <psort/psort.hpp>
#include <type_traits>

namespace psort {

// As the last argument of `distributed`: MPI is given device pointers, which it must be able to take.
struct cuda_aware_t {};
inline constexpr cuda_aware_t cuda_aware{};

namespace detail {

// Local is the policy for one rank's arrays.
template <class Local>
struct across_ranks {
  Local local;
  MPI_Comm communicator;
  bool cuda_aware;
  mpi::report* times = nullptr;
};

template <class Local>
bool holds_on_all_ranks(const across_ranks<Local>& ranks, bool holds) {
  return mpi::holds_everywhere(ranks.communicator, holds);
}

// The same order over dense host copies of the parts.
template <class Keys>
auto dense_copies(const Keys& keys, const raw_array* parts) {
  return keys.map([&]<class Array>(const Array& /*original*/) {
    using key = const typename Array::element;
    return span<key, 1, space::host>{reinterpret_cast<key*>((parts++)->data), {0}, {1}};
  });
}

inline namespace PSORT_COMPILER {

template <class Local, class Operation>
class rank_work final : public mpi::local_work {
 public:
  static constexpr bool on_device = runs_on_device<Local, Operation>;

  rank_work(const Local& local, const Operation& operation) : local_(local), operation_(operation) {}

  std::span<const argument> checked_arguments() override {
    await_stream(operation_.name, local_);
    sorting_.emplace(local_);
    if constexpr (Local::who == executor::portable || (on_device && falls_back<Local>))
      detail::backend_for<Operation>(local_, {}).wait();
    return listed_.emplace(detail::checked_arguments(operation_, on_device, sequence::row_major)).view();
  }

  std::size_t sort_bytes() const override {
    return psort::scratch_bytes(local_, [&](const auto& asking) { sort_with(asking); });
  }

  std::unique_ptr<staging> make_staging([[maybe_unused]] const call_context& call,
                                        [[maybe_unused]] std::size_t device_bytes,
                                        [[maybe_unused]] std::size_t pinned_bytes) const override {
    if constexpr (on_device)
      return detail::backend_for<Operation>(local_, call).make_staging(device_bytes, pinned_bytes);
    return nullptr;
  }

  void sort(scratch memory) const override {
    auto& policy = *sorting_;  // NOLINT(bugprone-unchecked-optional-access): the arguments are checked first
    policy.memory = {nullptr, true, memory};
    sort_with(policy);
  }

  bool precedes(const raw_array* parts, std::size_t i, std::size_t j) const override {
    return detail::precedes_at(detail::dense_copies(operation_.keys, parts), i, j);
  }

  bool has_built_in_order() const override { return decltype(Operation::keys)::built_in; }

 private:
  template <class Policy>
  void sort_with(const Policy& policy) const {
    detail::from_host(policy, operation_.map([](const auto& array) { return target_of(storage_of(array)); }));
  }

  const Local& local_;
  const Operation& operation_;
  // Copying a policy may allocate, so that happens in checked_arguments, where the ranks agree on errors.
  mutable std::optional<Local> sorting_;
  std::optional<argument_list<Operation>> listed_;
};

template <class Local, class Keys, class... Values>
void run_across(const across_ranks<Local>& ranks, const memory_source& memory,
                const sort_operation<whole_array, Keys, Values...>& operation) {
  using operation_kind = sort_operation<whole_array, Keys, Values...>;
  operation.keys.apply([]<class... Parts>(const Parts&... /*parts*/) {
    static_assert((bitwise<typename Parts::key> && ...) && (bitwise<typename Values::element> && ...),
                  "psort: keys and values that cross ranks must be trivially copyable.");
    static_assert(!(is_device_lambda<typename Parts::compare_type> || ...),
                  "psort: distributed compares on the host too; mark the __device__ lambda __host__ __device__.");
  });
  if constexpr (check_call<Local, operation_kind>()) {
    using work_type = rank_work<Local, operation_kind>;
    work_type work(ranks.local, operation);
    if (memory.query != nullptr && answers_query(memory, work.sort_bytes())) return;
    const bool has_own_memory = memory.has_scratch || memory.pool != nullptr;
    const memory_source& source = has_own_memory ? memory : ranks.local.memory;
    const mpi::sort_request wanted{operation.name, ranks.communicator,   ranks.local.where, source,
                                   Keys::parts,    work_type::on_device, ranks.cuda_aware,  ranks.times};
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

// For sort and sort_by_key, called by all ranks. Each keeps the number of elements that it had, and the ranks' arrays,
// end to end, come out sorted. `local` sorts one rank's arrays.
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
