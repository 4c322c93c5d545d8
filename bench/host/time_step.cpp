// Time steps on the host (H7): particles go by cell into a second set of arrays.
#include <atomic>
#include <memory>
#include <numeric>
#include <psort/psort.hpp>

#include "host/median.hpp"
#include "host/rows.hpp"
#include "scene.hpp"

namespace bench {
namespace {

constexpr std::size_t doubles = 8;

struct particles {
  scene about;
  std::size_t count = about.count;
  std::size_t pitch = count + 8;  // Arrays that lie a power of two apart would share the sets of the cache.
  std::vector<u32> cells = std::vector<u32>(count), next_cells = cells, order = cells, slots = cells;
  std::vector<u32> starts = std::vector<u32>(about.cells() + 1);
  std::vector<double> values = std::vector<double>(doubles * pitch), next = values;

  void create() {
#pragma omp parallel for
    for (std::size_t i = 0; i < count; ++i) next_cells[i] = about.key<u32>(i, 0);
    psort::argsort(psort::par_host, next_cells, order);
#pragma omp parallel for
    for (std::size_t i = 0; i < count; ++i) cells[i] = about.key<u32>(order[i], about.sigma);
    std::iota(values.begin(), values.end(), 0.0);
  }

  // Whether each cell has its own particles, whole and once each.
  bool is_binned(bool stably) const {
    std::vector<bool> seen(count);
    bool right = starts.front() == 0 && starts.back() == count;
    for (u32 cell = 0; cell < about.cells(); ++cell) {
      for (std::size_t i = starts[cell]; right && i < starts[cell + 1]; ++i) {
        const auto source = static_cast<std::size_t>(next[i]);
        right = cells[source] == cell && !seen[source] && (!stably || i == starts[cell] || next[i - 1] < next[i]);
        seen[source] = true;
        for (std::size_t a = 0; a < doubles; ++a) right = right && next[a * pitch + i] == values[a * pitch + source];
      }
    }
    return right;
  }

  void count_by_atomics() {
#pragma omp parallel for
    for (u32& start : starts) start = 0;
#pragma omp parallel for
    for (std::size_t i = 0; i < count; ++i)
      slots[i] = std::atomic_ref(starts[cells[i]]).fetch_add(1, std::memory_order_relaxed);
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
#pragma omp parallel for
    for (std::size_t i = 0; i < count; ++i) order[starts[cells[i]] + slots[i]] = static_cast<u32>(i);
  }

  // So many arrays at a time.
  template <std::size_t Together>
  void gather() {
#pragma omp parallel
    for (std::size_t first = 0; first < doubles; first += Together) {
#pragma omp for nowait
      for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t a = first; a < first + Together; ++a) next[a * pitch + i] = values[a * pitch + order[i]];
      }
    }
  }

  void by_psort() {
    psort::view_list arrays;
    for (std::size_t a = 0; a < doubles; ++a)
      arrays.push_back(
          psort::copy_into(psort::host_span(&values[a * pitch], count), psort::host_span(&next[a * pitch], count)));
    psort::bin_by_key(psort::par_host, starts, psort::copy_into(cells, next_cells), arrays);
  }

  void copy() {
#pragma omp parallel for
    for (std::size_t i = 0; i < values.size(); ++i) next[i] = values[i];
  }
};

std::vector<host_contender> contenders(const scene& about) {
  const auto all = std::make_shared<particles>(particles{about});
  all->create();
  const auto timed = [all](const auto& run, bool stably) {
    return [=] {
      std::ranges::fill(all->next, 0);
      const double time = median_of([] {}, run);
      return host_timing{time, all->is_binned(stably)};
    };
  };
  return {{"atomics", true, timed([all] { all->count_by_atomics(), all->gather<1>(); }, false)},
          {"atomics_rows", true, timed([all] { all->count_by_atomics(), all->gather<doubles>(); }, false)},
          {"copy", false, [all] { return host_timing{median_of([] {}, [&] { all->copy(); }), true}; }},
          {"psort", false, timed([all] { all->by_psort(); }, true)}};
}

}  // namespace

void add_time_steps(std::vector<host_row>& rows) {
  for (const auto& [count, side] : {std::pair{100'000U, 18U}, {1'000'000, 40}, {1 << 22, 40}, {1 << 24, 128}}) {
    for (const auto& [name, sigma] : {std::pair{"cold", 0.02}, {"warm", 0.3}, {"shuffled", 1e6}}) {
      rows.push_back({std::string("H7/") + name + "/" + std::to_string(count),
                      [about = scene{count, side, sigma}] { return contenders(about); }});
    }
  }
}

}  // namespace bench
