#include "host/backend.hpp"

using test::on_host;

PSORT_CONFORMANCE("par_host on one thread", on_host<true>(test::with_threads(1), 5000))
PSORT_CONFORMANCE("par_host on five threads", on_host<true>(test::with_threads(5), 20000))

TEST_CASE("reference: known answers") { test::check_known_answers(on_host(psort::reference, 0)); }

TEST_CASE("the group policies give the same on host data") {
  test::keys_agree<float, true, double>(on_host(psort::seq, 300001), SIZE_MAX);
  test::keys_agree<float, true, double>(on_host(psort::vendor(psort::warp_of<8>), 700), SIZE_MAX);
  test::keys_agree<float, true, double>(on_host(psort::validated(psort::block), 700), SIZE_MAX);
}
