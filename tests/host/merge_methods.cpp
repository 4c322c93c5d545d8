// The methods of the host's merge_runs, each on runs that are made for it.
#include <numeric>
#include <psort/merge_runs.hpp>

#include "conformance/bad_comparators.hpp"
#include "host/backend.hpp"
#include "support/messages.hpp"

namespace {

using test::array;
using test::array_of;
using test::layout_for;
using test::u32;
using test::u64;

struct in_place {
  template <class Policy, class Offsets, class Keys, class... Values>
  void operator()(const Policy& policy, Offsets offsets, Keys keys, Values... values) const {
    psort::merge_runs(policy, offsets, keys, values...);
  }
};

struct into_copies {
  template <class Policy, class Offsets, class Keys, class Values>
  void operator()(const Policy& policy, Offsets offsets, Keys from, Keys to, Values values, Values moved) const {
    psort::merge_runs(policy, offsets, psort::copy_into(from, to), psort::copy_into(values, moved));
  }
};

// Calls `visit(offsets, length, seed)`: runs of one length, of random lengths, and one long run among short ones. Some
// elements lie outside the runs.
template <class Visit>
void for_each_division(Visit visit) {
  u64 seed = 0;
  for (const std::size_t n : {40, 3000, 70000}) {
    for (const std::size_t runs : {1, 2, 3, 16, 128, 129}) {
      for (int shape = 0; shape < 3; ++shape, ++seed) {
        INFO(n, " keys, ", runs, " runs, shape ", shape);
        const std::size_t spread = shape == 2 ? n / 17 : n;
        std::vector<int> offsets = test::sorted_copy(test::random_below<int>(runs + 1, spread + 1, seed));
        for (std::size_t r = 0; r <= runs; ++r) {
          if (shape == 0) offsets[r] = static_cast<int>(n * r / runs);
          if (shape == 2 && r > seed / 3 % runs) offsets[r] += static_cast<int>(n - spread);
        }
        visit(offsets, n + seed % 2, seed);
      }
    }
  }
}

template <class Key>
std::vector<Key> in_runs(std::vector<Key> keys, const std::vector<int>& offsets) {
  for (std::size_t r = 0; r + 1 < offsets.size(); ++r)
    std::sort(keys.begin() + offsets[r], keys.begin() + offsets[r + 1]);
  return keys;
}

}  // namespace

TEST_CASE("tiles, insertions and many runs agree with the reference") {
  for_each_division([](const std::vector<int>& offsets, std::size_t n, u64 seed) {
    // Clusters differ in the bits that the words of a tile drop.
    for (const u64 kind : {seed % 2 * 2, test::mix(seed) % test::distributions}) {
      const auto backend = test::on_host(test::with_threads(test::mix(seed + kind) % 2 == 0 ? 1 : 5), n);
      const auto keys = array_of(in_runs(test::make_keys<u64>(static_cast<test::distribution>(kind), n, seed), offsets),
                                 layout_for(seed + kind));
      const std::size_t width = 1 + seed % 5 / 3 * 2;
      const array<u32, 2> values({n, width}, layout_for(seed + kind + 1));
      test::agree(backend, in_place{}, array_of(offsets), keys, values);
      test::agree(backend, into_copies{}, array_of(offsets), keys, array<u64>({n}, layout_for(seed + 2)), values,
                  array<u32, 2>({n, width}));
    }
  });
}

TEST_CASE("a merge finds the first key that is out of order, also where the shares of two threads meet") {
  const std::vector<int> offsets{0, 10000, 40000};
  for (const std::size_t place : {1, 9999, 10001, 20000, 30000, 39999}) {
    std::vector<u64> keys(40000);
    std::iota(keys.begin(), keys.end(), 1);
    keys[place] = keys[39999] = 0;
    const std::vector<u64> before = keys;
    CHECK(test::error_of([&] { psort::merge_runs(test::with_threads(4), offsets, keys); }) ==
          "psort::merge_runs: a run is out of order: keys[" + std::to_string(place) + "] precedes keys[" +
              std::to_string(place - 1) + "]");
    CHECK(keys == before);
  }
}

TEST_CASE("a merge of trusted runs loses nothing, whatever their order and whatever a comparator answers") {
  namespace detail = psort::detail;
  for_each_division([](const std::vector<int>& offsets, std::size_t n, u64 seed) {
    const auto kind = static_cast<test::flaw>(test::mix(seed) % test::flaws);
    const std::vector<float> given = test::keys_for<float>(kind, n, seed);
    const auto keeps_all = [&](const auto& order_of) {
      std::vector<float> keys = given;
      std::vector<u32> origins(n);
      std::iota(origins.begin(), origins.end(), 0);
      const std::vector<u32> all = origins;
      const auto starts = detail::array_of(offsets);
      detail::sort_in_place("merge_runs", test::with_threads(seed % 4 < 2 ? 1 : 5),
                            detail::merged_runs<std::remove_const_t<decltype(starts)>>{starts, true}, order_of(keys),
                            detail::array_of(origins));
      REQUIRE(test::sorted_copy(origins) == all);
      REQUIRE(array_of(keys).storage == array_of(test::gathered(given, origins)).storage);
    };
    keeps_all([&](std::vector<float>& keys) { return psort::ordered_by(keys, test::bad_comparator{kind}); });
    keeps_all([](std::vector<float>& keys) { return psort::descending(keys); });
  });
}
