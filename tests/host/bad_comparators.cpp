#include "conformance/bad_comparators.hpp"

#include <string>

#include "host/backend.hpp"
#include "support/messages.hpp"

using test::error_of;
using test::flaw;
using test::on_host;

TEST_CASE("bad comparators: par_host") {
  test::check_bad_comparators(on_host(test::with_threads(1), 0), test::lengths_up_to(5000));
  test::check_bad_comparators(on_host(test::with_threads(5), 0), test::lengths_up_to(20000));
  // Its buckets are long enough to be divided again.
  test::check_bad_pair_sorts(on_host(test::with_threads(3), 0), {600001});
}

TEST_CASE("bad comparators: reference") {
  test::check_bad_comparators(on_host(psort::reference, 0), test::lengths_up_to(300));
}

TEST_CASE("bad comparators: a merge loses nothing, and a search stays in range") {
  test::for_each_flaw({200, 20000}, true, [](std::size_t n, flaw kind, test::u64 seed) {
    std::vector<float> keys = test::keys_for<float>(kind, n, seed);
    std::vector<test::u32> numbers = test::positions_below(n);
    const std::vector<std::size_t> offsets{0, n / 3, n / 2, n};
    psort::segmented_sort(psort::reference, offsets, keys);
    const auto flawed = psort::ordered_by(keys, test::bad_comparator{kind});
    const std::string message = error_of([&] { psort::merge_runs(psort::par, offsets, flawed, numbers); });
    CHECK((message == "no error" || message.starts_with("psort::merge_runs: a run is out of order")));
    test::require_permutation(numbers, {0, static_cast<test::u32>(n)});
    psort::upper_bound(psort::par, flawed, keys, numbers);
    CHECK(std::ranges::max(numbers) <= n);
  });
}

TEST_CASE("validated names a bad comparator, before anything has changed") {
  test::for_each_flaw({200, 5000}, true, [](std::size_t n, flaw kind, test::u64 seed) {
    const auto given = test::array_of(test::keys_for<float>(kind, n, 2 * seed));
    auto keys = given;
    const std::string message = error_of([&] {
      psort::sort(psort::validated(psort::par), psort::ordered_by(keys.on_host(), test::bad_comparator{kind}));
    });
    // To a comparator that is always false all keys are equal, which is an order.
    CHECK(message.starts_with(kind == flaw::always_false
                                  ? "no error"
                                  : "psort::sort: the comparator or operator< of the keys is no strict weak order: "));
    test::require_same(0, keys, given);
  });
}

TEST_CASE("validated says which keys prove it, and looks only within segments") {
  const auto policy = psort::validated(psort::par);
  const float nan = std::numeric_limits<float>::quiet_NaN();
  std::vector<float> keys{nan, 1, 2, 3, nan, 4};
  std::vector<float> out(keys.size());
  const auto by = [&](flaw kind) { return psort::ordered_by(keys, test::bad_comparator{kind}); };
  CHECK(error_of([&] { psort::sort_unique(policy, by(flaw::or_equal)); }).ends_with("keys[1] precedes itself"));
  CHECK(error_of([&] { psort::segmented_sort(policy, std::vector{0, 1, 4, 6}, by(flaw::nan)); }) == "no error");
  CHECK(error_of([&] {
          psort::segmented_sort(policy, std::vector{0, 1, 3, 6}, by(flaw::nan));
        }).ends_with("its answer for keys[3] and keys[5] contradicts its others, as with a NaN or a tolerance"));
  CHECK(error_of([&] {
          psort::segmented_sort(policy, std::vector{0, 7}, by(flaw::nan));
        }).ends_with("outside the 6 keys"));
  CHECK(error_of([&] { psort::select_k(policy, by(flaw::nan), out, std::vector<int>(6)); }).ends_with("a tolerance"));
  const auto differ = [](int a, int b) { return a != b; };
  CHECK(error_of([&] {
          psort::sort(policy, psort::ordered_by(psort::copy_into(std::vector{1, 2}, std::vector{0, 0}), differ));
        }).ends_with("keys[1] and keys[0] precede each other"));
}

TEST_CASE("validated accuses no correct comparator") {
  test::check_comparators(on_host(psort::validated(psort::par_host), 700));
}
