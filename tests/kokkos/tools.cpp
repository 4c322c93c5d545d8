#include <string>

#include "kokkos/support.hpp"

TEST_CASE("Kokkos Tools see each call by name, also one that throws") {
  static std::string seen;
  namespace tools = Kokkos::Tools::Experimental;
  const Kokkos::View<int*> keys("keys", 100);
  tools::set_push_region_callback([](const char* name) { seen.append(name).append("("); });
  tools::set_pop_region_callback([] { seen.append(")"); });
  psort::sort(psort::par, keys);
  CHECK_THROWS_AS(psort::argsort(psort::par, keys, keys), psort::error);
  psort::sort(psort::seq, std::vector{2, 1});  // As a host kernel might for every row.
  std::vector offsets{0, 2};
  std::vector columns{2, 1};
  std::vector values{1, 1};
  psort::segmented_sort_reduce_by_key(psort::par, offsets, columns, values);  // The longest name.
  tools::set_push_region_callback(nullptr);
  tools::set_pop_region_callback(nullptr);
  CHECK(seen == "psort::sort()psort::argsort()psort::segmented_sort_reduce_by_key()");
}
