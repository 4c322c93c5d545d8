// Orders that the device cannot call. nvcc only warns about such a call in a __host__ __device__ function, and then
// leaves it out, so psort must make it from a __device__ one. device_check.cmake builds each case on its own.
#define PSORT_NO_VENDOR_IN_KERNELS
#include <complex>
#include <psort/psort.hpp>

struct host_ordered {
  int rank;
  constexpr bool operator<(const host_ordered& other) const { return rank < other.rank; }
};

struct host_less {
  constexpr bool operator()(int a, int b) const { return a < b; }
};

struct host_sum {
  template <class T>
  constexpr T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

#if CASE == 1
void misuse(psort::device_span<host_ordered> keys) { psort::sort(psort::par_device, keys); }
#elif CASE == 2
void misuse(psort::device_span<int> keys) { psort::sort(psort::par_device, psort::ordered_by(keys, host_less{})); }
#elif CASE == 3
__global__ void misuse(psort::device_span<host_ordered> keys) { psort::sort(psort::warp, keys); }
#elif CASE == 4
void misuse(psort::device_span<int> keys) { psort::reduce_by_key(psort::par_device, keys, keys, host_sum{}); }
#elif CASE == 5
void misuse(psort::device_span<int> keys, psort::device_span<std::complex<double>> values) {
  psort::reduce_by_key(psort::par_device, keys, values, host_sum{});
}
#endif
