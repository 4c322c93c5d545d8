// The threads of one call. Only the compiled library knows OpenMP, so the caller's file needs no flag for it.
#pragma once

#include <cstddef>
#include <psort/base/arithmetic.hpp>

namespace psort::detail::host {

// A thread is worth waking for a pass over least_share elements. In a sort of at least least_sorted_together elements,
// it is worth waking for least_sorted_share of them.
inline constexpr std::size_t least_share = 8192;
inline constexpr std::size_t least_sorted_share = 128;
inline constexpr std::size_t least_sorted_together = 1024;
inline constexpr int most_threads = 256;

// Returns `wanted`, or OpenMP's choice if that is 0. It returns 1 where OpenMP would not start more threads.
int available_threads(int wanted);

// Runs every task, even if fewer threads start. If a task throws, the first exception is thrown again here.
void run_tasks(int threads, int pool, std::size_t tasks, const void* work,
               void (*call)(const void* work, std::size_t task, int worker));

struct thread_team {
  int threads = 1;
  int pool = threads;  // Every region starts so many, since GNU OpenMP ends the threads that a region leaves out.

  constexpr std::size_t size() const { return static_cast<std::size_t>(threads); }

  thread_team sized_for(std::size_t elements, std::size_t share = least_share) const {
    return {static_cast<int>(smaller(larger(elements / share, 1), size())), pool};
  }

  thread_team sized_to_sort(std::size_t elements) const {
    return sized_for(elements < least_sorted_together ? 0 : elements, least_sorted_share);
  }

  // Returns where share number `part` starts, if the team divides `count` elements evenly.
  std::size_t start(std::size_t part, std::size_t count) const {
    return count / size() * part + smaller(count % size(), part);
  }

  // Calls `work(task, worker)`. No two tasks run on one worker, a number below `threads`, at once.
  template <class Work>
  void run(std::size_t tasks, const Work& work) const {
    if (threads == 1) {
      for (std::size_t task = 0; task < tasks; ++task) work(task, 0);
    } else {
      run_tasks(threads, pool, tasks, &work, [](const void* erased, std::size_t task, int worker) {
        (*static_cast<const Work*>(erased))(task, worker);
      });
    }
  }

  // Calls `work(first, last)` for even shares.
  template <class Work>
  void share(std::size_t count, const Work& work) const {
    if (threads == 1 || count < 2 * least_share) return work(std::size_t{0}, count);
    const thread_team few = sized_for(count);
    few.run(few.size(),
            [&](std::size_t part, int /*worker*/) { work(few.start(part, count), few.start(part + 1, count)); });
  }

  // Calls `body(i)` for each i below `count`. A share has its own copy of the body, which can stay in registers.
  template <class Body>
  void for_each(std::size_t count, const Body& body) const {
    share(count, [&](std::size_t first, std::size_t last) {
      // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
      for (const Body own = body; first < last; ++first) own(first);
    });
  }
};

// Calls `call(work, step, part)` for each thread of the team, with a barrier between two steps. `call` must not throw.
void run_steps(thread_team team, int steps, const void* work,
               void (*call)(const void* work, int step, std::size_t part));

// Runs several steps in one parallel region, since a barrier costs a third of what a region does.
template <class... Steps>
void in_steps(thread_team team, const Steps&... steps) {
  if (team.threads == 1) return (steps(0), ...);
  const auto work = [&](int step, std::size_t part) { ((step-- == 0 ? steps(part) : void()), ...); };
  run_steps(team, sizeof...(Steps), &work, [](const void* erased, int step, std::size_t part) {
    (*static_cast<decltype(&work)>(erased))(step, part);
  });
}

}  // namespace psort::detail::host
