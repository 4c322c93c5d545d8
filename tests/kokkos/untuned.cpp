// What a code gets on a device for which psort has no platform. This file sees psort as it is without its GPU backend.
#undef PSORT_HAS_CUDA
#undef PSORT_HAS_HIP
#include "kokkos/support.hpp"

TEST_CASE("a device without a tuned backend gets the portable one") {
  const auto keys = test::randomized(Kokkos::View<int*>("keys", 20000), 300, 1);
  const auto values = test::randomized(Kokkos::View<double* [3]>("values", 20000), 999, 2);
  const auto expected_keys = test::host_copy(keys);
  const auto expected_values = test::host_copy(values);
  psort::sort_by_key(psort::reference, expected_keys, expected_values);

  SUBCASE("par") { psort::sort_by_key(psort::par, keys, values); }
  SUBCASE("validated") { psort::sort_by_key(psort::validated(psort::par), keys, values); }
  SUBCASE("an instance") { psort::sort_by_key(test::device_space{}, keys, values); }
  SUBCASE("a group on an instance") { psort::sort_by_key(psort::block.on(test::device_space{}), keys, values); }
  CHECK(test::same_bits(keys, expected_keys));
  CHECK(test::same_bits(values, expected_values));
}
