#include <atomic>
#include <exception>
#include <psort/backends/host/team.hpp>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace psort::detail::host {

int available_threads([[maybe_unused]] int wanted) {
#ifdef _OPENMP
  if (omp_get_active_level() < omp_get_max_active_levels()) {
    return smaller(wanted > 0 ? wanted : omp_get_max_threads(), most_threads);
  }
#endif
  return 1;
}

void run_tasks([[maybe_unused]] int threads, std::size_t tasks, const void* work,
               void (*call)(const void*, std::size_t, int)) {
  std::atomic<std::size_t> next_task = 0;
  std::atomic<int> next_worker = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
#ifdef _OPENMP
#pragma omp parallel num_threads(threads)
#endif
  try {
    const int worker = next_worker++;
    for (std::size_t task = next_task++; task < tasks && !failed; task = next_task++) call(work, task, worker);
  } catch (...) {
    if (!failed.exchange(true)) failure = std::current_exception();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace psort::detail::host
