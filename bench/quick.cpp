// A few rows that need no peer, for any GPU of CUDA or HIP. Each is checked against `par_host`, and is shown beside the
// time of copying its arrays once.
#include <cstdio>
#include <numeric>
#include <psort/psort.hpp>
#include <vector>

#include "../examples/support.hpp"
#include "grid.hpp"
#include "host/median.hpp"
#include "random.hpp"

namespace bench {
namespace {

template <class T>
struct array {
  std::vector<T> on_host;
  example::device_copy<T> given{on_host};
  example::device_copy<T> live{on_host};

  void restore() const {
    example::check(cudaMemcpy(live.data(), given.data(), on_host.size() * sizeof(T), cudaMemcpyDeviceToDevice));
    example::check(cudaDeviceSynchronize());
  }
};

// `sort(policy, keys, values)` gets values of rank 2.
template <class Key, class Value, class KeyAt, class Sort>
bool run_row(const char* name, std::size_t count, std::size_t width, const KeyAt& key_at, const Sort& sort) {
  std::vector<Key> given_keys(count);
  std::vector<Value> given_values(count * width);
  for (std::size_t i = 0; i < count; ++i) given_keys[i] = static_cast<Key>(key_at(i));
  std::iota(given_values.begin(), given_values.end(), 0);
  array<Key> keys{std::move(given_keys)};
  array<Value> values{std::move(given_values)};
  const auto restore = [&] { keys.restore(), values.restore(); };
  const double copy = median_of([] {}, restore);
  const double time = median_of(restore, [&] {
    sort(psort::par_device, psort::device_span(keys.live.data(), count),
         psort::device_span(values.live.data(), count, width));
  });
  sort(psort::par_host, psort::host_span(keys.on_host.data(), count),
       psort::host_span(values.on_host.data(), count, width));
  const bool is_right = keys.live.to_host() == keys.on_host && values.live.to_host() == values.on_host;
  std::printf("%-44s %8.3f ms; a copy %7.3f ms%s\n", name, time, copy, is_right ? "" : "  WRONG");
  return is_right;
}

bool run_rows() {
  constexpr std::size_t many = 1 << 24;
  constexpr grid space{64};
  const auto random = [first = seed()](u64 i) { return mix(first + i); };
  const auto stepped = [&](u64 i) { return space.after_step(i * space.cells() / many, 5, random(i)); };
  const auto sort = [](const auto&... arguments) { psort::sort_by_key(arguments...); };
  const auto sort_rows = [](const auto& policy, const auto& keys, const auto& values) {
    using rows = std::conditional_t<std::is_same_v<decltype(policy), decltype((psort::par_host))>,
                                    psort::host_span<u32, 2>, psort::device_span<u32, 2>>;
    psort::sort_rows(policy, rows(keys.data(), keys.size() / 32, 32), rows(values.data(), keys.size() / 32, 32));
  };
  return run_row<u32, u32>("2^20 u32 + u32", 1 << 20, 1, random, sort) &&
         run_row<u32, u32>("2^24 u32 + u32", many, 1, random, sort) &&
         run_row<u64, u32>("2^24 u64 + u32", many, 1, random, sort) &&
         run_row<u32, u32>("2^24 u32 + u32 in rows of 32", many, 1, random, sort_rows) &&
         run_row<u32, double>("2^24 particles of 7 doubles, 5% moved", many, 7, stepped, sort);
}

}  // namespace
}  // namespace bench

int main() { return example::run(true, bench::run_rows); }
