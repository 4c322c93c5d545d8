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

TEST_CASE("sums are accurate on the host") {
  test::check_sums(on_host(psort::reference, 0), test::many_floats());
  for (const int threads : {1, 5}) {
    test::check_sums(on_host(test::with_threads(threads), 0), test::many_floats());
    test::check_sorted_sums(on_host(test::with_threads(threads), 0), 1'000'000);
  }
}

#if defined(__x86_64__) && !defined(__clang__)
TEST_CASE("halves are converted as the compiler converts them") {
  using half = test::narrow_float<5>;
  int wrong = 0;
  for (test::u32 bits = 0; bits < 0x7c00; ++bits) {
    const auto exact = static_cast<float>(std::bit_cast<_Float16>(static_cast<test::u16>(bits)));
    wrong += psort::detail::float_of(std::bit_cast<half>(static_cast<test::u16>(bits))) != exact ? 1 : 0;
    for (const test::u32 beyond : {0, 1, 0xfff, 0x1000, 0x1001, 0x400000}) {
      const auto number = -std::bit_cast<float>(std::bit_cast<test::u32>(exact) + beyond);
      const auto expected = std::bit_cast<test::u16>(static_cast<_Float16>(number));
      wrong += psort::detail::short_float_of<half>(number).bits != expected ? 1 : 0;
    }
  }
  CHECK(wrong == 0);
}
#endif
