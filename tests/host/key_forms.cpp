#include "conformance/key_forms.hpp"

#include <memory>
#include <string>

#include "host/backend.hpp"
#include "support/messages.hpp"

PSORT_CONFORMANCE_KEY_FORMS("par_host on five threads", test::on_host<true>(test::with_threads(5), 20000))

TEST_CASE("reference: known forms of keys") { test::check_known_forms(test::on_host(psort::reference, 0)); }

namespace {

struct named {
  std::string name;
  int rank;

  int doubled() const { return 2 * rank; }
  bool operator==(const named&) const = default;
};

struct derived : named {};

template <class Item>
std::string initials(const std::vector<Item>& items) {
  std::string all;
  for (const Item& item : items) all += item.name[0];
  return all;
}

enum class backwards : std::uint8_t {};
[[maybe_unused]] bool operator<(backwards a, backwards b) { return static_cast<int>(a) > static_cast<int>(b); }

}  // namespace

TEST_CASE("keyed_by moves elements that own memory, and takes anything that std::invoke does") {
  const std::string tail(40, 'x');
  std::vector<derived> items{{{"a" + tail, 3}}, {{"b" + tail, 1}}, {{"c" + tail, 3}}, {{"d" + tail, -2}}};
  psort::sort(psort::par, psort::keyed_by(items, &named::rank));
  CHECK(initials(items) == "dbac");
  psort::sort(psort::seq, psort::descending(psort::keyed_by(items, &named::doubled)));
  CHECK(initials(items) == "acbd");
  psort::segmented_sort(psort::par, std::vector{0, 3, 4}, psort::keyed_by(items, &named::rank));
  CHECK(initials(items) == "bacd");
  const std::function<char(const derived&)> initial = [tail](const derived& item) { return item.name[0]; };
  psort::sort(psort::validated(psort::par), psort::key_bits(psort::keyed_by(items, initial), 0, 7));
  CHECK(initials(items) == "abcd");
  psort::sort(psort::par,
              psort::keyed_by(items, [](const derived& item) { return std::tie(item.rank, item.name[0]); }));
  CHECK(initials(items) == "dbac");

  std::vector<std::unique_ptr<named>> owned;
  owned.reserve(items.size());
  for (const derived& item : items) owned.push_back(std::make_unique<named>(item));
  psort::sort(psort::par, psort::descending(psort::keyed_by(owned, &named::rank)));
  CHECK((owned[0]->name[0] == 'a' && owned[3]->name[0] == 'd'));
}

TEST_CASE("a function that throws loses nothing") {
  std::vector<int> keys = test::random_permutation<int>(50000, 1);
  const auto fails = [](int key) { return key == 777 ? throw std::range_error("777") : key; };
  CHECK_THROWS_AS(psort::sort(test::with_threads(3), psort::keyed_by(keys, fails)), std::range_error);
  CHECK(keys == test::random_permutation<int>(50000, 1));
}

TEST_CASE("parts of one type that are different arrays both move") {
  std::vector<int> a{0x11, 0x21, 0x10};
  std::vector<int> b{3, 2, 1};
  psort::sort(psort::par, psort::lexicographic(psort::key_bits(a, 0, 4), psort::key_bits(b, 0, 4)));
  CHECK(a == std::vector{0x10, 0x21, 0x11});
  CHECK(b == std::vector{1, 2, 3});
}

TEST_CASE("a range of bits outside the key, and a bin outside the offsets, are errors") {
  std::vector<short> keys{2, 1};
  CHECK(test::error_of([&] { psort::key_bits(keys, 0, 17); }) == "psort::key_bits: the end 17 is not in 0 .. 16");
  CHECK(test::error_of([&] { psort::key_bits(keys, 9, 8); }) == "psort::key_bits: the begin 9 is not in 0 .. 8");
  CHECK(test::error_of([&] { psort::key_bits(keys, -1, 8); }) == "psort::key_bits: the begin -1 is not in 0 .. 8");
  std::vector<named> items{{"a", 1}, {"b", -1}};
  CHECK_THROWS_WITH(psort::bin_by_key(psort::par, std::vector<int>(3), psort::keyed_by(items, &named::rank)),
                    doctest::Contains("-1"));
  CHECK(initials(items) == "ab");
}

TEST_CASE("the standard comparators are the built-in order, unless they would call the user's code") {
  std::vector<float> keys;
  const auto is_plain = [&](auto compare, bool descends) {
    using ordered = decltype(psort::ordered_by(keys, compare));
    return ordered::plain && ordered::descending == descends;
  };
  CHECK(
      (is_plain(std::less<>{}, false) && is_plain(std::less<float>{}, false) && is_plain(std::ranges::less{}, false)));
  CHECK((is_plain(std::greater<>{}, true) && is_plain(std::ranges::greater{}, true)));

  keys = {1.75F, 1.25F, 0.5F};
  psort::sort(psort::par, psort::ordered_by(keys, std::less<int>{}));
  CHECK(keys == std::vector{0.5F, 1.75F, 1.25F});
  std::vector<backwards> own{backwards{1}, backwards{2}};
  psort::sort(psort::par, psort::ordered_by(own, std::less<backwards>{}));
  CHECK(own[0] == backwards{2});
  std::vector<std::pair<backwards, int>> pairs{{backwards{1}, 0}, {backwards{2}, 0}};
  psort::sort(psort::par, pairs);
  CHECK((pairs[0] < pairs[1]));
}
