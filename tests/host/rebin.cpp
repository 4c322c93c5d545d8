#include "conformance/rebin.hpp"

#include <string>

#include "host/backend.hpp"

using namespace test;
using ints = std::vector<int>;

TEST_CASE("rebin on the host") {
  for (const int threads : {1, 5}) check_rebin(on_host(with_threads(threads), 9000 * threads));
  const auto make = [](const ints& values) { return host_array(values); };
  check_rebin_errors(with_threads(3), make);
  check_rebin_errors(psort::reference, make);
}

TEST_CASE("only the movers move, in input order") {
  ints starts{0, 7, 15};
  ints ends(2);
  ints bins{0, 1, 0, 0, -4, -1, 0, 1, -1, 1, 1, -1, -1, -1, -1};
  std::vector<std::string> names{"a", "b", "c", "d", "", "", "e", "f", "", "g", "h", "", "", "", ""};
  psort::rebin(psort::validated(psort::seq), starts, ends, bins, names);
  CHECK((starts == ints{0, 7, 15} && ends == ints{4, 11}));
  CHECK(bins == ints{0, 0, 0, 0, -1, -1, -1, 1, 1, 1, 1, -1, -1, -1, -1});
  CHECK(names[0] + names[1] + names[2] + names[3] + names[7] + names[8] + names[9] + names[10] == "aecdfbgh");
}

TEST_CASE("a new layout is stable, and gives room to bins that are empty or grow") {
  ints starts(4);
  ints ends(3);
  ints bins(3000, -1);
  ints values(bins.size());
  for (int i = 0; i < 2000; ++i) bins[i] = i % 2 * 2, values[i] = i;
  psort::rebin(psort::reference, starts, ends, bins, values);
  CHECK((starts == ints{0, 1416, 1583, 3000} && ends == ints{1000, 1416, 2583}));
  CHECK((values[999] == 1998 && values[1583] == 1 && values[2582] == 1999));
  std::fill_n(bins.begin(), 450, 2);
  psort::rebin(psort::reference, starts, ends, bins, values);
  CHECK((ends[0] == 550 && ends[2] - starts[2] == 1450 && values[starts[2]] == 0));
  CHECK(starts[3] - ends[2] > 800);
}
