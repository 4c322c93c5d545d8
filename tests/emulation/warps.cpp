#include "emulation/backend.hpp"
//
#include "conformance/bad_comparators.hpp"
#include "conformance/high_ranks.hpp"
#include "support/messages.hpp"

using warp = test::emulated<32, false>;

PSORT_CONFORMANCE("warp", warp{32, 1100})
PSORT_CONFORMANCE("warp of 11 lanes, with scratch", warp{11, 700, 400})

TEST_CASE("one thread") {
  const test::emulated<1, false> thread{1, 1100, 100};
  test::keys_agree<int>(thread, SIZE_MAX);
  test::keys_agree<float, true, double>(thread, SIZE_MAX);
  test::check_bounds(thread);
  test::check_selection(thread);
}

TEST_CASE("sums are accurate in a warp and in one thread") {
  test::check_sums(warp{11, 0}, 100000);
  test::check_sums(test::emulated<1, false>{1, 0}, 400000);
}

TEST_CASE("bad comparators in a warp and in one thread") {
  test::check_bad_comparators(warp{32, 0}, test::lengths_around_tiles(32, 1100));
  test::check_bad_comparators(warp{11, 0, 400}, test::lengths_around_tiles(11, 400));
  const test::emulated<1, false> thread{1, 0, 40};
  test::check_bad_pair_sorts(thread, test::lengths_around_tiles(1, 300));
  test::check_bad_selection(thread, test::lengths_around_tiles(1, 300));
}

TEST_CASE("a bad call stops before it writes") {
  const warp lanes{4, 0};
  auto keys = test::array_of<int>({3, 2, 1, 0});
  const auto before = keys.storage;
  const auto error_of = [&](auto operation, auto&&... arrays) {
    return test::error_of([&] { lanes.run(operation, arrays...); });
  };
  using test::array;
  using test::array_of;
  CHECK(error_of(test::sort_all<>{}, keys, array<int>({3})) ==
        "psort::sort_by_key: an argument has length 3 instead of 4");
  CHECK(error_of(test::sort_all<>{}, keys, keys) ==
        "psort::sort_by_key: two arguments share memory; their lengths are 4 and 4");
  CHECK(error_of(test::sort_bounded<27>{}, array<unsigned>({28}), array<float>({28})) ==
        "psort::sort_by_key: the keys have length 28 but at_most allows 27");
  CHECK(error_of(test::sort_segments{}, array_of<int>({0, 5}), keys) ==
        "psort::segmented_sort: the offset 5 is not in 0 .. 4");
  CHECK(error_of(test::sort_segments{}, array_of<int>({0, 3, 2}), keys) ==
        "psort::segmented_sort: the offsets decrease from 3 to 2");
  CHECK(error_of(test::apply_order{}, array_of<int>({1, 0, 3, -1}), keys) ==
        "psort::permute: the index -1 is not in 0 .. 3");
  CHECK(error_of(test::apply_order{}, array_of<int>({1, 0, 3, 1}), keys).find("repeats an index") != std::string::npos);
  CHECK(error_of(test::apply_order{}, array_of(test::random_permutation<int>(257, 0)), array<int>({257})) ==
        "psort::permute: an order of length 257 needs this many bytes of scratch: 1032");
  CHECK(
      error_of(test::copy_to_order{}, array_of<int>({1, 0, 3, 1}), keys, array<int>({4})).find("repeats the index 1") !=
      std::string::npos);
  CHECK(error_of(test::select_first{}, array<float>({2}), array<float>({3}), array<int>({3})) ==
        "psort::select_k: out_keys asks for 3 keys, but there are only 2");
  const auto sort_listed = [](const auto& group, auto begins, auto ends, auto items) {
    psort::segmented_sort(group, psort::segments(begins, ends), items);
  };
  CHECK(error_of(sort_listed, array_of<int>({2, 0}), array_of<int>({4, 3}), keys) ==
        "psort::segmented_sort: segment 0 overlaps segment 1");
  CHECK(error_of(test::merge_all<test::falling>{}, array_of<int>({0, 1, 4}), array_of<float>({0, 2, 1, 3}),
                 array<short>({0}), keys) == "psort::merge_runs: run 1 is out of order at key 3");
  const auto sort_copy = [](const auto& group, auto from, auto to, auto value) {
    psort::sort_by_key(group, psort::copy_into(from, to), value);
  };
  auto other = array<int>({4});
  CHECK(error_of(sort_copy, array<int>({3}), keys, other) ==
        "psort::sort_by_key: an argument has length 3 instead of 4");
  CHECK(error_of(sort_copy, keys, keys, other) ==
        "psort::sort_by_key: two arguments share memory; their lengths are 4 and 4");
  CHECK(error_of(sort_copy, keys, other, keys) ==
        "psort::sort_by_key: two arguments share memory; their lengths are 4 and 4");
  CHECK(keys.storage == before);
}

TEST_CASE("values of rank 5 in a warp") {
  const warp lanes{4, 0};
  test::high::check_sorts(lanes, {40, 1, 2, 2, 2});
  test::high::tensor<test::u16> value({2, 2, 2, 2, 2}, test::layout::strided);
  test::high::tensor<test::u64> other(value.extent);
  auto keys = test::array_of<int>({1, 0});
  CHECK(test::error_of([&] { lanes.run(test::high::sort_and_copy{}, keys, other, value, value); }) ==
        "psort::sort_by_key: two arguments share memory; their lengths are 2 and 2");
}
