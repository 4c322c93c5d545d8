#include <stdexcept>
#include <string>

#include "conformance/bad_comparators.hpp"
#include "conformance/key_forms.hpp"
#include "conformance/rebin.hpp"
#include "conformance/tiles.hpp"
#include "kokkos/portable.hpp"

PSORT_CONFORMANCE("portable on the host", test::portable_backend<test::host_space>{12000})

TEST_CASE("portable on the host: key forms") { test::check_some_forms(test::portable_backend<test::host_space>{5000}); }

TEST_CASE("portable on the host: bad calls, and memory") { test::check_portable_errors<test::host_space>(); }

TEST_CASE("portable on the host: bad comparators") {
  test::check_bad_comparators(test::portable_backend<test::host_space>{0},
                              {0, 1, 2, 100, 1023, 1024, 1025, 2049, 12000});
}

TEST_CASE("portable on the host: strings, and a comparator that throws") {
  std::vector<std::string> names;
  for (const int number : test::random_below<int>(3000, 99, 1))
    names.push_back(std::string(30, 'x') + std::to_string(number));
  const std::vector<std::string> given = names;
  const auto fails = [](const std::string& a, const std::string& b) {
    return a == b ? throw std::range_error("a tie") : a < b;
  };
  CHECK_THROWS_AS(psort::sort(psort::portable(test::host_space{}), psort::ordered_by(names, fails)), std::range_error);
  CHECK(names == given);
  const auto policy = psort::validated(psort::portable(test::host_space{}));
  CHECK_NOTHROW(psort::select_k(policy, names, std::vector<std::string>(50), std::vector<int>(50)));
  CHECK(psort::sort_reduce_by_key(policy, names, std::vector(given)) == 99);
}

TEST_CASE("portable on the host: sums") {
  test::check_sums(test::portable_backend<test::host_space>{0}, test::many_floats());
}

TEST_CASE("portable on the host: time steps") {
  test::check_time_steps(test::portable_backend<test::host_space>{9000});
}

TEST_CASE("portable on the host: tiles") { test::check_tiles(test::portable_backend<test::host_space>{3000}); }

TEST_CASE("portable on the host: rebin") { test::check_rebin(test::portable_backend<test::host_space>{9000}); }
