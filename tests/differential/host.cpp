#include "differential/cases.hpp"
#include "host/backend.hpp"

namespace {

// One thread is what `seq`, `warp` and `block` run on host data.
struct any_threads : test::host_backend<decltype(test::with_threads(1)), false> {
  static any_threads drawn(test::draws& draw) {
    return {{test::with_threads(1 + static_cast<int>(draw.up_to(6))), 200000}};
  }
};

}  // namespace

TEST_CASE("random cases on the host") { test::run_cases<any_threads>(); }
