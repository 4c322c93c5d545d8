// A stable sort across ranks, after which every rank has as many elements as before. It has these steps:
//
// 1. Each rank checks its arguments and takes all its memory, and the ranks compare their shapes.
// 2. Each rank copies the source of each copy_into to its target, and sorts its own elements.
// 3. The ranks search for exact splitters (splitters.hpp).
// 4. They exchange the elements, each of which is sent at most once.
// 5. Each rank merges the runs that it has received.
//
// Whatever can fail for lack of memory or for a bad argument is in the first step, and the ranks agree that it has not
// failed before any of them touches its data.
#include <algorithm>
#include <psort/backends/mpi/global_sort.hpp>
#include <psort/base/flat_view.hpp>
#include <psort/error.hpp>
#include <psort/operations/arguments.hpp>
#include <utility>

#include "buffers.hpp"
#include "ranks.hpp"
#include "splitters.hpp"

namespace psort::detail::mpi {
namespace {

constexpr std::size_t longest_message = 1 << 30;  // MPI counts in int.

// What must be the same on all ranks. A rank without elements may have values of any shape.
struct description {
  u64 length;
  u64 keys;
  u64 values;
};

class global_sort {
 public:
  global_sort(const sort_request& wanted, local_work& local, ranks& all)
      : local_(local),
        all_(all),
        arguments_(local.checked_arguments()),
        parts_(static_cast<std::size_t>(wanted.parts)),
        length_(arguments_[0].array.extent[0]),
        memory_(wanted, local, arguments_, splitter_search::probes(all)),
        search_(all, sum_of_rows(parts_)),
        described_(all.count()),
        starts_(all.count() + 1),
        sent_(all.count()),
        received_(all.count()) {
    requests_.reserve(2 *
                      (all.count() * arguments_.size() + length_ * sum_of_rows(arguments_.size()) / longest_message));
  }

  void compare_arguments() {
    description own{length_, 0, 0};
    for (const argument& item : arguments_) {
      u64& hash = is_key(item.purpose) ? own.keys : own.values;
      for (const std::size_t size : {item.array.element_bytes, item.array.extent[1], item.array.extent[2]})
        hash = scramble(hash + size);
    }
    all_.check(MPI_Allgather(&own, 3, MPI_UINT64_T, described_.data(), 3, MPI_UINT64_T, all_.communicator()));
    for (std::size_t r = 0; r < all_.count(); ++r) starts_[r + 1] = starts_[r] + described_[r].length;
    all_.attempt([&] {
      for (std::size_t r = 0; r < all_.count(); ++r) {
        const description& other = described_[r];
        if (other.keys == own.keys && (other.values == own.values || other.length == 0 || length_ == 0)) continue;
        throw_error(all_.operation(), "the %s of rank %zu differ from those of rank %zu in number, type or shape",
                    other.keys == own.keys ? "values" : "keys", all_.own(), r);
      }
      for (const argument& item : arguments_) {
        if (item.purpose == role::indices && starts_.back() > 0)
          check_holds(all_.operation(), item, starts_.back() - 1);
      }
    });
    all_.agree();
  }

  void sort_locally() {
    all_.attempt([&] {
      for (std::size_t a = 0; a < arguments_.size(); ++a) {
        if (arguments_[a].purpose == role::indices) number(a);
        if (arguments_[a].source.exists()) memory_.copy(arguments_[a].source, arguments_[a].array);
      }
      memory_.wait();
      local_.sort(memory_.for_sorts);
      for (std::size_t a = 0; a < arguments_.size(); ++a) memory_.copy(arguments_[a].array, memory_.outgoing[a]);
      for (std::size_t a = 0; a < parts_; ++a) memory_.copy(memory_.outgoing[a], memory_.on_host[a]);
      memory_.wait();
    });
    all_.agree();
  }

  int search() { return search_.run(starts_, std::span(memory_.on_host).first(parts_), local_); }

  // A comparator that is no strict weak order leaves each rank with its own elements. Built-in keys have an order, so
  // there the ranks have asked for different ones.
  bool has_cuts() {
    if (search_.found()) return true;
    all_.attempt([&] {
      if (local_.has_built_in_order())
        throw_error(all_.operation(), "the order of the keys is not the same on all ranks");
    });
    all_.agree();
    return false;
  }

  void exchange() {
    const std::span<const u64> cuts = search_.cuts();
    for (std::size_t r = 0; r < all_.count(); ++r) sent_[r] = cuts[r + 1] - cuts[r];
    all_.check(MPI_Alltoall(sent_.data(), 1, MPI_UINT64_T, received_.data(), 1, MPI_UINT64_T, all_.communicator()));
    PSORT_ASSERT(cuts.front() == 0 && cuts.back() == length_);
    for (std::size_t a = 0; a < arguments_.size(); ++a) {
      u64 place = 0;
      for (std::size_t r = 0; r < all_.count(); place += received_[r++]) {
        const raw_array target = memory_.incoming[a].slice(place, received_[r]);
        if (r != all_.own()) post(MPI_Irecv, target, r);
        if (r == all_.own()) all_.attempt([&] { memory_.copy(memory_.outgoing[a].slice(cuts[r], sent_[r]), target); });
      }
    }
    for (std::size_t a = 0; a < arguments_.size(); ++a) {
      // Each rank starts with its neighbour, so that not all send to one at once.
      for (std::size_t step = 1; step < all_.count(); ++step) {
        const std::size_t r = (all_.own() + step) % all_.count();
        post(MPI_Isend, memory_.outgoing[a].slice(cuts[r], sent_[r]), r);
      }
    }
    all_.check(MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE));
  }

  // The runs arrive in the order of their ranks, so a stable sort merges them. A radix sort takes no longer than a
  // merge of many runs would, and the merge sort copies where it finds order.
  void merge() {
    all_.attempt([&] {
      for (std::size_t a = 0; a < arguments_.size(); ++a) memory_.copy(memory_.incoming[a], arguments_[a].array);
      memory_.wait();
      if (std::ranges::max(received_) < length_) local_.sort(memory_.for_sorts);
      memory_.wait();
    });
    all_.agree();
  }

 private:
  std::size_t sum_of_rows(std::size_t arrays) const {
    std::size_t bytes = 0;
    for (const argument& item : arguments_.first(arrays)) bytes += row_bytes(item.array);
    return bytes;
  }

  void number(std::size_t a) const {
    const raw_array& staged = memory_.on_host[a];
    const integer_view indices{flat_view_of(staged, false), static_cast<int>(staged.element_bytes)};
    for (u64 i = 0; i < length_; ++i) indices.store(i, starts_[all_.own()] + i);
    memory_.copy(staged, arguments_[a].array);
  }

  // Messages between two ranks arrive in the order in which they were posted.
  template <class Start>
  void post(Start start, const raw_array& rows, std::size_t rank) {
    const std::size_t bytes = rows.extent[0] * row_bytes(rows);
    for (std::size_t first = 0; first < bytes; first += longest_message) {
      all_.check(start(rows.data + first, static_cast<int>(smaller(bytes - first, longest_message)), MPI_BYTE,
                       static_cast<int>(rank), 0, all_.communicator(), &requests_.emplace_back()));
    }
  }

  const local_work& local_;
  ranks& all_;
  std::span<const argument> arguments_;
  std::size_t parts_;
  u64 length_;
  buffers memory_;
  splitter_search search_;
  std::vector<description> described_;
  std::vector<u64> starts_;
  std::vector<u64> sent_;
  std::vector<u64> received_;
  std::vector<MPI_Request> requests_;
};

}  // namespace

bool holds_everywhere(MPI_Comm communicator, bool holds) {
  const ranks all("distributed", communicator);
  all.check(MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_CXX_BOOL, MPI_LAND, all.communicator()));
  return holds;
}

void sort(const sort_request& wanted, local_work& local) {
  ranks all(wanted.operation, wanted.communicator);
  double last = MPI_Wtime();
  const auto lap = [&] {
    const double start = std::exchange(last, MPI_Wtime());
    return last - start;
  };
  report times;
  std::optional<global_sort> steps;
  all.attempt([&] { steps.emplace(wanted, local, all); });
  all.agree();
  if (!steps) return;  // `agree` has thrown.
  steps->compare_arguments();
  times.prepare = lap();
  steps->sort_locally();
  times.local_sort = lap();
  times.rounds = steps->search();
  times.search = lap();
  if (steps->has_cuts()) {
    steps->exchange();
    times.exchange = lap();
    steps->merge();
    times.merge = lap();
  }
  if (wanted.times != nullptr) *wanted.times = times;
}

}  // namespace psort::detail::mpi
