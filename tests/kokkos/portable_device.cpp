#include "kokkos/portable.hpp"

PSORT_CONFORMANCE("portable on the device", test::portable_backend<test::device_space>{300001})

TEST_CASE("portable on the device: bad calls, and memory") { test::check_portable_errors<test::device_space>(); }
