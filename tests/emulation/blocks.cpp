#include "emulation/backend.hpp"
//
#include "conformance/bad_comparators.hpp"
#include "conformance/key_forms.hpp"
#include "conformance/registers.hpp"

using block = test::emulated<0, true>;

PSORT_CONFORMANCE("block of 100", block{100, 2049})
PSORT_CONFORMANCE_KEY_FORMS("block of 100", block{100, 1025})

TEST_CASE("blocks of other sizes") {
  for (const block& shape : {block{5, 300}, block{96, 5000, 2000}, block{300, 5000}}) {
    test::keys_agree<int>(shape, SIZE_MAX);
    test::keys_agree<double, false, double>(shape, SIZE_MAX);
  }
}

TEST_CASE("indices of 32 bits for more keys than half of them can number need scratch") {
  constexpr std::size_t n = 65537;
  auto keys = test::array_of(test::make_keys<int>(test::distribution::sorted, n, 0));
  keys.on_host().elements[0] = keys.on_host().elements[n / 2];
  test::runs_agree(block{32, 0, n}, test::sum_segments{}, {0, n}, 0, keys, test::array_of(std::vector<double>(n, 1)));
  CHECK_THROWS_WITH(test::runs_agree(block{32, 0}, test::sum_segments{}, {0, n}, 0, keys, test::array<double>({n})),
                    doctest::Contains("keys need 64 bits, or this many bytes of scratch: 262152"));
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
