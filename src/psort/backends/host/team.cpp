#include <atomic>
#include <exception>
#include <psort/backends/host/team.hpp>

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif
#endif

namespace psort::detail::host {
#ifdef _OPENMP
namespace {

// The child of a fork has none of its parent's threads. If those included OpenMP's, GNU OpenMP would wait for them
// forever, and it cannot be asked whether they did. A parent that has never had a second thread is safe.
bool had_threads = true;
bool has_lost_threads = false;

void note_threads() {
#if __has_include(<sys/single_threaded.h>)
  had_threads = __libc_single_threaded == 0;
#endif
}

[[maybe_unused]] const int watches_forks =
    pthread_atfork(note_threads, nullptr, [] { has_lost_threads |= had_threads; });

}  // namespace
#endif

int available_threads([[maybe_unused]] int wanted) {
#ifdef _OPENMP
  if (!has_lost_threads && omp_get_active_level() < omp_get_max_active_levels()) {
    return smaller(wanted > 0 ? wanted : omp_get_max_threads(), most_threads);
  }
#endif
  return 1;
}

// A worker's first task is the one of its number, so that it finds its share of the last region in its own cache.
void run_tasks([[maybe_unused]] int threads, [[maybe_unused]] int pool, std::size_t tasks, const void* work,
               void (*call)(const void*, std::size_t, int)) {
  std::atomic<std::size_t> drawn = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto serve = [&](int worker, std::size_t workers) {
    try {
      for (std::size_t task = worker; task < tasks && !failed; task = tasks > workers ? workers + drawn++ : tasks) {
        call(work, task, worker);
      }
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
#ifdef _OPENMP
#pragma omp parallel num_threads(pool)
  if (omp_get_thread_num() < threads) serve(omp_get_thread_num(), smaller(omp_get_num_threads(), threads));
#else
  serve(0, 1);
#endif
  if (failure) std::rethrow_exception(failure);
}

void run_steps(thread_team team, int steps, const void* work, void (*call)(const void*, int, std::size_t)) {
#ifdef _OPENMP
#pragma omp parallel num_threads(team.pool)
  for (int step = 0; step < steps; ++step) {
    if (step > 0) {
#pragma omp barrier
    }
    for (std::size_t part = omp_get_thread_num(); part < team.size(); part += omp_get_num_threads())
      call(work, step, part);
  }
#else
  for (int step = 0; step < steps; ++step) {
    for (std::size_t part = 0; part < team.size(); ++part) call(work, step, part);
  }
#endif
}

}  // namespace psort::detail::host
