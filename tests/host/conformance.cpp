#include "conformance/suite.hpp"

namespace {

template <class Policy, bool Thorough>
struct host_backend {
  static constexpr bool thorough = Thorough;
  Policy policy;
  std::size_t longest;
  std::size_t longest_permute = longest;

  template <class Operation, class... Arrays>
  void run(Operation operation, Arrays&... arrays) const {
    operation(policy, arrays.on_host()...);
  }
};

template <bool Thorough = false, class Policy>
host_backend<Policy, Thorough> on_host(Policy policy, std::size_t longest) {
  return {policy, longest};
}

}  // namespace

PSORT_CONFORMANCE("par", on_host<true>(psort::par, 12000))

TEST_CASE("reference: known answers") { test::check_known_answers(on_host(psort::reference, 0)); }

TEST_CASE("the group policies give the same on host data") {
  test::keys_agree<float, true, double>(on_host(psort::seq, 100000), SIZE_MAX);
  test::keys_agree<float, true, double>(on_host(psort::vendor(psort::warp_of<8>), 700), SIZE_MAX);
  test::keys_agree<float, true, double>(on_host(psort::validated(psort::block), 700), SIZE_MAX);
}
