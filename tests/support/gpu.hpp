// Device memory and streams for the tests.
#pragma once

#include <memory>
#include <psort/span.hpp>
#include <stdexcept>
#include <vector>

#include "../../examples/cuda_or_hip.hpp"
#include "support/skip.hpp"

namespace test {

inline bool has_gpu() {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) == cudaSuccess && devices > 0) return true;
  skip("no GPU");
  return false;
}

inline void must(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

inline std::size_t free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  must(cudaMemGetInfo(&free, &total));
  return free;
}

template <class T>
class device_array {
 public:
  explicit device_array(std::size_t size) : size_(size) {
    void* memory = nullptr;
    must(cudaMalloc(&memory, size * sizeof(T) + 1));
    memory_.reset(memory, cudaFree);
  }
  explicit device_array(const std::vector<T>& values) : device_array(values.size()) { write(values); }

  T* data() const { return static_cast<T*>(memory_.get()); }
  psort::device_span<T> span() const { return {data(), size_}; }

  // A copy from pageable memory may still be under way when cudaMemcpy returns.
  void write(const std::vector<T>& values) const {
    must(cudaMemcpy(data(), values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
    must(cudaStreamSynchronize(cudaStreamLegacy));
  }

  std::vector<T> read() const {
    std::vector<T> values(size_);
    must(cudaMemcpy(values.data(), data(), size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  std::size_t size_;
  std::shared_ptr<void> memory_;
};

using owned_stream = std::shared_ptr<std::remove_pointer_t<cudaStream_t>>;

// Does not wait for the default stream, nor it for this.
inline owned_stream make_stream() {
  cudaStream_t stream = nullptr;
  must(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

// Captures `call` on the stream, and returns a function that replays it.
template <class Call>
auto capture(cudaStream_t stream, const Call& call) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  must(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  call();
  must(cudaStreamEndCapture(stream, &graph));
  must(cudaGraphInstantiate(&executable, graph, 0));
  must(cudaGraphDestroy(graph));
  return [stream, owned = std::shared_ptr<std::remove_pointer_t<cudaGraphExec_t>>(executable, cudaGraphExecDestroy)] {
    must(cudaGraphLaunch(owned.get(), stream));
  };
}

// Runs a backend's `call(views...)` on device copies of the arrays, and brings the results back.
template <class Call, class... Arrays>
void on_device_copies(Call call, Arrays&... arrays) {
  [&](const auto&... copies) {
    call(arrays.template in<psort::detail::space::device>(copies.data())...);
    must(cudaDeviceSynchronize());
    ((arrays.storage = copies.read()), ...);
  }(device_array<std::byte>(arrays.storage)...);
}

}  // namespace test
