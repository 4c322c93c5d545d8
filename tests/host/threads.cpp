// What only several threads can get wrong.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <set>
#include <stdexcept>
#include <string>
#include <thread>

#include "host/backend.hpp"
#include "support/skip.hpp"

using test::distribution;
using test::u32;
using test::u64;
using test::with_threads;

TEST_CASE_TEMPLATE("every distribution, past the cache, gives the same on any number of threads", Key, short, int, u64,
                   float) {
  const std::size_t n = 400003;
  for (int kind = 0; kind < test::distributions; ++kind) {
    CAPTURE(kind);
    const auto given = test::array_of(test::make_keys<Key>(static_cast<distribution>(kind), n, 1));
    auto expected = given;
    test::array<u32> expected_order({n});
    test::sort_with_order{}(psort::reference, expected.on_host(), expected_order.on_host());
    for (const int threads : {1, 2 + kind}) {
      auto keys = given;
      auto alone = given;
      test::array<u32> order({n});
      test::sort_with_order{}(with_threads(threads), keys.on_host(), order.on_host());
      psort::sort(with_threads(threads), alone.on_host());
      CHECK((keys.storage == expected.storage && alone.storage == expected.storage &&
             order.storage == expected_order.storage));
    }
  }
}

TEST_CASE("float sums are the reference's on any number of threads") {
  std::vector<float> terms = test::random_below<float>(200000, 1000, 1);
  for (float& term : terms) term = 1 / (term + 1);
  const auto sums = [&](const auto& policy) {
    std::vector<float> values = terms;
    values.resize(psort::sort_reduce_by_key(policy, test::random_below<int>(terms.size(), 3, 2), values));
    return values;
  };
  for (const int threads : {1, 2, 7}) CHECK(sums(with_threads(threads)) == sums(psort::reference));
}

TEST_CASE("one long row among many short ones") {
  std::vector<int> offsets{0};
  for (int row = 0; row < 100000; ++row) offsets.push_back(offsets.back() + (row == 777 ? 1000000 : 4));
  std::vector<int> keys = test::make_keys<int>(distribution::random, offsets.back(), 1);
  CHECK_NOTHROW(psort::segmented_sort(psort::validated(with_threads(5)), offsets, keys, std::vector<int>(keys)));
}

TEST_CASE("one pair out of order is found among sorted rows, some of them empty") {
  std::vector<int> offsets{2};
  for (int row = 0; row < 700; ++row) offsets.push_back(offsets.back() + static_cast<int>(test::mix(row) % 5));
  std::vector<int> given(offsets.back() + 2);
  for (std::size_t row = 1; row < offsets.size(); ++row) {
    for (int i = offsets[row - 1]; i < offsets[row]; ++i) given[i] = i - offsets[row - 1];
  }
  for (std::size_t i = 1; i < given.size(); ++i) {
    std::vector<int> keys = given;
    std::swap(keys[i - 1], keys[i]);
    CHECK_NOTHROW(psort::segmented_sort(psort::validated(with_threads(i % 50 == 0 ? 3 : 1)), offsets, keys));
  }
}

TEST_CASE_TEMPLATE("short arrays of keys that cluster at every scale", Key, u32, u64, double) {
  for (std::size_t n = 2; n <= 1025; n += n < 70 || n > 1000 ? 1 : 31) {
    for (const distribution kind : {distribution::sparse_bits, distribution::every_scale, distribution::clusters}) {
      CHECK_NOTHROW(psort::sort_by_key(psort::validated(psort::seq), test::make_keys<Key>(kind, n, n),
                                       test::random_permutation<u32>(n, 1)));
    }
  }
}

TEST_CASE("a call keeps to its threads, and works inside a parallel region") {
  std::mutex mutex;
  std::set<std::thread::id> seen;
  const auto noting = [&, noted = std::thread::id{}](int a, int b) mutable {
    if (std::exchange(noted, std::this_thread::get_id()) != std::this_thread::get_id()) {
      const std::scoped_lock lock(mutex);
      seen.insert(noted);
    }
    return a < b;
  };
  const std::vector<int> given = test::random_permutation<int>(100000, 1);
  psort::sort(with_threads(3), psort::ordered_by(std::vector(given), noting));
  CHECK(seen.size() <= 3);
  seen.clear();
  psort::sort(with_threads(3),
              psort::ordered_by(std::vector(given), [noting, owned = std::string()](int a, int b) mutable {
                return std::decay_t<decltype(noting)>(noting)(a, b);
              }));
  CHECK(seen.size() == 1);

  std::vector<std::vector<int>> arrays(4, given);
#ifdef _OPENMP
#pragma omp parallel for num_threads(4)
#endif
  for (std::size_t a = 0; a < arrays.size(); ++a) psort::sort(psort::par_host, arrays[a]);
  for (const std::vector<int>& keys : arrays) CHECK(keys == test::sorted_copy(given));
}

TEST_CASE("comparators on one and two levels of buckets") {
  struct item {
    test::u32 key;
    test::u32 position;
  };
  const auto by_key = [](const item& a, const item& b) { return a.key < b.key; };
  for (int kind = 0; kind < test::distributions; ++kind) {
    for (const std::size_t n : {1024, 2047, 2048, 20000, 600001}) {
      INFO(n, " keys, distribution ", kind);
      const int threads = std::array{1, 3, 16}[(kind + n) % 3];
      psort::detail::sampling_seed = kind;
      std::vector<test::u32> keys = test::make_keys<test::u32>(static_cast<distribution>(kind), n, n);
      std::vector<item> items(n);
      for (test::u32 i = 0; i < n; ++i) items[i] = {keys[i], i};
      std::vector<test::u32> order(n);
      psort::argsort(psort::seq, keys, order);
      psort::sort(with_threads(threads), psort::ordered_by(items, by_key));
      CHECK(std::ranges::equal(items, order, {}, &item::position));
    }
  }
}

TEST_CASE("a comparator that throws at its last call leaves the keys as they were") {
  const std::vector<int> given = test::random_permutation<int>(20000, 1);
  std::atomic<int> left = 0;
  const auto sort = [&](std::vector<int>& keys) {
    psort::detail::sampling_seed = 1;
    const auto fails = [&](int a, int b) { return --left == 0 ? throw std::range_error("enough") : a < b; };
    psort::sort(with_threads(4), psort::ordered_by(keys, fails));
  };
  std::vector<int> keys = given;
  sort(keys);
  left = -left;
  keys = given;
  CHECK_THROWS_AS(sort(keys), std::range_error);
  CHECK(keys == given);
}

TEST_CASE("a comparator that throws, or that is no order at all, loses no element") {
  const std::vector<int> given = test::random_permutation<int>(100000, 1);
  const std::vector<int> offsets{0, 10, 30000, 30001, 100000};
  for (const int allowed : {0, 500000, 1500000}) {
    std::vector<int> keys = given;
    std::vector<int> values = given;
    std::atomic<int> calls = 0;
    const auto fails = [&](int a, int b) { return ++calls > allowed ? throw std::range_error("enough") : a < b; };
    CHECK_THROWS_AS(psort::sort_reduce_by_key(with_threads(4), psort::ordered_by(keys, fails), values),
                    std::range_error);
    calls = allowed / 3;
    CHECK_THROWS_AS(psort::segmented_sort(with_threads(4), offsets, psort::ordered_by(keys, fails), values),
                    std::range_error);
    CHECK(keys == values);
    CHECK(test::sorted_copy(keys) == test::sorted_copy(given));
  }
  std::vector<int> keys = given;
  psort::sort(with_threads(7), psort::ordered_by(keys, [](int a, int b) { return test::mix(a + 3 * b) % 2 == 0; }));
  CHECK(test::sorted_copy(keys) == test::sorted_copy(given));
}

TEST_CASE("fork: the child sorts after its parent has used threads") {
  const std::vector<int> given = test::random_permutation<int>(100000, 1);
  const auto sorts = [&] {
    std::vector<int> keys = given;
    psort::sort(with_threads(4), keys);
    return std::ranges::is_sorted(keys);
  };
  // The first call of psort is in the child, if this case has a process of its own.
  std::atomic<int> threads = 0;
#ifdef _OPENMP
#pragma omp parallel num_threads(4)
#endif
  ++threads;
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(sorts() ? 0 : 1);
  }
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
  CHECK(sorts());
}

TEST_CASE("strings and values that can only be moved") {
  const std::size_t n = 40000;
  std::vector<std::string> names;
  std::vector<std::unique_ptr<std::string>> owners;
  for (const int number : test::random_below<int>(n, 999, 1)) {
    names.push_back("a name too long to be held inline " + std::to_string(number));
    owners.push_back(std::make_unique<std::string>(names.back()));
  }
  const auto policy = psort::validated(with_threads(3));
  CHECK_NOTHROW(psort::select_k(policy, names, std::vector<std::string>(50), std::vector<int>(50)));
  CHECK(psort::sort_reduce_by_key(policy, test::random_below<int>(n, 5000, 2), std::vector(names)) > 4900);
  psort::sort_by_key(with_threads(3), names, owners);
  CHECK(std::ranges::is_sorted(names));
  CHECK(std::ranges::equal(names, owners, {}, {}, [](const auto& owner) { return *owner; }));
  CHECK(psort::sort_unique(policy, names) == 999);
}

TEST_CASE_TEMPLATE("temporary memory on the host stays within its bound", Key, char, short, float, double,
                   long double) {
  static long double anywhere[1];  // A query reads no array, so they need only be apart.
  for (std::size_t n = 1; n < std::size_t{1} << 32; n = n * 3 + 1) {
    const auto after = [&](std::size_t arrays) { return reinterpret_cast<std::uintptr_t>(anywhere) + arrays * n * 16; };
    // NOLINTBEGIN(performance-no-int-to-ptr): addresses with nothing behind them
    const psort::host_span keys(reinterpret_cast<Key*>(after(0)), n);
    const psort::host_span order(reinterpret_cast<unsigned*>(after(1)), n);
    const psort::host_span seven(reinterpret_cast<double*>(after(2)), n, 7);
    // NOLINTEND(performance-no-int-to-ptr)
    const std::size_t bound = 2 * n * (sizeof(Key) + 4) + (std::size_t{4} << 20);
    CAPTURE(n);
    for (const auto& policy : {with_threads(1), with_threads(64)}) {
      CHECK(psort::scratch_bytes(policy, keys) <= bound);
      CHECK(psort::scratch_bytes(policy, keys, order) <= bound + 4 * n);
      CHECK(psort::scratch_bytes(policy, keys, seven) <= bound + 56 * n);
      CHECK(psort::scratch_bytes(policy, [&](const auto& asking) { psort::argsort(asking, keys, order); }) <= bound);
      CHECK(psort::scratch_bytes(policy, [&](const auto& asking) { psort::sort_reduce_by_key(asking, keys, order); }) <=
            bound + 4 * n);
    }
  }
}

TEST_CASE("huge: one-byte keys past 2^32, and a fold of 2^31 items with 8 keys") {
  if (std::getenv("PSORT_TEST_HUGE") == nullptr) return test::skip("PSORT_TEST_HUGE is not set");
  std::vector<signed char> keys((u64{1} << 32) + 5);
  const auto fill = [&](auto key_at) {
    psort::detail::host::thread_team{16}.share(keys.size(), [&](u64 first, u64 last) {
      for (u64 i = first; i < last; ++i) keys[i] = static_cast<signed char>(key_at(i));
    });
  };
  fill([](u64 i) { return i * 77; });
  psort::sort(psort::par_host, keys);
  CHECK(std::ranges::is_sorted(keys));
  CHECK(std::ranges::upper_bound(keys, 77) - std::ranges::lower_bound(keys, 77) == (1 << 24) + 1);
  CHECK(std::ranges::upper_bound(keys, -128) - keys.begin() == 1 << 24);

  keys.resize(u64{1} << 31);
  fill([](u64 i) { return i % 8; });
  std::vector<u32> ones(keys.size(), 1);
  CHECK(psort::sort_reduce_by_key(psort::par_host, keys, ones) == 8);
  CHECK(std::count(ones.begin(), ones.begin() + 8, 1U << 28) == 8);
}
