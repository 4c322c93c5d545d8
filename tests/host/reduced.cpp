// What a processor of another kind could get wrong: the signs of types, floats, and the order of memory between
// threads.
#include "host/backend.hpp"

TEST_CASE("a reduced suite") {
  const auto threads = test::on_host(test::with_threads(3), 20000);
  test::check_known_answers(threads);
  test::keys_agree<char>(threads, SIZE_MAX);
  test::keys_agree<float, true, double>(threads, SIZE_MAX);
  test::keys_agree<test::u64, false, int>(threads, SIZE_MAX);
  test::check_bins(threads);
  test::check_sums(threads, test::many_floats());
}
