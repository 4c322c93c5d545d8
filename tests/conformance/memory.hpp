// The application's allocator, and errors of queued calls. `make(vector)` gives device data with span() and read().
#pragma once

#include <map>

#include "conformance/errors.hpp"

namespace test {

// Lends the arrays that `make` gives, up to `most` bytes at a time. It frees them only when it is destroyed.
template <class Make>
struct counting_pool {
  Make make;
  std::size_t most = SIZE_MAX;
  int until_failure = -1;  // From then on, every allocation fails.
  std::vector<std::invoke_result_t<Make, std::vector<int>>> blocks = {};
  std::map<void*, std::size_t> lent = {};
  psort::detail::stream_handle last_stream = nullptr;

  void* allocate(std::size_t bytes, psort::detail::stream_handle stream) {
    last_stream = stream;
    if (until_failure == 0) throw std::bad_alloc();
    if (bytes > most) return nullptr;
    --until_failure;
    void* block = blocks.emplace_back(make(std::vector<int>(bytes / sizeof(int) + 2, -1))).span().data() + 1;
    lent[block] = bytes;
    return block;
  }

  void deallocate(void* block, std::size_t bytes, psort::detail::stream_handle stream) {
    CHECK(stream == last_stream);
    CHECK(lent[block] == bytes);
    lent.erase(block);
  }
};

template <class Policy, class Make>
void check_allocator(const Policy& policy, Make make) {
  constexpr std::size_t n = 30000;
  const std::vector<int> given = random_permutation<int>(n, 1);
  const auto keys = make(given);
  const auto values = make(random_below<int>(14 * n, 999, 2));
  const auto in_rows = []<template <class, int> class Kind>(Kind<int, 1> all) {
    return Kind<int, 2>(all.data(), n, 14);
  };
  const auto sort = [&](const auto& on) { psort::sort_by_key(on, keys.span(), in_rows(values.span())); };
  counting_pool<Make> pool{make};

  pool.most = 100;
  CHECK(error_of([&] { sort(policy.with(pool)); }).starts_with("psort::sort_by_key: out of the allocator's memory"));
  CHECK(keys.read() == given);

  pool.most = SIZE_MAX;
  psort::workspace measured;
  sort(psort::validated(policy).with(pool).with(measured));
  CHECK(pool.blocks.size() == 1);
  CHECK(measured.peak_bytes() == psort::scratch_bytes(policy, sort));

  // On the device, the values then move in narrower rows.
  if constexpr (!std::is_same_v<decltype(keys.span()), psort::host_span<int>>)
    pool.most = measured.peak_bytes() * 2 / 3;
  psort::allocator functions(
      [&](std::size_t bytes, auto stream) { return pool.allocate(bytes, stream); },
      [&](void* block, std::size_t bytes, auto stream) { pool.deallocate(block, bytes, stream); });
  psort::sort_by_key(psort::validated(policy).with(functions), psort::descending(keys.span()), in_rows(values.span()));
  CHECK(pool.blocks.size() == 2);
  CHECK(pool.lent.empty());
}

// `finish()` waits for the policy's stream without psort.
template <class Policy, class Make, class Finish>
void check_errors_are_heard(const Policy& policy, Make make, Finish finish) {
  const std::vector<int> given{1, -1, 0};
  const auto bins = make(given);
  const auto offsets = make(std::vector{0, 0, 9});
  const auto keys = make(given);
  const auto hears = [&](auto call) {
    psort::bin_by_key(policy, offsets.span(), bins.span());
    finish();
    CHECK(error_of(call) == "psort::bin_by_key: bins[1] is -1, but offsets has room for 2 bins");
    CHECK(error_of([&] { psort::wait(policy); }) == "no error");
    CHECK(keys.read() == given);
  };
  hears([&] { psort::sort(policy, keys.span()); });
  hears([&] { psort::sort_unique(policy, keys.span()); });
  hears([&] { psort::is_sorted(policy, keys.span()); });
  CHECK(error_of([&] { psort::segmented_sort_reduce_by_key(policy, offsets.span(), keys.span(), bins.span()); }) ==
        "psort::segmented_sort_reduce_by_key: offsets[2] is 9, outside the 3 keys");
}

}  // namespace test
