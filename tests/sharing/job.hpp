// A sort, a segmented sort, a fold, a selection and a binning on one stream, with the reference's results.
#pragma once

#include <cstdint>
#include <psort/psort.hpp>
#include <random>

#include "support/gpu.hpp"

namespace test {

// Once it is made, it touches only the stream that it is given.
class job {
 public:
  explicit job(int count) : count_(count), given_(input_of(count)), data_(given_.read()), expected_(given_.read()) {
    call(psort::reference, [&](int first, int length) { return psort::host_span(&expected_[first], length); });
    void* memory = nullptr;
    must(cudaMallocHost(&memory, bytes()));
    result_.reset(static_cast<int*>(memory), cudaFreeHost);
  }

  void restore(cudaStream_t stream) const {
    must(cudaMemcpyAsync(data_.data(), given_.data(), bytes(), cudaMemcpyDefault, stream));
  }

  template <class Policy>
  void run(const Policy& policy) const {
    call(policy, [&](int first, int length) { return psort::device_span(data_.data() + first, length); });
  }

  bool is_right(cudaStream_t stream) const {
    must(cudaMemcpyAsync(result_.get(), data_.data(), bytes(), cudaMemcpyDefault, stream));
    must(cudaStreamSynchronize(stream));
    const int* result = result_.get();
    const auto agrees = [&](int first, int length) {
      return std::equal(result + first, result + first + length, &expected_[first]);
    };
    // A fold leaves what lies past its count unspecified.
    return agrees(0, 6 * count_) && agrees(6 * count_, bins) && agrees(7 * count_, bins) && agrees(8 * count_, small);
  }

 private:
  static constexpr int bins = 1000;
  static constexpr int small = 4 * bins;  // The offsets, the starts, the selection and the count.

  std::size_t bytes() const { return (std::size_t{8} * count_ + small) * sizeof(int); }

  static std::vector<int> input_of(int count) {
    std::mt19937 random(count);  // NOLINT(bugprone-random-generator-seed): the same input on every run
    std::vector<int> all(8 * count + small);
    for (int i = 0; i < 8 * count; ++i) all[i] = static_cast<int>(random() >> 1) % (i < 3 * count ? INT32_MAX : bins);
    // The bins are nearly in order.
    for (int i = 0; i < count; ++i) all[3 * count + i] = i % 20 == 0 ? all[3 * count + i] : i / (count / bins + 1);
    for (int s = 0; s <= 10; ++s) all[8 * count + s] = count >> (20 - 2 * s);
    return all;
  }

  template <class Policy, class Span>
  void call(const Policy& policy, Span span) const {
    const auto array = [&](int number) { return span(number * count_, count_); };
    const int rest = 8 * count_;
    psort::select_k(policy, array(0), span(rest + 2 * bins, 100), span(rest + 3 * bins, 100));
    psort::sort_by_key(policy, array(0), array(1));
    psort::segmented_sort(policy, span(rest, 11), array(2));
    psort::bin_by_key(policy, span(rest + 20, bins + 1), array(3), array(4), array(5));
    psort::sort_reduce_by_key(policy, array(6), array(7), psort::count_into(span(rest + 12, 1)));
  }

  int count_;
  device_array<int> given_;
  device_array<int> data_;
  std::vector<int> expected_;
  std::shared_ptr<int> result_;
};

}  // namespace test
