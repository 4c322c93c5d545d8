#include "conformance/bad_comparators.hpp"
#include "conformance/key_forms.hpp"
#include "conformance/rebin.hpp"
#include "conformance/tiles.hpp"
#include "kokkos/portable.hpp"

PSORT_CONFORMANCE("portable on the device", test::portable_backend<test::device_space>{300001})

TEST_CASE("portable on the device: key forms") {
  test::check_some_forms(test::portable_backend<test::device_space>{20000});
}

TEST_CASE("portable on the device: bad calls, and memory") { test::check_portable_errors<test::device_space>(); }

TEST_CASE("portable on the device: bad comparators") {
  test::check_bad_pair_sorts(test::portable_backend<test::device_space>{0}, {2, 8, 9, 100, 12000});
  test::check_bad_segments(test::portable_backend<test::device_space>{0}, {0, 2, 8, 9, 100, 12000});
}

TEST_CASE("portable on the device: sums") {
  test::check_sums(test::portable_backend<test::device_space>{0}, test::many_floats());
}

TEST_CASE("portable on the device: time steps") {
  test::check_time_steps(test::portable_backend<test::device_space>{50000});
}

TEST_CASE("portable on the device: tiles") { test::check_tiles(test::portable_backend<test::device_space>{3000}); }

TEST_CASE("portable on the device: rebin") { test::check_rebin(test::portable_backend<test::device_space>{50000}); }
