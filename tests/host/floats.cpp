// Bare floats on one thread, which vector instructions may sort.
#include <limits>

#include "conformance/agree.hpp"
#include "host/backend.hpp"

using namespace test;

TEST_CASE_TEMPLATE("a few floats of each kind among normal ones", T, float, double) {
  using limits = std::numeric_limits<T>;
  const T unusual[] = {0, limits::denorm_min(), limits::min(), limits::max(), limits::infinity(), limits::quiet_NaN()};
  const auto sort = [](const auto& policy, auto rising, auto falling) {
    psort::sort(policy, rising);
    psort::sort(policy, psort::descending(falling));
  };
  for (u64 seed = 0; seed < 400; ++seed) {
    CAPTURE(seed);
    std::vector<T> keys(seed % 2 == 0 ? 12 + seed : 3000);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const u64 random = mix(mix(seed) + i);
      // The seed says which kinds there are with which sign, and whether the normal ones have both.
      const u64 kind = random % 12;
      const bool is_unusual = (mix(seed) & mix(~seed) & u64{1} << kind) != 0 && (random >> 8) % (1 + seed % 9) == 0;
      const bool is_negative = is_unusual || seed % 3 == 0 ? kind >= 6 : seed % 3 == 1;
      const T magnitude = is_unusual ? unusual[kind % 6] : static_cast<T>(1 + (random >> 44));
      keys[i] = is_negative ? -magnitude : magnitude;
    }
    agree(on_host(psort::seq, 0), sort, array_of(keys), array_of(keys));
  }
}

TEST_CASE_TEMPLATE("tiny floats among zeros", T, float, double) {
  for (const std::size_t count : {300, 1000, 100000}) {
    std::vector<T> above(count);
    std::vector<T> below(count);
    for (u64 k = 0; k < count / 3; ++k)
      below[mix(k) % count] = -(above[mix(k) % count] = static_cast<T>(1e-25 * (1 + k)));
    const auto sort = [](const auto& policy, auto rising, auto falling) {
      psort::sort(policy, rising);
      psort::sort(policy, psort::descending(falling));
    };
    agree(on_host(psort::seq, 0), sort, array_of(below), array_of(above));
  }
}
