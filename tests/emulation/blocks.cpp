#include "conformance/bad_comparators.hpp"
#include "conformance/key_forms.hpp"
#include "conformance/registers.hpp"
#include "emulation/backend.hpp"

using block = test::emulated<0, true>;

PSORT_CONFORMANCE("block of 100", block{100, 2049})
PSORT_CONFORMANCE_KEY_FORMS("block of 100", block{100, 1025})

TEST_CASE("blocks of other sizes") {
  for (const block& shape : {block{5, 300}, block{96, 5000, 2000}, block{300, 5000}}) {
    test::keys_agree<int>(shape, SIZE_MAX);
    test::keys_agree<double, false, double>(shape, SIZE_MAX);
  }
}

TEST_CASE("registers") {
  for (const unsigned members : {1, 7, 32, 100, 1024})
    test::check_registers<test::fiber_rank>(block{members, 0}, members);
}

TEST_CASE("bad comparators in a block") {
  test::check_bad_comparators(block{100, 0}, test::lengths_around_tiles(100, 1700));
  test::check_bad_pair_sorts(block{96, 0, 2000}, test::lengths_around_tiles(96, 2000));
  for (const unsigned members : {7, 100, 300}) test::check_bad_registers<test::fiber_rank>(block{members, 0}, members);
}
