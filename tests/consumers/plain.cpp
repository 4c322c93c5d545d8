#include <cstdio>
#include <psort/psort.hpp>
#include <vector>

static_assert(PSORT_VERSION >= 300);

#if EXPECTS_CUDA && !defined(PSORT_HAS_CUDA)
#error "the installed headers do not say that psort has CUDA"
#endif

namespace {

constexpr int particles = 3000000;
constexpr int cells = 50000;

// A time step, after which one particle in twenty is in the next cell. The arrays have room for all.
template <class Span>
bool bins_particles(int* cell, int* starts, double* name, const Span& span) {
  for (int i = 0; i < particles; ++i) {
    cell[i] = (i / (particles / cells) + (i % 20 == 0 ? 1 : 0)) % cells;
    name[i] = static_cast<double>(cell[i]) * particles + i;
  }
  psort::bin_by_key(psort::par, span(starts, cells + 1), span(cell, particles), span(name, particles));
  for (int i = 0; i < particles; ++i) {
    if (static_cast<long long>(name[i]) / particles != cell[i] || (i > 0 && name[i] <= name[i - 1]) ||
        i < starts[cell[i]] || i >= starts[cell[i] + 1])
      return false;
  }
  return true;
}

#ifdef __CUDACC__
bool bins_on_device() {
  void* memory = nullptr;
  if (cudaMallocManaged(&memory, particles * (sizeof(double) + 2 * sizeof(int))) != cudaSuccess) {
    std::puts("consumer: the time step on the device: skipped, without a GPU");
    return true;
  }
  auto* name = static_cast<double*>(memory);
  auto* cell = reinterpret_cast<int*>(name + particles);
  return bins_particles(cell, cell + particles, name,
                        [](auto* data, int count) { return psort::device_span(data, count); });
}
#endif

}  // namespace

#ifdef PSORT_HAS_CUDA
// Never called, but it makes the program link the compiled kernels.
void sort_on_device(float* keys, int* values, int count) {
  psort::sort_by_key(psort::par_device, psort::device_span(keys, count), psort::device_span(values, count));
}
#endif

int main() try {
#ifdef __CUDACC__
  if (!bins_on_device()) return 1;
#endif
  std::vector<int> cell(particles);
  std::vector<int> starts(cells + 1);
  std::vector<double> name(particles);
  const auto span = [](auto* data, int count) { return psort::host_span(data, count); };
  return bins_particles(cell.data(), starts.data(), name.data(), span) ? 0 : 1;
} catch (...) {
  return 1;
}
