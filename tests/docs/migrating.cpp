// Each row of the tables for Thrust and CUB in docs/migrating.md, in their sequence.
#include <doctest/doctest.h>

#include <functional>
#include <psort/psort.hpp>
#include <vector>

using namespace psort;
using ints = std::vector<int>;

namespace {

struct item {
  int cell;
  int id;

  bool operator==(const item&) const = default;
};

struct arrays {
  ints keys{2, 0, 2, 1};
  ints values{10, 11, 12, 13};
  ints more{4, 3, 2, 1};
  ints out = ints(4);
  std::vector<item> items{{1, 5}, {0, 6}, {1, 4}};
};

// Returns the arrays after a call.
arrays after(const std::function<void(arrays&)>& call) {
  arrays all;
  call(all);
  return all;
}

#define AFTER(...) after([](arrays& a) { __VA_ARGS__; })

// NOLINTBEGIN(bugprone-throwing-static-initialization): a test may end there
const ints sorted{0, 1, 2, 2};
const ints ascending_values{11, 13, 10, 12};
const ints descending_values{10, 12, 13, 11};
const std::vector<item> by_cell{{0, 6}, {1, 5}, {1, 4}};
// NOLINTEND(bugprone-throwing-static-initialization)

}  // namespace

TEST_CASE("from Thrust") {
  CHECK(AFTER(sort(par, a.keys)).keys == sorted);
  CHECK(AFTER(sort_by_key(seq, a.keys, a.values, a.more, a.out)).more == ints{3, 1, 4, 2});
  CHECK(AFTER(sort_by_key(par, lexicographic(a.keys, a.more), a.values)).values == ints{11, 13, 12, 10});
  CHECK(AFTER(sort_by_key(par, descending(a.keys), a.values)).values == descending_values);
  CHECK(AFTER(sort(par, keyed_by(a.items, &item::cell))).items == by_cell);
  CHECK(AFTER(sort(par, keyed_by(a.values, [](int v) { return v % 2; }))).values == ints{10, 12, 11, 13});
  CHECK(AFTER(sort(par, ordered_by(a.items, [](item x, item y) { return x.cell < y.cell; }))).items == by_cell);
  CHECK(AFTER(argsort(par, a.keys, a.out)).out == ints{1, 3, 0, 2});
  CHECK(AFTER(sort_by_key(par, a.keys, order_into(a.out))).out == ints{1, 3, 0, 2});
  CHECK(AFTER(permute(par, ints{1, 3, 0, 2}, a.keys, a.values)).values == ascending_values);
  CHECK(AFTER(gather(par, a.keys, a.values, a.out)).out == ints{12, 10, 12, 11});
  CHECK(AFTER(a.values.resize(reduce_by_key(par, ints(sorted), a.values, std::plus{}))).values == ints{10, 11, 25});
  CHECK(AFTER(a.values.resize(sort_reduce_by_key(par, a.keys, a.values, std::plus{}))).values == ints{11, 13, 22});
  CHECK(AFTER(a.keys.resize(sort_unique(par, a.keys))).keys == ints{0, 1, 2});
  CHECK(AFTER(bin_by_key(par, a.out, a.keys, a.values)).out == ints{0, 1, 2, 4});
  CHECK(AFTER(sort_by_key(par, a.keys, inverse_into(a.out))).out == ints{2, 0, 3, 1});
  CHECK(AFTER(psort::lower_bound(par, sorted, a.keys, a.out)).out == ints{2, 0, 2, 1});
  CHECK(AFTER(psort::upper_bound(par, sorted, a.keys, a.out)).out == ints{4, 1, 4, 2});
  CHECK(psort::is_sorted(par, sorted));
  CHECK(AFTER(merge_runs(par, ints{0, 1, 3, 4}, a.keys, a.values)).values == ascending_values);
  CHECK(AFTER(a.out.resize(1), select_k(par, a.keys, ints(1), a.out)).out == ints{1});
  CHECK(AFTER(a.out.resize(1), select_k(par, descending(a.keys), ints(1), a.out)).out == ints{0});
}

TEST_CASE("from CUB") {
  CHECK(AFTER(sort_by_key(par, a.keys, a.values)).values == ascending_values);
  CHECK(AFTER(sort(par, descending(a.keys))).keys == ints{2, 2, 1, 0});
  CHECK(AFTER(sort(par, key_bits(a.keys, 1, 2))).keys == sorted);
  CHECK(AFTER(sort_by_key(par, copy_into(a.keys, a.more), copy_into(a.values, a.out))).out == ascending_values);
  CHECK(AFTER(sort(par, lexicographic(keyed_by(a.items, &item::cell), keyed_by(a.items, &item::id)))).items ==
        std::vector<item>{{0, 6}, {1, 4}, {1, 5}});
  CHECK(AFTER(sort_by_key(par, std::vector<__int128>{2, -1, 2, 1}, a.values)).values == ascending_values);
  CHECK(AFTER(sort_by_key(par, ordered_by(a.keys, std::greater{}), a.values)).values == descending_values);
  CHECK(AFTER(segmented_sort(par, ints{0, 2, 4}, a.keys, a.values)).values == ints{11, 10, 13, 12});
  CHECK(AFTER(segmented_sort(par, segments(ints{2}, ints{4}), a.keys, a.values)).values == ints{10, 11, 13, 12});
  CHECK(AFTER(a.out.resize(1), reduce_by_key(par, ints(sorted), a.values, std::plus{}, count_into(a.out))).out ==
        ints{3});
  CHECK(AFTER(merge_runs(par, ints{0, 1, 3, 4}, copy_into(a.keys, a.out))).out == sorted);
  CHECK(AFTER(select_k(par, a.keys, a.more, a.out)).out == ints{1, 3, 0, 2});

  arrays all;
  std::vector<std::byte> memory(scratch_bytes(par, [&](auto asking) { sort(asking, all.keys); }));
  sort(par.with(scratch{memory.data(), memory.size()}), all.keys);
  CHECK(all.keys == sorted);

  int keys[] = {2, 0, 1};
  int values[] = {20, 0, 10};
  sort_by_key(block, registers(keys), registers(values));
  CHECK(ints(values, values + 3) == ints{0, 10, 20});
  sort_by_key(warp, descending(registers(keys)), registers(values));
  CHECK(ints(values, values + 3) == ints{20, 10, 0});
}
