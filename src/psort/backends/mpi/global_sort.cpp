// A stable sort across ranks, after which every rank has as many elements as its targets hold. It has these steps:
//
// 1. Each rank checks its arguments and takes all its memory, and the ranks compare their arguments (shares.hpp).
// 2. Each rank sorts its own elements, or a copy of them if they are the source of a copy_into.
// 3. The ranks search for exact splitters (splitters.hpp).
// 4. They exchange the elements, each of which is sent at most once (exchange.hpp).
// 5. Each rank merges the runs that it has received with the one that it kept. They lie in the order of their ranks, so
//    a stable merge keeps ties in order. If it kept nearly all, it merges in place. Very many runs are sorted instead.
//
// Whatever can fail for lack of memory or for a bad argument is in the first step, and the ranks agree that it has not
// failed before any of them touches its data.
#include <algorithm>
#include <chrono>
#include <numeric>
#include <optional>
#include <psort/backends/host/merge/task.hpp>
#include <psort/backends/mpi/buffers.hpp>
#include <psort/backends/mpi/exchange.hpp>
#include <psort/backends/mpi/global_sort.hpp>
#include <psort/backends/mpi/ranks.hpp>
#include <psort/backends/mpi/shares.hpp>
#include <psort/backends/mpi/splitters.hpp>
#include <psort/base/dense.hpp>
#include <psort/error.hpp>
#include <utility>

namespace psort::detail::mpi {
namespace {

raw_array rows_of(const raw_array& array, range rows) { return array.slice(rows.first, rows.size()); }

raw_array array_of(std::span<u64> numbers) {
  return raw_array_of(span<u64, 1, space::any>{numbers.data(), {numbers.size()}, {1}});
}

class global_sort {
 public:
  global_sort(const sort_request& wanted, local_work& local, ranks& all)
      : local_(local),
        all_(all),
        arguments_(local.checked_arguments()),
        parts_(static_cast<std::size_t>(wanted.parts)),
        on_device_(wanted.on_device),
        length_before_(input_of(arguments_[0]).extent[0]),
        length_after_(arguments_[0].array.extent[0]),
        shares_(all, arguments_),
        memory_(wanted, local, arguments_, all.count(), splitter_search::probe_count(all)),
        search_(all, parts_, sum_of_rows(parts_)),
        exchange_(all, memory_, on_device_ && !wanted.cuda_aware, wanted.piece_bytes),
        cuts_(all.count() + 1),
        sent_(all.count()),
        starts_(all.count() + 1) {}

  void compare_arguments() { shares_.agree(local_.describe()); }

  void sort_locally() {
    all_.attempt([&] {
      for (std::size_t a = 0; a < arguments_.size(); ++a) {
        if (arguments_[a].purpose == role::indices) number(a);
        if (arguments_[a].source.exists()) memory_.copy(arguments_[a].source, memory_.sorted[a]);
      }
      memory_.wait();
      local_.sort(memory_.sorted.data(), memory_.for_sort);
      memory_.wait();
    });
    all_.agree();
  }

  // Returns the number of rounds.
  int find_cuts() {
    const int rounds = search_.run(shares_.after(), memory_, local_);
    if (!search_.found()) {
      throw_error(all_.operation(),
                  "the keys have no order that all ranks agree on: a function or a comparator differs between them, or "
                  "is no strict weak order");
    }
    std::ranges::copy(search_.cuts(), cuts_.begin());
    PSORT_ASSERT(cuts_.front() == 0 && cuts_.back() == length_before_);
    return rounds;
  }

  // Returns how many elements have left this rank.
  u64 send() {
    for (std::size_t r = 0; r < all_.count(); ++r) sent_[r] = sent_to(r).size();
    all_.check(MPI_Alltoall(sent_.data(), 1, MPI_UINT64_T, &starts_[1], 1, MPI_UINT64_T, all_.communicator()));
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    PSORT_ASSERT(starts_.back() == length_after_);
    all_.attempt([&] {
      overhang_ = find_overhang();  // The comparator may throw, which loses nothing yet.
      for (std::size_t a = 0; a < arguments_.size(); ++a)
        copy_others(memory_.sorted[a], memory_.outgoing[a], sent_to(all_.own()));
      memory_.wait();
    });
    all_.agree();

    exchange_.run(cuts_, starts_);
    return length_before_ - sent_[all_.own()];
  }

  void merge() {
    all_.attempt([&] {
      if (!list_runs()) {
        collect_runs(memory_.runs);
        copy_runs_to_targets();
        local_.sort(memory_.targets.data(), memory_.for_targets);
      } else if (arrived() == 0) {
        collect_runs(memory_.targets);
      } else if (can_insert(arrived())) {
        merge_in_place();
      } else {
        collect_runs(memory_.runs);
        merge_into_targets();
      }
      memory_.wait();
    });
    all_.agree();
  }

 private:
  range sent_to(std::size_t rank) const { return {cuts_[rank], cuts_[rank + 1]}; }
  range run_of(std::size_t rank) const { return {starts_[rank], starts_[rank + 1]}; }
  u64 arrived() const { return length_after_ - run_of(all_.own()).size(); }

  bool can_insert(u64 count) const {
    return !on_device_ && std::ranges::all_of(memory_.targets, is_row_major) &&
           count <= host::most_inserted(length_after_);
  }

  std::size_t sum_of_rows(std::size_t arrays) const {
    std::size_t bytes = 0;
    for (const argument& item : arguments_.first(arrays)) bytes += row_bytes(item.array);
    return bytes;
  }

  // On a device, the numbers go through a piece of pinned memory.
  void number(std::size_t a) const {
    const raw_array& order = memory_.sorted[a];
    const u64 most = on_device_ ? memory_.pieces[0].size() / order.element_bytes : length_before_;
    for (u64 first = 0; first < length_before_; first += most) {
      const raw_array part = order.slice(first, smaller(most, length_before_ - first));
      const integer_view numbers = on_device_
                                       ? dense_integers(memory_.pieces[0].data(), part.element_bytes)
                                       : integer_view{flat_view_of(part, false), static_cast<int>(part.element_bytes)};
      for (u64 i = 0; i < part.extent[0]; ++i) numbers.store(i, shares_.before()[all_.own()] + first + i);
      if (on_device_) memory_.copy(numbers.place.as_array(part.extent[0], part.element_bytes), part);
      memory_.wait();
    }
  }

  // Copies all rows but those that this rank keeps.
  void copy_others(const raw_array& from, const raw_array& to, range kept) const {
    for (const range rows : {range{0, kept.first}, range{kept.last, from.extent[0]}})
      memory_.copy(rows_of(from, rows), rows_of(to, rows));
  }

  // The kept run goes first, since it may lie where the others will.
  void collect_runs(std::span<const raw_array> arrays) const {
    const range kept = run_of(all_.own());
    for (std::size_t a = 0; a < arguments_.size(); ++a) {
      memory_.copy(rows_of(memory_.sorted[a], sent_to(all_.own())), rows_of(arrays[a], kept));
      copy_others(memory_.runs[a], arrays[a], kept);
    }
  }

  // Writes the offsets for a merge, and returns false if there are too many runs for one.
  bool list_runs() const {
    const std::span<u64> offsets = memory_.offsets;
    std::ranges::fill(offsets, length_after_);
    std::size_t count = 0;
    for (std::size_t r = 0; r < all_.count(); ++r) {
      if (run_of(r).size() == 0) continue;
      if (count + 1 == offsets.size()) return false;
      offsets[count++] = run_of(r).first;
    }
    return true;
  }

  // The kept run seldom lies exactly at its place among the runs. To spare the rest of it a move, the end that hangs
  // over can go to the other side, as a run of its own. That is stable unless it ties with the rest. Returns that end,
  // or nothing.
  range find_overhang() const {
    const range now = sent_to(all_.own());
    const range place = run_of(all_.own());
    const bool is_front = now.first < place.first;
    const range end = is_front ? range{now.first, place.first} : range{place.last, now.last};
    if (end.size() == 0 || memory_.sorted[0].data != memory_.targets[0].data || !can_insert(arrived() + end.size()))
      return {};
    std::size_t runs = 1;
    for (std::size_t r = 0; r < all_.count(); ++r) runs += run_of(r).size() > 0 ? 1 : 0;
    if (runs >= memory_.offsets_in_place.size()) return {};
    const u64 cut = is_front ? end.last : end.first;
    return local_.precedes(memory_.sorted.data(), cut - 1, memory_.sorted.data(), cut) ? end : range{};
  }

  void merge_in_place() const {
    u64 joint = length_after_;  // Between the overhang and the rest of the kept run.
    if (overhang_.size() == 0) {
      collect_runs(memory_.targets);
    } else {
      const range now = sent_to(all_.own());
      const range place = run_of(all_.own());
      const bool is_front = now.first < place.first;
      joint = is_front ? now.last : now.first;
      for (std::size_t a = 0; a < arguments_.size(); ++a) {
        const raw_array& array = memory_.targets[a];
        memory_.copy(rows_of(array, overhang_), array.slice(is_front ? joint : place.first, overhang_.size()));
        copy_others(memory_.runs[a], array, place);
      }
    }
    const std::span<u64> offsets = memory_.offsets_in_place;
    std::ranges::merge(memory_.offsets.first(offsets.size() - 1), std::span(&joint, 1), offsets.begin());
    local_.merge_in_place(offsets, memory_.targets.data(), memory_.for_targets);
  }

  void copy_runs_to_targets() const {
    for (std::size_t a = 0; a < arguments_.size(); ++a) memory_.copy(memory_.runs[a], memory_.targets[a]);
    memory_.wait();
  }

  void merge_into_targets() const {
    memory_.copy(array_of(memory_.offsets), array_of(memory_.offsets_for_merge));
    memory_.wait();
    try {
      local_.merge(memory_.offsets_for_merge, memory_.runs.data(), memory_.targets.data(), memory_.for_merge);
    } catch (...) {
      // The elements are nowhere else, and a comparator that throws must not lose them.
      copy_runs_to_targets();
      throw;
    }
  }

  const local_work& local_;
  ranks& all_;
  std::span<const argument> arguments_;
  std::size_t parts_;
  bool on_device_;
  u64 length_before_;
  u64 length_after_;
  shares shares_;
  buffers memory_;
  splitter_search search_;
  exchange exchange_;
  std::vector<u64> cuts_;
  std::vector<u64> sent_;
  std::vector<u64> starts_;  // Of the run from each rank.
  range overhang_{};
};

}  // namespace

std::size_t scratch_for(local_work& local) {
  const std::span<const argument> arguments = local.checked_arguments();
  std::vector<raw_array> sorted(arguments.size());
  arena sizing;
  lay_out_sorted(sizing, arguments, sorted);
  std::size_t bytes = 0;
  local.sort(sorted.data(), {.query = &bytes});
  return bytes;
}

bool holds_everywhere(MPI_Comm communicator, bool holds) {
  return ranks("distributed", communicator).meet(errand::question, holds);
}

void sort(const sort_request& wanted, local_work& local) {
  using clock = std::chrono::steady_clock;
  auto last = clock::now();
  const auto lap = [&] {
    const auto start = std::exchange(last, clock::now());
    return std::chrono::duration<double>(last - start).count();
  };
  ranks all(wanted.operation, wanted.communicator);
  std::optional<global_sort> steps;
  bool is_ready = false;
  all.attempt([&] {
    if (wanted.on_device && wanted.cuda_aware) require_device_support(wanted.operation);
    steps.emplace(wanted, local, all);
    local.await();
    is_ready = true;
  });
  if (!all.meet(errand::sort, is_ready)) all.agree();
  if (!steps) return;  // `agree` has thrown.
  steps->compare_arguments();
  report times;
  times.prepare = lap();
  steps->sort_locally();
  times.local_sort = lap();
  times.rounds = steps->find_cuts();
  times.search = lap();
  times.sent = steps->send();
  times.exchange = lap();
  steps->merge();
  times.merge = lap();
  if (wanted.times != nullptr) *wanted.times = times;
}

}  // namespace psort::detail::mpi
