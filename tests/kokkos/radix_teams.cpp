// The radix sort as a device runs it, in teams with scratch, but on the host.
#include "kokkos/portable.hpp"

namespace test {

// It is a policy as an execution space instance is.
struct host_teams {};

}  // namespace test

template <>
struct psort::detail::instance_adapter<test::host_teams> {
  static constexpr bool on_device = false;
  static constexpr bool is_tuned = false;

  static kokkos::backend<test::host_space, 1> backend_of(test::host_teams /*instance*/, const call_context& call) {
    return {call, {}};
  }
};

namespace {

struct in_host_teams {
  std::size_t longest;

  template <class Operation, class... Arrays>
  void run(Operation operation, Arrays&... arrays) const {
    operation(psort::portable(test::host_teams{}), arrays.on_host()...);
  }
};

}  // namespace

TEST_CASE("the radix sort in teams") {
  test::keys_agree<int>(in_host_teams{9000}, SIZE_MAX);
  test::keys_agree<float, true, double>(in_host_teams{9000}, SIZE_MAX);
  test::keys_agree<double, false, test::u32>(in_host_teams{9000}, SIZE_MAX);
  test::keys_agree<short, false, test::u32>(in_host_teams{9000}, SIZE_MAX);
}
