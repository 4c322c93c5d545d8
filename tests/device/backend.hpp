// Device data, sorted by a call from host code.
#pragma once

#include "conformance/suite.hpp"
#include "support/gpu.hpp"

namespace test {

template <class Policy, bool Thorough>
struct device_backend {
  static constexpr bool thorough = Thorough;
  Policy policy;
  std::size_t longest;
  std::size_t longest_permute = longest;

  template <class Operation, class... Arrays>
  void run(Operation operation, Arrays&... arrays) const {
    on_device_copies([&](auto... views) { operation(policy, views...); }, arrays...);
  }
};

template <bool Thorough = false, class Policy>
device_backend<Policy, Thorough> from_host(Policy policy, std::size_t longest) {
  return {policy, longest};
}

}  // namespace test
